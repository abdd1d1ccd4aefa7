import type { CommandRequest } from '../../core/commands/gate';
import type { Report } from '../../core/tool';
import type { CommandScope } from '../../tools/command-runs';
import { install, skipInstall } from '../../workflows/chat/commands';
import type { Host } from '../host';
import { choose } from '../terminal/choose';
import { plainLine } from '../terminal/text';

const [INSTALL, SKIP] = [
  { key: 'y', label: 'Install' },
  { key: 'n', label: 'Not now' },
];

function describe({ command, folder, access }: CommandRequest): string {
  const where = [folder.name && `in ${folder.name}`, access === 'unsandboxed' && 'outside the sandbox'];
  return plainLine([command, ...where].filter(Boolean).join(' '));
}

/** With no terminal, it only says what to run. */
export async function offerInstall(
  installs: CommandRequest[],
  scope: CommandScope,
  { dialog, screen }: Host,
  signal: AbortSignal,
  report: Report,
): Promise<void> {
  screen.say(`\nThe dependencies have changed. To install them: ${installs.map(describe).join('; ')}`);
  if (!dialog) return;
  const { key } = await choose(dialog, [INSTALL, SKIP], signal);
  if (key === INSTALL.key) await install(scope, signal, report);
  else skipInstall(scope);
}
