import { note } from '../agent/journal/journal';
import type { Report } from '../agent/tool';
import { Failure } from '../base/failure';
import { quoted } from '../base/quoted';
import type { CommandRequest } from '../shell/commands/gate';
import { evidenceFor } from '../shell/draft/evidence';
import { neededInstalls } from '../shell/draft/installs';
import { type CommandScope, execute, prepareCommand } from '../shell/tools/command-runs';
import { resolveFolder } from '../shell/tools/run-command';

// The commands that the user starts from a chat. No model is asked, and the click is the approval.

const INSTALL_SECONDS = 1800;
const OUTPUT_CHARACTERS_FOR_MODEL = 4000;

/** Runs again each command that tested the staged changes, on those changes as they are now. */
export async function runChecksAgain(scope: CommandScope, signal: AbortSignal, report: Report): Promise<void> {
  const { area, runner, draft } = scope;
  if ((await runner.targetOf({}, draft?.ownerIn(runner))) !== 'draft')
    throw new Failure('unavailable', 'There is no sandbox now, so nothing can run on changes that are still staged.', {
      code: 'cannot_start',
    });
  for (const { command, folder, seconds } of await area.exclusively(() => evidenceFor(area))) {
    if (signal.aborted) return;
    const request = { command, folder: await resolveFolder(scope, folder), background: false };
    await run(scope, request, { seconds, signal, report });
  }
}

/** Runs the installs that accepted changes call for, on the real files. */
export async function install(scope: CommandScope, signal: AbortSignal, report: Report): Promise<void> {
  for (const request of await neededInstalls(scope.area)) {
    if (!(await run(scope, request, { seconds: INSTALL_SECONDS, signal, report }))) return;
  }
  scope.area.journal.append(note('The dependencies in the user’s files are installed.', { settlesInstall: true }));
}

export function skipInstall({ area }: Pick<CommandScope, 'area'>): void {
  area.journal.append(
    note('The user chose not to install the changed dependencies for now.', { settlesInstall: true }),
  );
}

async function run(
  scope: CommandScope,
  request: CommandRequest,
  options: { seconds: number; signal: AbortSignal; report: Report },
): Promise<boolean> {
  const prepared = await prepareCommand(scope, request);
  const choice = prepared.approval?.choices[0]?.id;
  const consent = choice === undefined ? undefined : { choice, values: {} };
  const { content, line, isError = false, ran } = await execute(scope, prepared, { ...options, consent });
  const output = scope.secrets.redact(content);
  const text = `The user ran ${JSON.stringify(line.subject)}.\n${quoted('output', output.slice(-OUTPUT_CHARACTERS_FOR_MODEL).toWellFormed())}`;
  scope.area.journal.append(note(text, { command: { line, isError, output }, ran }));
  return !isError;
}
