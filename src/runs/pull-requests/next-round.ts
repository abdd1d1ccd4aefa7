import { actionable } from '../../github/following/feedback';
import { feedbackText } from '../../github/following/feedback-text';
import type { PullRequests } from '../../github/pull-requests';
import type { PullRequest } from '../../github/records';
import type { Attempt, Round } from '../records';

const TASKS = {
  review:
    'Maintainers have reviewed it. Do what they ask of this change, or say why not. Give each thread and each review one entry in replies, by its id.',
  checks: 'Checks have failed on it. Mend the cause. If it does not lie in this change, change nothing, and say so.',
  conflict: 'It conflicts with newer commits, which are merged in. Resolve that, keeping both sides’ intent.',
  end: 'Then call finish_issue, even if you changed nothing, with a summary of this round alone. Your earlier proof stands unless you name another.',
};

/** The round that the pull request calls for: for a failed check, a maintainer's review or a conflict that is new. */
export async function nextRound(
  pulls: PullRequests,
  { number, base, status, pushed }: PullRequest,
  { round: last, outcome, checks, submission, commit }: Attempt,
  signal: AbortSignal,
): Promise<Round | undefined> {
  if (!status || !outcome || !commit) return undefined;
  const hasConflicts = status.mergeability === 'conflicts';
  const feedback = actionable(await pulls.feedback(number, signal));
  const { failures, threads, reviews } = feedback;
  const isNew = (cause: string): boolean => !last?.causes.includes(cause);
  const ofPeople = [...threads.map((it) => it.lastCommentId), ...reviews.map((it) => it.id)].filter(isNew);
  const ofMachines = [
    ...failures.map(({ name }) => `${name} at ${feedback.commit}`),
    ...(hasConflicts ? [`conflict at ${status.commit}`] : []),
  ].filter(isNew);
  if (ofPeople.length + ofMachines.length === 0) return undefined;

  const isAttended = ofPeople.length > 0 || feedback.commit !== pushed.commit;
  const isReviewed = threads.length + reviews.length > 0;
  const tasks = [isReviewed && TASKS.review, failures.length > 0 && TASKS.checks, hasConflicts && TASKS.conflict];
  return {
    number: (last?.number ?? 0) + 1,
    unattended: (isAttended ? 0 : (last?.unattended ?? 0)) + 1,
    causes: [...(last?.causes ?? []), ...ofPeople, ...ofMachines],
    title: isReviewed ? 'Address the review' : failures.length > 0 ? 'Fix the failing checks' : 'Resolve the conflicts',
    task: [`Your work is in pull request #${number}.`, ...tasks.filter(Boolean), TASKS.end].join(' '),
    feedback: feedbackText(feedback),
    threads: threads.map(({ id, lastCommentId }) => ({ id, lastCommentId })),
    reviews: reviews.map(({ id }) => id),
    target: base,
    hasConflicts,
    // After a round that pushed nothing, the pull request still has the work of the one before.
    before:
      last?.before.commit === pushed.commit
        ? last.before
        : { commit: pushed.commit, outcome, checks, submission: last?.before.submission ?? submission },
  };
}
