import { unlessNotFound } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import type { ActiveAttempt } from '../context';
import type { Round } from '../records';

/** Gives each thread and review of the round its one reply. What Throughline did is said in its words, not the model's. */
export async function answerRound(active: ActiveAttempt, round: Round): Promise<void> {
  const { run, attempt, signal } = active;
  const { pullRequest: { number, state } = {}, outcome, submission, commit = '' } = attempt;
  if (number === undefined || state !== 'open' || !outcome || attempt.pullRequestProblem) return;
  const why = outcome.reasons.join(' ');
  const before = { commit: round.before.commit, outcome: round.before.outcome, checks: round.before.checks };
  // What is merged into a planned project stays Done, whatever becomes of a round.
  const leaveToPerson = (pullRequestProblem: string): Promise<void> =>
    active.save({ pullRequestProblem, ...(attempt.mergesInto && before) });
  if (outcome.status === 'lost') return leaveToPerson(`Throughline has left it alone. ${why}`);

  const isHeldBack =
    outcome.status === 'failed' ||
    attempt.question !== undefined ||
    (attempt.mergesInto !== undefined && outcome.status !== 'done');
  const isSame = commit === round.before.commit;
  const fact = isHeldBack
    ? `Throughline could not settle this, and pushed nothing. ${why}`
    : isSame
      ? 'Nothing was changed.'
      : `Pushed ${commit}${outcome.status === 'waiting' ? ', which is not proven' : ''}.`;
  const textFor = (id: string): string =>
    paragraphs(!isHeldBack && (submission?.replies?.find((it) => it.id === id)?.text ?? submission?.summary), fact);

  const pulls = await run.host.pullRequests();
  // A thread that has been deleted needs no reply.
  for (const thread of round.threads) await unlessNotFound(pulls.reply(number, thread, textFor(thread.id), signal));
  for (const id of round.reviews) await pulls.comment(number, id, textFor(id), signal);
  const isUnexplained = (isHeldBack || isSame) && round.threads.length + round.reviews.length === 0;
  if (isUnexplained) await pulls.comment(number, `round ${round.number} of ${attempt.id}`, textFor(''), signal);
  if (isHeldBack || isUnexplained) await leaveToPerson(`It waits for a person. ${fact}`);
}
