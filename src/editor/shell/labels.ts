import { oneLine, shorten } from '../../base/text';
import { withoutIcons } from '../text';

/** A command on one line. */
export function labelOf(command: string, bytes = 200): string {
  return withoutIcons(shorten(oneLine(command), bytes));
}
