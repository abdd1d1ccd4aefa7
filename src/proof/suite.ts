import type { Checker, Ran } from './checker';
import { browserChecksIn, type Check, recordOf, runOn, subjectOf, withChecksOn, withoutTheChange } from './checks';
import { compare } from './compare';
import { closedPortsFault } from './faults';
import { SetUpFailed } from './installs';
import type { CheckRecord } from './records';
import { startsTestRunner } from './results/reporting';

/** A project's own checks on one commit: its commands, and its saved browser checks. */
interface Suite {
  commit: string;
  /** A failure that this commit has too does not count. With none, every failure does. */
  base?: string;
  commands: string[];
  /** A browser check that is run as the proof. */
  except?: string;
}

/** Gives each check's result as it comes. A pass is remembered, so it is not run again on the same files. */
export async function runSuite(
  checker: Checker,
  { commit, base, commands, except }: Suite,
  onCheck: (record: CheckRecord, check: Check) => Promise<void>,
): Promise<void> {
  const { evidence } = checker.host;
  const tree = await checker.filesAt(commit);
  const checks: Check[] = [];
  let after: string[] | undefined;
  for (const command of commands) {
    checks.push({ command, after });
    if (!(await startsTestRunner(command, tree))) after = [...(after ?? []), command];
  }
  // A browser check serves the app with a command of its own.
  checks.push(...browserChecksIn(tree.files).flatMap((path) => (path === except ? [] : { browserCheck: path })));

  await withChecksOn(checker, commit, async (run) => {
    for (const check of checks) {
      const subject = await subjectOf(checker, commit, check);
      const record = (await evidence.pass(subject)) ?? (await judgeCheck(checker, check, { commit, base }, run));
      await onCheck(record, check);
    }
  });
}

async function judgeCheck(
  checker: Checker,
  check: Check,
  { commit, base }: Pick<Suite, 'commit' | 'base'>,
  run: (check: Check) => Promise<Ran>,
): Promise<CheckRecord> {
  const kind = 'command' in check ? 'check' : 'browser';
  let runs = await runsOf(checker, commit, check, 1, run);
  const hasFailed = runs.at(-1)?.outcome === 'failed';
  const onBase = hasFailed && base !== undefined ? await runsOnBase(checker, base, check) : [];
  const [closed] = (base === undefined ? runs : onBase).filter(({ closedPorts }) => closedPorts?.length);
  if (closed?.closedPorts) {
    // Once the port is open, none of these results holds.
    checker.runs.clear();
    throw closedPortsFault(closed.name, closed.closedPorts);
  }
  // What the first run left behind must not help the second.
  if (hasFailed && compare(runs, onBase).outcome !== 'passed')
    runs = await runsOf(checker, commit, check, runs.length + 1, (it) => runOn(checker, commit, it));

  const [last, verdict] = [runs.at(-1) as Ran, compare(runs, onBase)];
  // A browser check's own message says more: the step that failed.
  const message = kind === 'browser' && verdict.outcome === 'failed' ? last.message : verdict.message;
  const output = verdict.outcome === 'passed' ? undefined : last.output;
  const record = recordOf(kind, last, { outcome: verdict.outcome, message, output });
  if (last.outcome === 'passed') await checker.host.evidence.savePass(await subjectOf(checker, commit, check), record);
  return record;
}

/** The check's runs on the commit so far, with one more if there are fewer than `count`. */
async function runsOf(
  checker: Checker,
  commit: string,
  check: Check,
  count: number,
  run: (check: Check) => Promise<Ran>,
): Promise<Ran[]> {
  const subject = await subjectOf(checker, commit, check);
  return checker.inTurn(subject, async () => {
    const earlier = checker.runs.get(subject) ?? [];
    const runs = earlier.length >= count ? earlier : [...earlier, await run(check)];
    if (runs.at(-1)?.outcome !== 'not_run') checker.runs.set(subject, runs);
    return runs;
  });
}

/** A pass from an earlier run is no ground for blame, since the machine may have changed. */
async function runsOnBase(checker: Checker, base: string, check: Check): Promise<Ran[]> {
  if ('browserCheck' in check && !(await checker.filesAt(base)).ids.has(check.browserCheck)) return [];
  try {
    return await runsOf(checker, base, check, 1, (it) => runOn(withoutTheChange(checker), base, it));
  } catch (error) {
    if (error instanceof SetUpFailed) return [error.check];
    throw error;
  }
}
