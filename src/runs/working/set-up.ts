import { Failure } from '../../base/failure';
import { matchAnywhere } from '../../base/globs';
import { sleep } from '../../base/waiting';
import { PROJECT_FILE } from '../../plan/project-file';
import { CHECK_SCRIPT } from '../../proof/commands/find';
import { type ProjectCommands, projectCommands } from '../../proof/project-commands';
import type { Workspace } from '../../workspace/workspace';
import type { Backlog, PlannedProject } from '../backlog';
import { type ActiveAttempt, type PreparedRun, remark, type RunContext } from '../context';
import { Halt } from '../control';
import { moneyCap } from '../limits';
import type { Run } from '../records';
import type { Records } from '../run-store';
import { assertFree, BRANCH_PREFIX, type Clone, findBase, latestBase } from '../scheduling/branches';
import { claimsOn } from '../scheduling/claim';
import { resumeOwn, take } from '../scheduling/take';
import { takingIn } from '../scheduling/take-in';
import { workOn } from './work';

const WAIT_MS = 5_000;

const isNotCode = matchAnywhere([
  '.*',
  '.*/**',
  '*.{md,txt,xml,pdf,png,jpg,jpeg,gif,svg}',
  '{LICEN[CS]E,COPYING,README}*',
]);

const holdsSource = (files: string[], { specs }: PlannedProject): boolean =>
  files.some((path) => !isNotCode(path) && !specs.includes(path));

async function filesInFolder(workspace: Workspace, signal: AbortSignal): Promise<string[]> {
  return (await workspace.list(undefined, signal)).map((file) => workspace.nameOf(file));
}

/** Opens the repository. A planned project with no code gets a repository and a first commit, if it lacks them. */
export async function ensureRepository(run: RunContext, { project }: Backlog): Promise<Clone> {
  const { host, options } = run;
  let git = await host.git();
  if (project && !(await git?.head())?.commit) {
    const files = await filesInFolder(host.workspace, run.control.signal);
    const planFiles = files.filter((path) => path === PROJECT_FILE || project.specs.includes(path));
    if (holdsSource(files, project))
      throw new Failure('refused', 'A run works from commits, and this code is in none. Commit it to git first.');
    if (options.push) await git?.fetch(BRANCH_PREFIX);
    const { local, remote } = (await git?.tips(project.branch)) ?? {};
    if (!git) await host.createRepository(planFiles);
    // A repository that was there is the user's, so its branch stays unborn.
    else if (!local && !remote) await git.moveBranch(project.branch, await git.firstCommit(planFiles), undefined);
    git ??= await host.git();
  }
  if (!git)
    throw new Failure(
      'refused',
      'A run works from commits, and this folder is in no git repository. Run git init, and commit.',
    );
  if (project) await assertFree(git, project.branch);
  const base = await findBase(git, options.base, run.control.signal);
  if (base.commit) await run.save({ base: { name: base.name, commit: base.commit } });
  if (base.remark) await remark(run, host.secrets.redact(base.remark));
  return { git, base, push: options.push, takeIn: takingIn(run, git, base) };
}

/** Has the model make a skeleton if there is nothing to check yet, and fixes the run's commands. */
export async function setUpIfNeeded(run: PreparedRun, integration: string | undefined): Promise<void> {
  const { git, project } = run;
  for (;;) {
    const active = await resumeOwn(run, ({ kind }) => kind === 'set_up');
    if (active) await setUp(active);
    const base = await latestBase(run, integration);
    if (await fixCommands(run, base)) return;

    if (!project || !integration || holdsSource(await git.files(base), project)) {
      const advice = `Name one, or commit a ${CHECK_SCRIPT} or a test script in package.json to ${run.base.name}.`;
      const message = `There is no check command, so no work could be checked. ${advice}`;
      throw new Failure('refused', message, { code: 'no_check_command' });
    }
    if (holdsSource(await filesInFolder(run.host.workspace, run.control.signal), project)) {
      throw new Failure(
        'refused',
        `A run works from commits, and the code in this folder is not committed to ${run.base.name}. Put it there first.`,
      );
    }
    await claimSetUp(run, project);
  }
}

async function commandsAt({ host, checking, options }: PreparedRun, commit: string): Promise<ProjectCommands> {
  const checks = options.check ? [options.check] : (await host.commands.read()).checks;
  return projectCommands({ checks, setUp: checking.givenSetUp }, await checking.filesAt(commit), checking.machine);
}

/** Records the commands that the run will use. False if there is no check. */
export async function fixCommands(run: PreparedRun, base: string): Promise<boolean> {
  const { setUp, checks, problem } = await commandsAt(run, base);
  if (problem) throw new Failure('refused', problem, { code: 'no_check_command' });
  const checkCommands = checks.length > 0 ? checks : await lastGivenCheck(run.host.runs.runs);
  if (checkCommands.length === 0) return false;
  await run.save({ checkCommands, checkCommand: checkCommands.join(' && '), setUpCommand: setUp });
  return true;
}

async function lastGivenCheck(runs: Records<Run>): Promise<string[]> {
  return (await runs.list()).flatMap(({ options }) => options.check || []).slice(0, 1);
}

/** Setting up is claimed on the META issue, so that of several runs that start together only one pays for a skeleton. */
async function claimSetUp(run: PreparedRun, { meta, branch }: PlannedProject): Promise<void> {
  if (!meta) throw new Failure('not_found', 'The project has no META issue. Plan its spec again to get one.');
  await run.save({ step: 'set_up' });
  const issue = await run.linear((tracker, signal) => tracker.issueDetail(meta.id, signal));
  const isTaken = claimsOn(issue).at(-1)?.status === 'live';
  // The other run may have merged and ended its claim since we last looked.
  if (!isTaken && (await commandsAt(run, await latestBase(run, branch))).checks.length > 0) return;
  const active = isTaken ? undefined : await take(run, issue, { kind: 'set_up', mergesInto: branch });
  if (active) return setUp(active);
  await remark(run, 'Another run is setting the project up. Waiting for it.');
  await sleep(WAIT_MS, run.control.signal);
}

async function setUp(active: ActiveAttempt): Promise<void> {
  await active.run.save({ step: 'set_up' });
  await workOn(active);
  const { outcome } = active.attempt;
  if (outcome?.status === 'done' || outcome?.status === 'lost') return;
  throw outcome
    ? new Halt('failed', `The project could not be set up. ${outcome.reasons.join(' ')}`)
    : moneyCap(active.run.cap);
}
