import { type Spend, totalTokens } from '../base/cost';
import { dollars } from '../base/text';
import type { Attempt, CheckRecord, Outcome } from './records';

export const STEP_NAMES: Record<Attempt['step'], string> = {
  claim: 'Claiming',
  prepare: 'Preparing',
  implement: 'Implementing',
  prove: 'Checking',
  merge: 'Merging',
  report: 'Reporting',
  ended: 'Ended',
};

export const OUTCOME_NAMES: Record<Outcome['status'], string> = {
  done: 'Done',
  proven: 'Checked, ready for review',
  waiting: 'Waits for a person',
  failed: 'Failed',
  lost: 'Taken over',
};

const CHECK_KINDS: Record<CheckRecord['kind'], string> = {
  prepare: 'Set-up',
  check: 'Check command',
  browser: 'Browser check',
  proof: 'Proof passes with the change',
  proof_on_base: 'Proof fails without the change',
};

export const checkTitle = ({ kind, name }: Pick<CheckRecord, 'kind' | 'name'>): string =>
  `${CHECK_KINDS[kind]} (${name})`;

export const attemptTitle = ({ kind, issue }: Attempt): string =>
  kind === 'set_up' ? 'Set up the project' : `${issue.identifier} ${issue.title}`;

export function spendText(spend: Spend): string {
  return spend.usd === null ? `${totalTokens(spend).toLocaleString('en')} tokens` : dollars(spend.usd);
}

/** Each check that did not pass, with its output. */
export function evidenceOf(checks: readonly CheckRecord[]): string {
  return checks
    .filter(({ outcome }) => outcome !== 'passed')
    .map((check) => [`${checkTitle(check)}: ${check.message}`, check.output?.trim()].filter(Boolean).join('\n'))
    .join('\n\n');
}
