import type { Limits } from '../agent/agent';
import { type Allowance, type Cap, createCap } from '../agent/caps';
import { type Spend, totalTokens } from '../base/cost';
import { dollars, plural, withCommas } from '../base/text';
import type { PreparedRun } from './context';
import { Halt } from './control';
import type { RunOptions } from './records';

const MAX_FAILURES_IN_A_ROW = 3;
const MAX_STEPS = 300;

/** The cap in tokens, for a model with no price, keeps the proportions of those in dollars. */
const allowanceOf = ({ caps }: RunOptions, usd: number): Allowance => ({
  usd,
  tokens: Math.round((caps.issueTokens * usd) / caps.issueUsd),
});

const capText = ({ usd, tokens }: Allowance, spend: Spend): string =>
  spend.usd === null ? `${withCommas(tokens)} tokens` : dollars(usd);

/** The one that all of a run's issues share. */
export const runCap = (options: RunOptions): Cap => createCap(allowanceOf(options, options.caps.runUsd));

export function moneyCap(cap: Cap): Halt {
  return new Halt('money_cap', `The run reached its cap of ${capText(cap.allowance, cap.spent)}.`);
}

export function issueCapReason(options: RunOptions, spend: Spend): string {
  return `It reached the cap of ${capText(allowanceOf(options, options.caps.issueUsd), spend)} for one issue.`;
}

/** What is left of the issue's cap, which covers all the runs that it spans. */
export function limitsOf(options: RunOptions, spend: Spend): Limits {
  const { usd, tokens } = allowanceOf(options, options.caps.issueUsd);
  return { steps: MAX_STEPS, usd: usd - (spend.usd ?? 0), tokens: tokens - totalTokens(spend) };
}

/** Why the run may take no further issue, if it may not. */
export function reachedLimit(run: Pick<PreparedRun, 'options' | 'attempts' | 'record' | 'cap'>): Halt | undefined {
  const { maxIterations = Infinity } = run.options;
  const issues = run.attempts.filter(
    ({ runId, kind, outcome }) => runId === run.record.id && kind !== 'set_up' && outcome?.status !== 'lost',
  );
  const ended = issues.filter(({ endedAt }) => endedAt).sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
  const failures = ended.length - 1 - ended.findLastIndex(({ outcome }) => outcome?.status !== 'failed');
  if (run.cap.isReached) return moneyCap(run.cap);
  if (failures >= MAX_FAILURES_IN_A_ROW) return new Halt('repeated_failures', `${failures} issues failed in a row.`);
  if (issues.length < maxIterations) return undefined;
  return new Halt('max_iterations', `The run reached its limit of ${plural(maxIterations, 'issue')}.`);
}
