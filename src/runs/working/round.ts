import { type Journal, note } from '../../agent/journal/journal';
import { textBlock } from '../../agent/model';
import { defuseAddresses } from '../../base/addresses';
import type { Checker } from '../../proof/checker';
import { changeBetween, type Trial, type Verdict } from '../../proof/judge';
import { findWeakenings } from '../../proof/rules/weakening';
import type { ActiveAttempt } from '../context';
import { pausingOnOutage } from '../pull-requests/outages';
import type { Attempt, Round } from '../records';
import type { IssueCheckout } from './issue-checkout';

// Where the steps differ for work that goes through them again, to answer its pull request.

const labelOf = ({ number, title }: Round): string => `Round ${number}: ${title}`;

export const isAnnounced = ({ entries }: Journal, { round }: Attempt): boolean =>
  !round || entries.some((entry) => entry.type === 'note' && entry.label === labelOf(round));

/** Tells the agent what the round is for, once. What other people wrote stays outside our note. */
export function announce(journal: Journal, attempt: Attempt): void {
  const { round, conflicts } = attempt;
  if (!round || isAnnounced(journal, attempt)) return;
  const where = conflicts.length > 0 ? ` There are conflict markers in: ${conflicts.join(', ')}` : '';
  const ours = note(round.task + where, { label: labelOf(round) });
  journal.append({
    ...ours,
    content: [...ours.content, ...(round.feedback ? [textBlock(defuseAddresses(round.feedback))] : [])],
  });
}

/**
 * Merges in what others have pushed to the pull request and, if that conflicts with it, its target. Gives the files that
 * are left with conflicts. What comes from the target is then no part of the work's changes.
 */
export async function catchUp(
  active: ActiveAttempt,
  checkout: IssueCheckout,
  round: Pick<Round, 'target' | 'hasConflicts'>,
): Promise<string[]> {
  const { run, attempt, signal } = active;
  const pulls = await run.host.pullRequests();
  const head = await pausingOnOutage(pulls.fetch('head', attempt.mergesInto ?? attempt.branch, signal));
  const target = await pausingOnOutage(pulls.fetch('base', round.target, signal));
  const conflicts = await checkout.bringIn(head, 'the remote branch');
  if (round.hasConflicts) conflicts.push(...(await checkout.bringIn(target, round.target)));
  if (!attempt.mergesInto)
    await active.save({ base: (await run.git.mergeBase(attempt.commit ?? '', target)) ?? attempt.base });
  return conflicts;
}

/** The verdict, unless what the round itself changed has weakened a test or changed an expected value. */
export async function unlessWeakened(checker: Checker, round: Round, trial: Trial, verdict: Verdict): Promise<Verdict> {
  if (verdict.status === 'failed') return verdict;
  const change = await changeBetween(checker, round.start ?? trial.base, trial.commit);
  const reasons = (await findWeakenings(change, trial)).map(({ reason }) => reason);
  return reasons.length > 0 ? { ...verdict, status: 'waiting', reasons: [...verdict.reasons, ...reasons] } : verdict;
}
