import type { Limits } from '../../core/agent';
import { type Spend, totalTokens } from '../../core/cost';
import { plural } from '../../core/text';
import type { Running, Task } from './context';
import { Halt } from './control';
import { dollars } from './text';

const MAX_FAILURES_IN_A_ROW = 3;
const MAX_STEPS = 300;

const tokenCap = ({ options: { caps } }: Running, usd: number): number =>
  Math.round((caps.issueTokens * usd) / caps.issueUsd);

const reaches = (run: Running, spend: Spend, usd: number): boolean =>
  spend.usd === null ? totalTokens(spend) >= tokenCap(run, usd) : spend.usd >= usd;

const capText = (run: Running, spend: Spend, usd: number): string =>
  spend.usd === null ? `${tokenCap(run, usd).toLocaleString('en')} tokens` : dollars(usd);

const runIsSpent = (run: Running): boolean => reaches(run, run.record.spend, run.options.caps.runUsd);

export function moneyCap(run: Running): Halt {
  return new Halt(
    'money_cap',
    `The run reached its cap of ${capText(run, run.record.spend, run.options.caps.runUsd)}.`,
  );
}

/** Why the issue may cost no more, if it may not. Its cap covers all the runs that it spans. */
export function issueIsSpent({ run, work }: Task): string | undefined {
  const { issueUsd } = run.options.caps;
  return reaches(run, work.spend, issueUsd)
    ? `It reached the cap of ${capText(run, work.spend, issueUsd)} for one issue.`
    : undefined;
}

/** The loop reads these before each request, so they can follow what other issues of the run spend meanwhile. */
export function limitsOf(task: Task): Limits {
  const room = (): number => (issueIsSpent(task) || runIsSpent(task.run) ? 0 : Infinity);
  return {
    steps: MAX_STEPS,
    get usd() {
      return room();
    },
    get tokens() {
      return room();
    },
  };
}

/** Why the run may take no further issue, if it may not. */
export function reachedLimit(run: Running): Halt | undefined {
  const { maxIterations = Infinity } = run.options;
  const issues = run.works.filter(
    ({ runId, kind, outcome }) => runId === run.record.id && kind !== 'set_up' && outcome?.status !== 'lost',
  );
  const ended = issues.filter(({ endedAt }) => endedAt).sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
  const failures = ended.length - 1 - ended.findLastIndex(({ outcome }) => outcome?.status !== 'failed');
  if (runIsSpent(run)) return moneyCap(run);
  if (failures >= MAX_FAILURES_IN_A_ROW) return new Halt('repeated_failures', `${failures} issues failed in a row.`);
  if (issues.length < maxIterations) return undefined;
  return new Halt('max_iterations', `The run reached its limit of ${plural(maxIterations, 'issue')}.`);
}
