import type { Consent } from '../../agent/approval';
import type { Ran, ToolLine } from '../../agent/journal/entries';
import type { Report, ToolOutput } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import { namesUpTo, oneLine, plural, shorten } from '../../base/text';
import { sleep } from '../../base/waiting';
import { explainDenial } from '../commands/denials';
import type { CommandRequest } from '../commands/gate';
import { mayRevertFiles } from '../commands/git-calls';
import { describeJob, type Job } from '../commands/jobs';
import type { PreparedCommand, Runner } from '../commands/runner';
import { endsWithItsCheck, isCheck, mayHideFailure, saveTested } from '../draft/evidence';
import type { FileStates } from '../types';
import type { DraftScope } from './chat-draft';
import type { StagedChanges } from './command-changes';

// Running a command and saying how it went, for the agent's tool and for the user's buttons.

const LIVE = { bytes: 8000, everyMs: 100 };

const ENDS_TOGETHER =
  'What it started with & has ended with it. To keep that running, use background "start" and no &.';

export interface CommandScope extends DraftScope {
  runner: Runner;
}

type CommandOutput = ToolOutput & { content: string; line: ToolLine };

interface Execution {
  consent: Consent | undefined;
  seconds: number;
  signal: AbortSignal;
  report: Report;
}

export function prepareCommand(
  { runner, secrets, draft }: CommandScope,
  request: CommandRequest,
): Promise<PreparedCommand> {
  return runner.prepare(request, secrets, draft?.ownerIn(runner));
}

/** Waits until no change is staged, if the command will not run on the draft and so sees only the disk. */
export async function awaitReviewIfNeeded(
  scope: CommandScope,
  access: CommandRequest['access'],
  signal: AbortSignal,
  report: Report,
): Promise<void> {
  const { runner, draft, area } = scope;
  if ((await runner.targetOf({ access }, draft?.ownerIn(runner))) === 'draft') return;
  if ((await area.reviews()).length === 0) return;
  report({ activity: 'Waiting for your review: the command needs the changes on disk' });
  await scope.untilReviewed(signal);
}

export async function execute(
  scope: CommandScope,
  prepared: PreparedCommand,
  execution: Execution,
): Promise<CommandOutput> {
  const run = (): Promise<CommandOutput> => runToEnd(scope, prepared, execution);
  const output = await (scope.draft?.undisturbed(run) ?? run());
  await scope.draft?.catchUp();
  return output;
}

async function runToEnd(scope: CommandScope, prepared: PreparedCommand, execution: Execution): Promise<CommandOutput> {
  const { consent, seconds, signal, report } = execution;
  const { request } = prepared;
  const activity = request.background ? 'Starting' : 'Running';
  report({ activity });
  const unsaved = scope.area.workspace.unsavedFiles().map((file) => scope.area.workspace.nameOf(file));

  let hasNewOutput = false;
  const job = await prepared.start({ consent, onOutput: () => (hasNewOutput = true) });
  const laid = scope.draft?.laid();
  const live = setInterval(() => {
    if (hasNewOutput) report({ activity, output: job.peek(LIVE.bytes) });
    hasNewOutput = false;
  }, LIVE.everyMs);
  const waited = new AbortController();
  const timeIsUp = sleep(seconds * 1000, AbortSignal.any([signal, waited.signal])).catch(() => undefined);
  await Promise.race([job.ended, job.listening, timeIsUp]);
  waited.abort();
  clearInterval(live);

  const { gaps = [], notices = [] } = (job.target === 'draft' ? scope.draft?.takeRemarks() : undefined) ?? {};
  const notes = [...gaps, ...notices];
  if (unsaved.length > 0 && job.target !== 'draft')
    notes.push(`It did not see the unsaved changes in ${namesUpTo(unsaved, 5)}.`);
  if (job.outcome() && /[^&]&\s*$/.test(request.command)) notes.push(ENDS_TOGETHER);
  const isCut = !job.outcome() && (!request.background || signal.aborted);
  const status = !isCut ? undefined : signal.aborted ? 'stopped by the user' : `timed out after ${seconds} s`;
  if (isCut && !signal.aborted)
    notes.push('Raise timeout_seconds, or use background "start" if it is meant to keep running.');
  // What it printed and changed until now is still worth having, also after Stop.
  if (isCut) await job.stop();

  const { output, changes } = await resultOf(scope, job, request.background ? 'Started' : 'Ran', notes, status);
  const ran =
    laid && changes && !signal.aborted ? recordOf(scope, job, seconds, laid, changes, gaps.length === 0) : undefined;
  return { ...output, isError: isCut || output.isError, ran };
}

/** Undefined for a command that says nothing of whether the changes work. */
function recordOf(
  scope: CommandScope,
  job: Job,
  seconds: number,
  laid: FileStates,
  changes: StagedChanges,
  wasExact: boolean,
): Ran | undefined {
  const { command, folder, background } = job.request;
  if (background || scope.secrets.redact(command) !== command || !isCheck(command, changes.summary !== ''))
    return undefined;
  const exit = job.outcome();
  const isSure = wasExact && changes.isWhole && !mayHideFailure(command);
  const outcome =
    exit?.type !== 'exited' || exit.code !== 0 ? 'failed' : exit.hadFailure || !isSure ? 'unclear' : 'passed';
  const files = saveTested(
    scope.area.journal,
    new Map([...laid, ...(endsWithItsCheck(command) ? changes.states : [])]),
  );
  return { command, folder: folder.name, seconds, outcome, files };
}

/** What a job has printed and changed since it was last asked. */
export async function resultOf(
  scope: CommandScope,
  job: Job,
  verb: string,
  notes: string[],
  status?: string,
): Promise<{ output: CommandOutput; changes: StagedChanges | undefined }> {
  // The state is read first, so that the output is never older than it.
  const outcome = job.outcome();
  const state = status ?? describeJob(job);
  const printed = await job.newOutput();
  if (outcome?.type === 'failed') throw new Failure('unavailable', `${outcome.message}\n${printed}`.trim());
  const draft = job.target === 'draft' ? scope.draft : undefined;
  const changes = await draft?.collect(mayRevertFiles(job.request.command));
  const denial = explainDenial(job, printed, (file) => scope.area.workspace.nameOf(file));

  const hidesFailure = outcome?.type === 'exited' && outcome.code === 0 && outcome.hadFailure;
  const remarks = [
    denial?.isCertain ? 'blocked by the sandbox' : state,
    job.target === 'unsandboxed' && 'no sandbox',
    changes?.states.size && `${plural(changes.states.size, 'file')} changed`,
  ];
  const footer = [
    `[${state}${hidesFailure ? ', though an earlier step failed' : ''}]`,
    changes?.summary,
    denial?.explanation,
    ...notes,
  ];
  const output = {
    content: paragraphs(printed.trim() && printed.trimEnd(), footer.filter(Boolean).join('\n')),
    line: {
      ...lineOf(scope, job.request, verb),
      isOnRealFiles: job.target !== 'draft',
      remark: remarks.filter(Boolean).join(', '),
    },
    isError: outcome?.type === 'exited' && outcome.code !== 0,
  };
  return { output, changes };
}

export function lineOf({ secrets }: CommandScope, { command }: CommandRequest, verb: string): ToolLine {
  return { verb, subject: shorten(oneLine(secrets.redact(command)), 200), isCommand: true };
}
