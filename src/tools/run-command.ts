import * as z from 'zod';
import type { Consent } from '../core/approval';
import { explainDenial } from '../core/commands/denials';
import type { CommandRequest } from '../core/commands/gate';
import { describeJob, type Job } from '../core/commands/jobs';
import type { PreparedCommand, Runner } from '../core/commands/runner';
import { Failure } from '../core/failure';
import { shorten } from '../core/text';
import { defineTool, type PreparedCall, type Report, type Tool, type ToolOutput } from '../core/tool';
import { sleep } from '../core/waiting';
import type { Workspace } from '../core/workspace';
import type { ToolScope } from './toolbox';

const DEFAULT_SECONDS = { foreground: 120, background: 10 };
const LIVE = { bytes: 8000, everyMs: 100 };

const ENDS_TOGETHER =
  'What it started with & has ended with it. To keep that running, use background "start" and no &.';

const inputSchema = z.object({
  command: z.string(),
  directory_path: z.string().optional(),
  timeout_seconds: z.number().positive().max(3600).optional().describe('Default 120'),
  background: z
    .enum(['start', 'read', 'stop'])
    .optional()
    .describe('For servers and watchers. start also restarts. To read new output or stop, repeat the command'),
  access: z.enum(['env_files', 'unsandboxed']).optional().describe('Only after the sandbox denied it. Asks the user'),
});

interface CommandScope extends ToolScope {
  runner: Runner;
  /** The files whose latest text is in an editor and not on the disk. */
  unsavedFiles?: () => string[];
}

export function runCommandTool(scope: CommandScope): Tool {
  const { area, runner, secrets } = scope;
  return defineTool({
    name: 'run_command',
    description:
      `Run a ${runner.language} command in the workspace root, in a new shell with no stdin. It waits until your edits are reviewed. ` +
      'A sandbox limits writes to the workspace and $TMPDIR, and the network to localhost and package registries.',
    input: inputSchema,
    readOnly: false,
    async prepare({ command, directory_path, timeout_seconds, background, access }, signal, report) {
      if (background === 'read' || background === 'stop') {
        const folder = directory_path === undefined ? undefined : await resolveFolder(area.workspace, directory_path);
        return attend(scope, findJob(runner, command, folder?.file), background);
      }

      if ((await area.reviews()).length > 0) {
        report({ activity: 'Waiting for your review: the command needs the changes on disk' });
        await scope.untilReviewed(signal);
      }
      const folder = await resolveFolder(area.workspace, directory_path);
      const request: CommandRequest = { command, folder, background: background === 'start', access };
      const prepared = await runner.prepare(request, secrets);
      const seconds = timeout_seconds ?? DEFAULT_SECONDS[request.background ? 'background' : 'foreground'];
      const line = {
        verb: request.background ? 'Background command' : 'Command',
        subject: subjectOf(scope, request),
        isCommand: true,
      };
      const run = (consent?: Consent): Promise<ToolOutput> =>
        execute(scope, request, prepared, { consent, seconds, signal, report });
      return prepared.approval ? { line, approval: prepared.approval, run } : { line, run };
    },
  });
}

async function resolveFolder(workspace: Workspace, path: string | undefined): Promise<CommandRequest['folder']> {
  const roots = workspace.rootNames();
  const isRoot = path === undefined || /^\.?\/?$/.test(path);
  if (isRoot && roots.length > 1) throw new Failure('refused', `Set directory_path to one of: ${roots.join(', ')}.`);
  const place = await workspace.resolve(isRoot ? '.' : path);
  if (place.kind === 'folder') return place;
  throw new Failure('not_found', `${place.name} is not a folder. Find the right one with list_files.`);
}

interface Execution {
  consent: Consent | undefined;
  seconds: number;
  signal: AbortSignal;
  report: Report;
}

async function execute(
  scope: CommandScope,
  request: CommandRequest,
  prepared: PreparedCommand,
  { consent, seconds, signal, report }: Execution,
): Promise<ToolOutput> {
  const activity = request.background ? 'Starting' : 'Running';
  report({ activity });
  if (request.background) {
    await Promise.all(jobsFor(scope.runner, request.command, request.folder.file).map((earlier) => earlier.stop()));
  }
  const unsaved = scope.unsavedFiles?.() ?? [];

  let hasNews = false;
  const job = await prepared.start({ consent, onOutput: () => (hasNews = true) });
  const live = setInterval(() => {
    if (hasNews) report({ activity, output: job.peek(LIVE.bytes) });
    hasNews = false;
  }, LIVE.everyMs);
  const waited = new AbortController();
  const timeIsUp = sleep(seconds * 1000, AbortSignal.any([signal, waited.signal])).catch(() => undefined);
  await Promise.race([job.ended, job.listening, timeIsUp]);
  waited.abort();
  clearInterval(live);

  const verb = request.background ? 'Started' : 'Ran';
  const notes = unsaved.length > 0 ? [`It did not see the unsaved changes in ${unsaved.slice(0, 5).join(', ')}.`] : [];
  if (job.outcome() && /[^&]&\s*$/.test(request.command)) notes.push(ENDS_TOGETHER);
  if (job.outcome() || (request.background && !signal.aborted)) return resultOf(scope, job, verb, notes);

  // What it printed until now is still worth having, also after Stop.
  const status = signal.aborted ? 'stopped by the user' : `timed out after ${seconds} s`;
  if (!signal.aborted) notes.push('Raise timeout_seconds, or use background "start" if it is meant to keep running.');
  await job.stop();
  return { ...(await resultOf(scope, job, verb, notes, status)), isError: true };
}

function attend(scope: CommandScope, job: Job, action: 'read' | 'stop'): PreparedCall {
  return {
    line: {
      verb: action === 'read' ? 'Checking' : 'Stopping',
      subject: subjectOf(scope, job.request),
      isCommand: true,
    },
    async run() {
      if (action === 'stop') await job.stop();
      return resultOf(scope, job, action === 'read' ? 'Checked' : 'Stopped', []);
    },
  };
}

function jobsFor(runner: Runner, command: string, folder: string | undefined): Job[] {
  return runner
    .background()
    .filter(({ request }) => request.command.trim() === command.trim())
    .filter(({ request }) => folder === undefined || request.folder.file === folder);
}

function findJob(runner: Runner, command: string, folder: string | undefined): Job {
  const jobs = jobsFor(runner, command, folder);
  const folders = new Set(jobs.filter((job) => !job.outcome()).map(({ request }) => request.folder.name || '.'));
  if (folders.size > 1) throw new Failure('refused', `Set directory_path to one of: ${[...folders].join(', ')}.`);
  const job = jobs.findLast((it) => !it.outcome()) ?? jobs.at(-1);
  if (job) return job;
  const running = runner.background().flatMap((it) => (it.outcome() ? [] : [JSON.stringify(it.request.command)]));
  const hint = running.length > 0 ? `These are: ${running.join(', ')}.` : 'Start it with background "start".';
  throw new Failure('not_found', `That command is not running in the background. ${hint}`);
}

async function resultOf(
  scope: CommandScope,
  job: Job,
  verb: string,
  notes: string[],
  status?: string,
): Promise<ToolOutput> {
  // The state is read first, so that the output is never older than it.
  const outcome = job.outcome();
  const state = status ?? describeJob(job);
  const output = await job.newOutput();
  if (outcome?.type === 'failed') throw new Failure('unavailable', `${outcome.message}\n${output}`.trim());
  const denial = explainDenial(job, output, (file) => scope.area.workspace.nameOf(file));
  const remark = denial?.isCertain ? 'blocked by the sandbox' : job.sandbox ? state : `${state}, no sandbox`;
  const footer = [`[${state}]`, ...(denial ? [denial.explanation] : []), ...notes].join('\n');
  return {
    content: output.trim() ? `${output.trimEnd()}\n\n${footer}` : footer,
    line: { verb, subject: subjectOf(scope, job.request), isCommand: true, remark },
    isError: outcome?.type === 'exited' && outcome.code !== 0,
  };
}

function subjectOf({ secrets }: CommandScope, { command }: CommandRequest): string {
  return shorten(secrets.redact(command).trim().replace(/\s+/g, ' '), 200);
}
