import * as z from 'zod';
import type { Consent } from '../../agent/approval';
import { defineTool, type PreparedCall, type Tool, type ToolOutput } from '../../agent/tool';
import { Failure } from '../../base/failure';
import type { CommandRequest } from '../commands/gate';
import type { Job } from '../commands/jobs';
import { awaitReviewIfNeeded, type CommandScope, execute, lineOf, prepareCommand, resultOf } from './command-runs';

const DEFAULT_SECONDS = { foreground: 120, background: 10 };

interface Input extends Pick<CommandRequest, 'command' | 'access' | 'allow'> {
  directory_path?: string;
  timeout_seconds?: number;
  background?: 'start' | 'read' | 'stop';
}

/** `asks` says what becomes of a call that wants more than the sandbox. */
const inputWhere = (asks: string): z.ZodType<Input> =>
  z.object({
    command: z.string(),
    directory_path: z.string().optional(),
    timeout_seconds: z.number().positive().max(3600).optional().describe('Default 120'),
    background: z
      .enum(['start', 'read', 'stop'])
      .optional()
      .describe('For servers and watchers. start also restarts. To read or stop, repeat the command'),
    access: z.enum(['workspace', 'env_files', 'unsandboxed']).optional().describe(asks),
    allow: z.coerce.string().optional().describe(`A port or path that a result named. ${asks}`),
  });

const UNNEEDED = inputWhere('Not needed here');
const MODES = {
  draft: {
    where:
      'It runs sandboxed, on a draft that has your staged edits. Files that it changes are staged too; ignored ones stay in the draft. ' +
      'Use access "workspace" only for what must reach the real files, such as git commit: that waits for the review.',
    input: inputWhere('Asks the user'),
  },
  realFiles: {
    where: 'There is no sandbox: it runs on the real files, once your edits are reviewed and the user allows it.',
    input: UNNEEDED,
  },
  checkout: { where: 'It is sandboxed, and has your edits.', input: inputWhere('Refused here: nobody can approve it') },
  bareCheckout: { where: 'There is no sandbox. It has your edits.', input: UNNEEDED },
};

export async function runCommandTool(scope: CommandScope): Promise<Tool> {
  const { runner, draft, area } = scope;
  // Only a new conversation takes the description, so no later run waits for the sandbox to be tried.
  const isBare = area.journal.header.tools.length === 0 && (await runner.targetOf({})) === 'unsandboxed';
  const { where, input } = MODES[draft ? (isBare ? 'realFiles' : 'draft') : isBare ? 'bareCheckout' : 'checkout'];
  return defineTool({
    name: 'run_command',
    description: `Run a ${runner.language} command in the workspace root, in a new shell with no stdin. ${where}`,
    input,
    readOnly: false,
    // What it changes in the draft lasts only if it is staged.
    onlyLooks: async ({ access }) => (await runner.targetOf({ access }, draft?.ownerIn(runner))) === 'draft',
    async prepare({ command, directory_path, timeout_seconds, background, access, allow }, signal, report) {
      if (background === 'read' || background === 'stop') {
        const folder = directory_path === undefined ? undefined : await resolveFolder(scope, directory_path);
        return attend(scope, findJob(scope, command, folder?.file), background);
      }

      await awaitReviewIfNeeded(scope, access, signal, report);
      const folder = await resolveFolder(scope, directory_path);
      const request: CommandRequest = { command, folder, background: background === 'start', access, allow };
      const prepared = await prepareCommand(scope, request);
      const seconds = timeout_seconds ?? DEFAULT_SECONDS[request.background ? 'background' : 'foreground'];
      const line = lineOf(scope, request, request.background ? 'Background command' : 'Command');
      async function run(consent?: Consent): Promise<ToolOutput> {
        if (request.background)
          await Promise.all(jobsFor(scope, command, folder.file).map((earlier) => earlier.stop()));
        return execute(scope, prepared, { consent, seconds, signal, report });
      }
      return prepared.approval ? { line, approval: prepared.approval, run } : { line, run };
    },
  });
}

export async function resolveFolder(
  { area }: CommandScope,
  path: string | undefined,
): Promise<CommandRequest['folder']> {
  const { workspace } = area;
  const roots = workspace.rootNames();
  const isRoot = path === undefined || /^\.?\/?$/.test(path);
  if (isRoot && roots.length > 1) throw new Failure('refused', `Set directory_path to one of: ${roots.join(', ')}.`);
  const place = await workspace.resolve(isRoot ? '.' : path);
  // It may be one that only the staged changes have made.
  const isStaged = area
    .changes()
    .some(({ file, movedTo }) => workspace.nameOf(movedTo ?? file).startsWith(`${place.name}/`));
  if (place.kind === 'folder' || (place.kind === 'missing' && isStaged)) return place;
  throw new Failure(
    'not_found',
    `${place.name} is not a folder. Find the right one with list_files, or use cd for one that only the draft has.`,
  );
}

function attend(scope: CommandScope, job: Job, action: 'read' | 'stop'): PreparedCall {
  return {
    line: lineOf(scope, job.request, action === 'read' ? 'Checking' : 'Stopping'),
    async run() {
      scope.draft?.ownerIn(scope.runner);
      if (action === 'stop') await job.stop();
      const { output } = await resultOf(scope, job, action === 'read' ? 'Checked' : 'Stopped', []);
      await scope.draft?.catchUp();
      return output;
    },
  };
}

/** A chat can read, stop and restart only the background commands that it started. */
function ownJobs({ runner, draft }: CommandScope): Job[] {
  return runner.background().filter(({ owner }) => owner === draft?.ownerIn(runner).id);
}

function jobsFor(scope: CommandScope, command: string, folder: string | undefined): Job[] {
  return ownJobs(scope)
    .filter(({ request }) => request.command.trim() === command.trim())
    .filter(({ request }) => folder === undefined || request.folder.file === folder);
}

function findJob(scope: CommandScope, command: string, folder: string | undefined): Job {
  const jobs = jobsFor(scope, command, folder);
  const folders = new Set(jobs.filter((job) => !job.outcome()).map(({ request }) => request.folder.name || '.'));
  if (folders.size > 1) throw new Failure('refused', `Set directory_path to one of: ${[...folders].join(', ')}.`);
  const job = jobs.findLast((it) => !it.outcome()) ?? jobs.at(-1);
  if (job) return job;
  const running = ownJobs(scope).flatMap((it) => (it.outcome() ? [] : [JSON.stringify(it.request.command)]));
  const hint = running.length > 0 ? `These are: ${running.join(', ')}.` : 'Start it with background "start".';
  throw new Failure('not_found', `That command is not running in the background. ${hint}`);
}
