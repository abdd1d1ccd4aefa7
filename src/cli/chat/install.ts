import type { Report } from '../../agent/tool';
import { install, skipInstall } from '../../chat/commands';
import type { CommandRequest } from '../../shell/commands/gate';
import type { CommandScope } from '../../shell/tools/command-runs';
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
