import { type Spend, totalTokens } from '../base/cost';
import { dollars, withCommas } from '../base/text';
import type { Attempt, Outcome } from './records';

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
  elsewhere: 'Not for this repository',
};

export const attemptTitle = ({ kind, issue }: Attempt): string =>
  kind === 'set_up' ? 'Set up the project' : `${issue.identifier} ${issue.title}`;

export function spendText(spend: Spend): string {
  return spend.usd === null ? `${withCommas(totalTokens(spend))} tokens` : dollars(spend.usd);
}

export const baseText = ({ name, commit = '' }: { name: string; commit: string | undefined }): string =>
  !commit || commit.startsWith(name) ? name : `${name} (${commit.slice(0, 7)})`;
