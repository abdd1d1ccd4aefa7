import type { ProjectGit } from '../../git/project-git';
import type { IssueDetail } from '../../linear/issue';
import { postOnce } from '../../linear/post-once';
import type { Checker, Ran } from '../../proof/checker';
import { type Check, recordOf, withChecksOn } from '../../proof/checks';
import { ensureInstalled, SetUpFailed } from '../../proof/installs';
import type { CheckRecord, Proof } from '../../proof/records';
import { runSuite } from '../../proof/suite';
import { moveTo, nameOf, readIssue } from '../backlog';
import { checkerOf, pausingOnFaults, type PreparedRun, remark } from '../context';
import { Halt } from '../control';
import { regressionReport, repairedReport } from '../reporting/report';
import { trailersIn } from '../working/commits';
import { advance, integrationTip, latestBase } from './branches';

/** When more features than this fail at once, the cause is common to them and lies with none. */
const MAX_REGRESSIONS = 5;

export interface Regression {
  issue: IssueDetail;
  checks: CheckRecord[];
}

/** The failures that each issue answers for, by its id. */
type Blame = Map<string, CheckRecord[]>;

/**
 * Installs what the base needs. In a planned project it also runs the checks there, and reopens and returns the issues
 * that have broken. Any other failure is not new, so it will count against no work.
 */
export async function checkBase(run: PreparedRun, integration: string | undefined): Promise<Regression[]> {
  const checker = checkerOf(run, run.control.signal);
  await run.save({ step: 'check' });
  const base = await latestBase(run, integration);
  const blamed: Blame = new Map();
  try {
    await pausingOnFaults(run, checker.signal, async () => {
      await run.save({ checks: await ensureInstalled(checker, base) });
      if (integration) await examine(run, checker, base, blamed);
    });
  } catch (error) {
    if (!(error instanceof SetUpFailed)) throw error;
    await run.save({ checks: [error.check] });
    const hosts = error.blockedHosts.join(', ');
    const fix = hosts
      ? `The sandbox kept it from ${hosts}. Add that to the setting commands.allowedHosts.`
      : 'Mend it, or give another with --setup or under Throughline: Project Commands.';
    throw new Halt('broken', `The set-up command, ${error.check.name}, fails before any work. ${fix}`);
  }
  for (const { kind, message } of run.record.checks.filter(({ outcome }) => outcome === 'not_run')) {
    if (kind === 'browser')
      await remark(run, `Not every browser check can run, so no issue will become Done. ${message}`);
  }
  if (integration && run.record.checks.every(({ outcome }) => outcome === 'passed'))
    await catchUp(run, integration, base);
  if (run.record.checks.every(({ outcome }) => outcome !== 'failed')) return [];

  const regressions: Regression[] = [];
  for (const [id, checks] of blamed.size <= MAX_REGRESSIONS ? blamed : []) {
    const issue = await readIssue(run.linear, id);
    if (issue && issue.project?.id === run.project?.id && !issue.archivedAt) regressions.push({ issue, checks });
  }
  // Another run may have mended it while we were checking.
  if ((await latestBase(run, integration)) !== base) return checkBase(run, integration);
  for (const regression of regressions) await reopen(run, regression, base);
  if (regressions.length === 0) await remark(run, 'Some checks fail before any work. Only new failures will count.');
  return regressions;
}

/** Moves the integration branch to the commit, just checked, that adds the user's new commits to it. */
async function catchUp(run: PreparedRun, integration: string, checked: string): Promise<void> {
  const tip = await integrationTip(run, integration);
  if (tip && tip !== checked && (await advance(run, integration, checked)))
    await remark(run, `${integration} has taken in the new commits of ${run.base.name}.`);
}

async function examine(
  run: Pick<PreparedRun, 'record' | 'save'>,
  checker: Checker,
  base: string,
  blamed: Blame,
): Promise<void> {
  const failed: [CheckRecord, Check][] = [];
  await runSuite(checker, { commit: base, commands: run.record.checkCommands ?? [] }, async (record, check) => {
    if (record.outcome === 'failed') failed.push([record, check]);
    await run.save({ checks: [...run.record.checks, record] });
  });
  const blame = (issueId: string, check: CheckRecord): void =>
    void blamed.set(issueId, [...(blamed.get(issueId) ?? []), check]);

  blamed.clear();
  for (const [record, check] of failed) {
    const [author] = 'browserCheck' in check ? await trailersIn(checker.git, base, check.browserCheck) : [];
    if (author) blame(author.issue, record);
  }
  const suite = failed.find(([{ kind }]) => kind === 'check')?.[0];
  if (!suite) return;
  await withChecksOn(checker, base, async (runCheck) => {
    for (const { issue, proof } of await latestProofs(checker.git, base)) {
      const failure = await failureOf(proof, suite, runCheck);
      if (failure) blame(issue, failure);
    }
  });
}

/** The proof that each merged attempt ended with, oldest first. */
async function latestProofs(git: ProjectGit, base: string): Promise<{ issue: string; proof: Proof }[]> {
  const trailers = (await trailersIn(git, base)).reverse();
  const proofs = trailers.flatMap(({ work, issue, proof }) => (proof ? [[work, { issue, proof }] as const] : []));
  const files = await git.files(base);
  return [...new Map(proofs).values()].filter(
    ({ proof }) => 'files' in proof && proof.files.every((it) => files.includes(it)),
  );
}

/** A proof that names its files is run alone, and twice in case it is flaky. One that runs the whole suite would fail for anyone's fault. */
async function failureOf(
  proof: Proof,
  suite: CheckRecord,
  run: (check: Check) => Promise<Ran>,
): Promise<CheckRecord | undefined> {
  if (!('files' in proof)) return undefined;
  if (proof.files.some((file) => proof.command.includes(file))) {
    const ran = await run({ command: proof.command });
    return ran.outcome === 'failed' && (await run({ command: proof.command })).outcome === 'failed'
      ? recordOf('check', ran)
      : undefined;
  }
  const complaints = (suite.output ?? '')
    .split('\n')
    .filter((line) => /\bFAIL|\bERROR\b|^\s*not ok|✖|:\d+|, line \d/.test(line));
  return complaints.some((line) => proof.files.some((file) => line.includes(file))) ? suite : undefined;
}

async function reopen(run: PreparedRun, { issue, checks }: Regression, base: string): Promise<void> {
  await remark(run, `${issue.identifier} ${issue.title} no longer works, and goes first.`);
  await postOnce(run.linear, issue, `regression at ${base}`, () => regressionReport(run, checks, base));
  if (issue.state.type === 'completed') await moveTo(run.linear, nameOf(issue), 'unstarted');
}

/** Sets Done again what this run took from Done, if nobody has taken it up since and the repair has mended it too. */
export async function closeAgain(
  run: PreparedRun,
  { issue, checks }: Regression,
  repair: { identifier: string; commit: string },
): Promise<void> {
  if (issue.state.type !== 'completed') return;
  // The repair has passed the check command and the browser checks. They need not include this issue's own proof.
  const commands = checks.filter(({ kind, name }) => kind === 'check' && !run.record.checkCommands?.includes(name));
  if (commands.length > 0 && !(await passAt(run, repair.commit, commands))) return;
  const now = await run.linear((tracker, signal) => tracker.issue(issue.id, signal));
  if (now.state.type !== 'unstarted' || now.description !== issue.description) return;
  await postOnce(run.linear, issue, `repaired at ${repair.commit}`, () => repairedReport(repair));
  await moveTo(run.linear, nameOf(issue), 'completed');
}

function passAt(run: PreparedRun, commit: string, commands: CheckRecord[]): Promise<boolean> {
  return withChecksOn(checkerOf(run, run.control.signal), commit, async (runCheck) => {
    for (const { name } of commands) if ((await runCheck({ command: name })).outcome !== 'passed') return false;
    return true;
  });
}
