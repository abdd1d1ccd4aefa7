import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Checker } from './checker';
import type { Check } from './checks';
import { ensureInstalled, SetUpFailed } from './installs';
import { passesWith } from './proof';
import { type Add, type ProofTasks, proofTasks, type Task } from './proof-tasks';
import { type CheckRecord, checkSentence, checkTitle, inOrderShown } from './records';
import { type Change, splitChange } from './rules/change';
import { findWeakenings } from './rules/weakening';
import { runSuite } from './suite';

/** What is being judged. */
export interface Trial {
  base: string;
  commit: string;
  checkCommands: string[];
  /** Its `files` are the tests that it runs. */
  proof: { check: Check; files: string[] } | undefined;
  /** The files of the proofs that earlier work named. */
  earlierProofs: string[];
}

/**
 * `failed` goes back to the author. `waiting` broke no check, but needs a person's judgement. `pointed_out` is proven,
 * and has changed an expected value, which a person has to see.
 */
export interface Verdict {
  status: 'proven' | 'pointed_out' | 'waiting' | 'failed';
  reasons: string[];
  checks: CheckRecord[];
}

/** Hears of the results so far, each time that there is a new one. */
type OnChecks = (checks: CheckRecord[]) => Promise<void>;

/** Runs the project's checks, and the proof once. This is all for work that was proven before, or that a person vouches for. */
export function checkAgain(checker: Checker, trial: Trial, onChecks: OnChecks): Promise<Verdict> {
  const withChange: Task = async (add) => {
    if (trial.proof) await add(await passesWith(checker, trial.commit, trial.proof.check, 1));
  };
  return runChecks(checker, trial, onChecks, { withChange });
}

/**
 * Applies all of the program's own rules, and then, if they leave no doubt, hears `readAgain`. That can withhold a good
 * verdict, and never grant one.
 */
export async function judge(
  checker: Checker,
  trial: Trial,
  onChecks: OnChecks,
  readAgain: (checks: CheckRecord[]) => Promise<CheckRecord>,
): Promise<Verdict> {
  const { base, commit, proof } = trial;
  const change = await changeBetween(checker, base, commit);
  const words = proof && 'command' in proof.check ? proof.check.command.split(/[\s;&|<>()"'=]+/) : [];
  const inCommand = words.map((word) => word.replace(/^\.\//, '')).filter((word) => change.after.files.includes(word));
  const [parts, weakenings] = await Promise.all([
    splitChange(change, [...(proof?.files ?? []), ...inCommand]),
    findWeakenings(change, trial),
  ]);

  const work = { ...parts, base, commit, changes: change.files };
  const tasks = proof ? proofTasks(checker, proof, trial.checkCommands, work) : {};
  const checked = await runChecks(checker, trial, onChecks, tasks);
  if (checked.status === 'failed') return checked;
  const reasonsOf = (kind: string): string[] => weakenings.flatMap((it) => (it.kind === kind ? it.reason : []));
  const doubts = [
    ...(proof ? [] : ['It has no proof, so nothing shows that it does what the issue asks.']),
    ...(proof && !parts.changesBehaviour
      ? ['It is not proven: nothing has changed but tests, comments, docs and empty files.']
      : []),
    ...checked.reasons,
    ...reasonsOf('weakened'),
  ];
  const pointedOut = reasonsOf('expectation');
  if (doubts.length > 0) return { ...checked, status: 'waiting', reasons: [...doubts, ...pointedOut] };

  const checks = [...checked.checks, await readAgain(checked.checks)];
  await onChecks(checks);
  const read = verdictOf(checks);
  if (read.status === 'failed' || pointedOut.length === 0) return read;
  const status = read.status === 'proven' ? 'pointed_out' : read.status;
  return { status, reasons: [...read.reasons, ...pointedOut], checks };
}

export async function changeBetween(checker: Checker, base: string, commit: string): Promise<Change> {
  const [before, after, files] = await Promise.all([
    checker.filesAt(base),
    checker.filesAt(commit),
    checker.git.changes(base, commit),
  ]);
  return { before, after, files };
}

/** Sets the commit up, and runs the project's checks and the proof. Each has a checkout of its own, so none can help another. */
async function runChecks(
  checker: Checker,
  { base, commit, checkCommands: commands, proof }: Trial,
  onChecks: OnChecks,
  { withChange, withoutChange }: ProofTasks,
): Promise<Verdict> {
  let checks: CheckRecord[] = [];
  const add: Add = (record) => onChecks((checks = inOrderShown([...checks, record])));
  const except = proof && 'browserCheck' in proof.check ? proof.check.browserCheck : undefined;
  const suite: Task = () => runSuite(checker, { base, commit, commands, except }, add);
  // Two commands at once would otherwise meet on a port, or in the user's test database.
  const areApart = checker.isInPlace && !(await checker.host.permissions.read()).ports?.length;
  try {
    for (const record of await ensureInstalled(checker, commit)) await add(record);
    const tasks = [withChange, suite, withoutChange].filter((task) => task !== undefined);
    const faults: unknown[] = [];
    await pLimit(areApart ? availableParallelism() : 1).map(tasks, async (task) => {
      if (faults.length === 0) await task(add).catch((error: unknown) => faults.push(error));
    });
    if (faults.length > 0) throw faults[0];
  } catch (error) {
    if (!(error instanceof SetUpFailed)) throw error;
    await onChecks((checks = [error.check]));
  }
  return verdictOf(checks);
}

function verdictOf(checks: CheckRecord[]): Verdict {
  const failures = checks.filter(({ outcome }) => outcome === 'failed').map(checkSentence);
  if (failures.length > 0) return { status: 'failed', reasons: failures, checks };
  const reasons = checks.flatMap((it) =>
    it.outcome === 'not_run' ? `Not checked: ${checkTitle(it)}. ${it.message}` : [],
  );
  return { status: reasons.length > 0 ? 'waiting' : 'proven', reasons, checks };
}
