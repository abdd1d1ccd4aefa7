import { unlessNotFound } from '../../base/failure';
import type { ProjectGit } from '../../git/project-git';
import type { IssueDetail } from '../../linear/issue';
import { postOnce } from '../../linear/post-once';
import { moveTo, nameOf } from '../backlog';
import { type PreparedRun, remark } from '../context';
import { Halt } from '../control';
import type { CheckRecord, Proof } from '../records';
import { regressionReport, repairedReport } from '../reporting/report';
import {
  allPassed,
  type Checker,
  type Checkout,
  inCleanCheckout,
  pathOf,
  prepare,
  replay,
  runCommand,
} from '../working/checks';
import { trailersIn } from '../working/commits';
import { latestBase } from './branches';

/** When more features than this fail at once, the cause is common to them and lies with none. */
const MAX_REGRESSIONS = 5;

export interface Regression {
  issue: IssueDetail;
  checks: CheckRecord[];
}

interface Findings {
  checks: CheckRecord[];
  /** The failures that an issue answers for, by its id. */
  blamed: Map<string, CheckRecord[]>;
  /** The others. */
  stray: CheckRecord[];
}

/** Runs the checks before any work, and reopens and returns the issues that have broken. Any other failure ends the run. */
export async function checkBase(run: PreparedRun, integration: string | undefined): Promise<Regression[]> {
  const checker = { run, signal: run.control.signal };
  await run.save({ step: 'check' });
  const base = await latestBase(run, integration);
  const { checks, blamed, stray } = await inCleanCheckout(checker, base, (checkout) =>
    examine(checker, checkout, base),
  );
  await run.save({ checks });
  for (const { kind, message } of checks.filter(({ outcome }) => outcome === 'not_run')) {
    if (kind === 'browser')
      await remark(run, `Not every browser check can run, so no issue will become Done. ${message}`);
  }
  if (stray.length === 0 && blamed.size === 0) return [];

  const regressions: Regression[] = [];
  for (const [id, failures] of blamed) {
    const issue = await run.linear((tracker, signal) => unlessNotFound(tracker.issueDetail(id, signal)));
    // Outside a planned project a repair is not merged, so it would not mend the base.
    const isOurs = integration && issue && issue.project?.id === run.project?.id && !issue.archivedAt;
    if (isOurs && blamed.size <= MAX_REGRESSIONS) regressions.push({ issue, checks: failures });
    else stray.push(...failures);
  }
  // Another run may have mended it while we were checking.
  if ((await latestBase(run, integration)) !== base) return checkBase(run, integration);
  for (const regression of regressions) await reopen(run, regression, base);
  if (stray.length === 0) return regressions;
  const where = integration && base !== run.head.commit ? integration : 'your latest commit';
  throw new Halt(
    'broken',
    `The checks fail on ${where} before any work, and no issue accounts for it. Mend that first.`,
  );
}

async function examine(checker: Checker, checkout: Checkout, base: string): Promise<Findings> {
  const { git, record } = checker.run;
  const checks = await prepare(checker, checkout, base);
  const findings: Findings = { checks, blamed: new Map(), stray: [] };
  if (!allPassed(checks)) return { ...findings, stray: [...checks] };
  const blame = (issueId: string, check: CheckRecord): void =>
    void findings.blamed.set(issueId, [...(findings.blamed.get(issueId) ?? []), check]);

  const suite = await runCommand(checker, checkout, 'check', record.checkCommand ?? '');
  checks.push(suite);
  if (suite.outcome === 'failed') {
    for (const { issue, proof } of await latestProofs(git, base)) {
      const failure = await failureOf(proof, suite, checker, checkout);
      if (failure) blame(issue, failure);
    }
  }
  if (suite.outcome !== 'passed' && findings.blamed.size === 0) findings.stray.push(suite);

  for (const saved of await checkout.savedChecks()) {
    const check = await replay(checker, checkout, 'browser', saved);
    checks.push(check);
    if (check.outcome !== 'failed') continue;
    const [author] = await trailersIn(git, base, pathOf(saved));
    if (author) blame(author.issue, check);
    else findings.stray.push(check);
  }
  return findings;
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

/** A proof that names its files is run alone. One that runs the whole suite would fail for anyone's fault. */
async function failureOf(
  proof: Proof,
  suite: CheckRecord,
  checker: Checker,
  checkout: Checkout,
): Promise<CheckRecord | undefined> {
  if (!('files' in proof)) return undefined;
  if (proof.files.some((file) => proof.command.includes(file))) {
    const check = await runCommand(checker, checkout, 'check', proof.command);
    return check.outcome === 'failed' ? check : undefined;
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
  const commands = checks.filter(({ kind, name }) => kind === 'check' && name !== run.record.checkCommand);
  if (commands.length > 0 && !(await passAt(run, repair.commit, commands))) return;
  const now = await run.linear((tracker, signal) => tracker.issue(issue.id, signal));
  if (now.state.type !== 'unstarted' || now.description !== issue.description) return;
  await postOnce(run.linear, issue, `repaired at ${repair.commit}`, () => repairedReport(repair));
  await moveTo(run.linear, nameOf(issue), 'completed');
}

function passAt(run: PreparedRun, commit: string, commands: CheckRecord[]): Promise<boolean> {
  const checker = { run, signal: run.control.signal };
  return inCleanCheckout(checker, commit, async (checkout) => {
    const checks = await prepare(checker, checkout, commit);
    for (const { name } of commands) checks.push(await runCommand(checker, checkout, 'check', name));
    return allPassed(checks);
  });
}
