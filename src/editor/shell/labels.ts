import { shorten } from '../../core/text';

/** A command on one line. Labels draw `$(name)` as an icon, which in a command is a substitution. */
export function labelOf(command: string, bytes = 200): string {
  return shorten(command.trim().replace(/\s+/g, ' '), bytes).replaceAll('$(', '\\$(');
}
