import type { ApprovalRequest, Consent } from '../../agent/approval';
import { Failure } from '../../base/failure';
import { sleep } from '../../base/waiting';
import { CHECKS_FOLDER, type SavedCheck } from '../../browser/checks/check';
import { explainResult, prepareSuite } from '../../browser/checks/suite';
import { blockedOrigins } from '../../browser/tools/reports';
import type { ProjectGit } from '../../git/project-git';
import { explainDenial } from '../../shell/commands/denials';
import type { Job } from '../../shell/commands/jobs';
import type { Permissions } from '../../shell/commands/permissions';
import { createRunner, type Runner } from '../../shell/commands/runner';
import type { CheckoutTools } from '../checkout';
import type { PreparedRun } from '../context';
import type { CheckRecord, RunOptions } from '../records';
import type { RunStore } from '../run-store';
import { findSetUpCommand } from './commands';

const COMMAND_MINUTES = 30;
/** An init.sh often ends by starting the app. It is over once something listens and it has been quiet this long. */
const QUIET_MS = 3_000;
const LIVE = { bytes: 4_000, everyMs: 250 };
const SCRATCH = 'check-';

/** Of what the user has allowed in chats, only ports and folders carry over to runs that nobody watches. */
const forRuns = (permissions: Permissions): Permissions => ({
  read: async () => ({ ...(await permissions.read()), prefixes: [], envFiles: false }),
  change: () => Promise.resolve(),
});

/** What running checks needs. `attempt` is absent for those that a run makes before any work. */
export interface Checker {
  run: Pick<PreparedRun, 'git' | 'host' | 'listener' | 'options' | 'record'>;
  attempt?: { id: string };
  signal: AbortSignal;
}

/** A worktree in which commands can be run. */
export interface Checkout extends CheckoutTools {
  runner: Runner;
  /** Undefined for whatever a person would have to agree to. */
  consentTo(request: ApprovalRequest): Consent | undefined;
}

export async function checkoutWith({ isolated }: RunOptions, tools: CheckoutTools): Promise<Checkout> {
  const isBare = isolated && (await tools.shell.sandboxProblem()) !== undefined;
  const choice = 'unsandboxed';
  await tools.secrets.refresh();
  return {
    ...tools,
    runner: createRunner({ shell: tools.shell, permissions: forRuns(tools.permissions), asking: () => 'privileges' }),
    consentTo: ({ choices }) => (isBare && choices[0]?.id === choice ? { choice, values: {} } : undefined),
  };
}

/** Gives `use` a new checkout of the commit, so that nothing counts but what was committed. `overlay` adds files of another commit. */
export async function inCleanCheckout<T>(
  { run }: Checker,
  commit: string,
  use: (checkout: Checkout) => Promise<T>,
  overlay?: { commit: string; files: string[] },
): Promise<T> {
  const name = `${SCRATCH}${run.record.id}-${crypto.randomUUID().slice(0, 8)}`;
  let tools: CheckoutTools | undefined;
  try {
    const worktree = await run.git.worktree(name, commit);
    if (overlay) await worktree.takeFiles(overlay.commit, overlay.files);
    tools = run.host.openCheckoutTools(worktree);
    return await use(await checkoutWith(run.options, tools));
  } finally {
    await tools?.shell.close();
    await run.git.removeWorktree(name);
  }
}

/** Removes the clean checkouts that a crashed run left. */
export async function removeDeadCheckouts(git: ProjectGit, runs: RunStore): Promise<void> {
  for (const name of await git.worktreeNames()) {
    const runId = new RegExp(`^${SCRATCH}([\\da-f-]{36})-`).exec(name)?.[1];
    if (runId && !(await runs.isLocked(runId))) await git.removeWorktree(name);
  }
}

/** Installs what the commit needs. Gives nothing if it needs nothing. */
export async function prepare(checker: Checker, checkout: Checkout, commit: string): Promise<CheckRecord[]> {
  const command = checker.run.options.setup ?? (await findSetUpCommand(checker.run.git, commit));
  return command ? [await runCommand(checker, checkout, 'prepare', command)] : [];
}

export const allPassed = (checks: readonly CheckRecord[]): boolean =>
  checks.every(({ outcome }) => outcome === 'passed');

export async function runCommand(
  checker: Checker,
  checkout: Checkout,
  kind: CheckRecord['kind'],
  command: string,
): Promise<CheckRecord & { exitCode?: number }> {
  const name = checkout.secrets.redact(command);
  const folder = await checkout.workspace.resolve('.');
  const prepared = await checkout.runner.prepare({ command, folder, background: kind === 'prepare' }, checkout.secrets);
  const consent = prepared.approval && checkout.consentTo(prepared.approval);
  if (prepared.approval && !consent)
    throw new Failure('unavailable', `The sandbox is gone. ${prepared.approval.caution ?? ''}`);

  // CI makes test runners end instead of watching.
  const job = await prepared.start({ consent, env: { CI: 'true' } });
  const end = await watch(checker, job, `Running ${name}`).finally(() => job.stop());
  const outcome = job.outcome();
  if (outcome?.type === 'failed') return { kind, name, outcome: 'not_run', message: outcome.message };
  if (end === 'serving') return { kind, name, outcome: 'passed', message: 'It started the app.' };

  const exitCode = end === 'ended' && outcome?.type === 'exited' ? outcome.code : undefined;
  const message =
    exitCode === undefined ? `It did not end within ${COMMAND_MINUTES} minutes.` : `Exit code ${exitCode}.`;
  if (exitCode === 0) return { kind, name, outcome: 'passed', message };
  const output = await job.output();
  const denial = job.denied().length > 0 && explainDenial(job, output, (file) => checkout.workspace.nameOf(file));
  return {
    kind,
    name,
    outcome: 'failed',
    message,
    exitCode,
    output: denial ? `${output}\n${denial.explanation}` : output,
  };
}

async function watch(checker: Checker, job: Job, activity: string): Promise<'ended' | 'serving' | 'timeout'> {
  const deadline = Date.now() + COMMAND_MINUTES * 60_000;
  let latest = { output: '', at: Date.now() };
  show(checker, activity);
  while (!job.outcome()) {
    if (Date.now() > deadline) return 'timeout';
    const output = job.peek(LIVE.bytes);
    if (output !== latest.output) show(checker, activity, output);
    if (output !== latest.output || job.ports().length === 0) latest = { output, at: Date.now() };
    if (Date.now() - latest.at > QUIET_MS) return 'serving';
    await Promise.race([job.ended, sleep(LIVE.everyMs, checker.signal)]);
  }
  return 'ended';
}

function show({ run, attempt }: Checker, activity: string, output = ''): void {
  run.listener.onProgress?.(attempt?.id, { type: 'working', activity, output });
}

export const pathOf = ({ file }: SavedCheck): string => `${CHECKS_FOLDER}/${file.split(/[\\/]/).at(-1) ?? ''}`;

/** Replays a saved browser check. A file that does not parse is the author's fault, so it fails. With no browser, a check is not run. */
export async function replay(
  checker: Checker,
  checkout: Checkout,
  kind: CheckRecord['kind'],
  saved: SavedCheck,
): Promise<CheckRecord> {
  const { name } = saved;
  if ('problem' in saved) return { kind, name, outcome: 'failed', message: checkout.secrets.redact(saved.problem) };
  show(checker, `Replaying ${name}`);
  // Nobody is here to allow another origin, so the check has to do without.
  const local = { ...saved, check: { ...saved.check, origins: [] } };
  const suite = await prepareSuite([local], checkout);
  const result = await suite.replay(local, suite.approval && checkout.consentTo(suite.approval), checker.signal);
  const { redact } = checkout.secrets;
  const missed =
    result.outcome === 'failed' && blockedOrigins(result.events).find((origin) => saved.check.origins.includes(origin));
  return {
    kind,
    name,
    outcome: missed ? 'not_run' : result.outcome,
    message: missed ? `It needs ${missed}, which a run may not reach.` : redact(result.message),
    output: result.outcome === 'failed' ? explainResult({ ...result, message: '' }, redact) : undefined,
    screenshot: result.screenshot && (await checker.run.host.runs.saveScreenshot(result.screenshot)),
  };
}
