import { plural } from '../../base/text';
import type { PullRequest } from '../records';

/** `catch_up` merges the base into the branch. */
type NextStep = 'fix' | 'catch_up' | 'ready' | 'merge';

/** How a pull request stands, in a few words, and the one thing that its author can do about it. */
export interface Standing {
  text: string;
  tone: 'good' | 'bad' | 'waiting' | 'quiet';
  next?: NextStep;
}

export function standingOf({ state, isDraft, base, status, origin }: PullRequest): Standing {
  if (state === 'merged') return { text: `Merged into ${base}`, tone: 'quiet' };
  if (state === 'closed') return { text: 'Closed without being merged', tone: 'quiet' };
  if (!status) return { text: 'Waiting for GitHub', tone: 'waiting' };
  const { ci, checks, review, unanswered, mergeability } = status;
  // A run mends its own pull request.
  const mend = (text: string, next: NextStep): Standing => ({
    text,
    tone: 'bad',
    ...(origin.kind !== 'run' && { next }),
  });

  if (ci === 'failed')
    return mend(`${plural(checks.filter((it) => it.state === 'failed').length, 'check')} failed`, 'fix');
  if (unanswered > 0) return mend(`${plural(unanswered, 'review comment')} to answer`, 'fix');
  if (mergeability === 'conflicts') return mend(`Conflicts with ${base}`, 'catch_up');
  if (mergeability === 'queued') return { text: 'In the merge queue', tone: 'waiting' };
  if (isDraft) return { text: 'Draft', tone: 'quiet', next: 'ready' };
  if (ci === 'pending') {
    const isHeld = !checks.some((it) => it.state === 'pending');
    return { text: isHeld ? 'Checks wait for approval on GitHub' : 'Checks are running', tone: 'waiting' };
  }
  if (review === 'changes_requested') return { text: 'Waiting for another review', tone: 'waiting' };
  if (review === 'required') return { text: 'Waiting for a review', tone: 'waiting' };
  if (mergeability === 'behind') return mend(`Behind ${base}`, 'catch_up');
  if (mergeability === 'blocked') return { text: 'The repository’s rules do not allow a merge yet', tone: 'waiting' };
  if (mergeability === 'unknown') return { text: 'Waiting for GitHub', tone: 'waiting' };
  return {
    text: ci === 'none' ? 'No checks have run' : 'Ready to merge',
    tone: ci === 'none' ? 'quiet' : 'good',
    next: 'merge',
  };
}
