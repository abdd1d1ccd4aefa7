import { Failure, unlessNotFound } from '../../base/failure';
import type { IssueDetail } from '../../linear/issue';
import { commentIdOf, unlessTaken } from '../../linear/post-once';
import { moveTo, readIssue } from '../backlog';
import { type ActiveAttempt, conclude } from '../context';
import { publish } from '../pull-requests/publish';
import { handOff } from '../reporting/hand-off';
import { attemptReport } from '../reporting/report';
import { advance, latestBase } from '../scheduling/branches';
import { ClaimLost, confirmClaim, confirmClaimOn, releaseClaim } from '../scheduling/claim';
import { putBack } from '../scheduling/put-back';

/**
 * Merges into the integration branch, which only ever moves to a commit that was checked. If it has moved, `proveAgain`
 * takes it in and checks the result. Attempts take turns at this, so each is checked again at most once.
 */
export function merge(active: ActiveAttempt, proveAgain: () => Promise<void>): Promise<void> {
  const { run, attempt } = active;
  const { mergesInto = '' } = attempt;
  const hasLatestBase = async (): Promise<boolean> =>
    run.git.contains(attempt.commit ?? '', await latestBase(run, mergesInto));

  return run.checking.inTurn(mergesInto, async () => {
    const { local, remote } = await run.git.tips(mergesInto);
    const tip = run.push ? remote : local;
    // A crash can come between the merge and the record of it.
    if (tip !== undefined && (await run.git.contains(tip, attempt.commit ?? ''))) return conclude(active, 'done');

    while (attempt.step === 'merge') {
      active.signal.throwIfAborted();
      if (await hasLatestBase()) {
        await confirmClaim(active);
        if (await advance(run, mergesInto, attempt.commit ?? '')) return conclude(active, 'done');
        const stuck = `${mergesInto} has not moved, yet it does not take the commit. Is it locked or protected?`;
        if (await hasLatestBase()) throw new Failure('unavailable', stuck);
      }
      await active.save({ step: 'prove' });
      await proveAgain();
    }
  });
}

/** Tells GitHub and Linear the outcome, and ends the attempt. Every write has an id of its own, so after a crash all of this is simply done again. */
export async function report(active: ActiveAttempt): Promise<void> {
  const { run, attempt, linear } = active;
  if (!(await publish(active))) return;
  if (attempt.outcome?.status === 'elsewhere') {
    await putBack(active);
  } else {
    const issue = attempt.outcome?.status === 'lost' || attempt.round ? undefined : await postReport(active);
    if (issue && attempt.outcome?.status === 'done' && attempt.kind !== 'set_up' && issue.state.type !== 'completed')
      await setDone(active, issue);
    await releaseClaim(linear, attempt, 'ended', issue);
  }
  run.known.listing = undefined;
  await handOff(run, attempt.runId);
  await active.save({ step: 'ended', endedAt: Date.now() });
}

/** Gives the issue as it is afterwards, if it still exists. A report that someone has deleted stays deleted. */
async function postReport(active: ActiveAttempt): Promise<IssueDetail | undefined> {
  const { attempt, linear } = active;
  // Work that only closes another's merge shares that one's comment, which may be there already.
  const author =
    attempt.outcome?.status === 'done' && attempt.checks.length === 0 ? attempt.takesOver?.workId : undefined;
  const id = commentIdOf(attempt.issue, `report of ${author ?? attempt.id}`);
  const read = (): Promise<IssueDetail | undefined> => readIssue(linear, attempt.issue.id);
  // Composing may upload screenshots, so look first if an earlier run may have got this far.
  const known = active.isResumed ? await read() : undefined;
  if (known?.comments.some((it) => it.id === id)) return known;
  const body = await attemptReport(active);
  const posting = linear((tracker, signal) => tracker.commentAndRead(id, attempt.issue.id, body, signal));
  return (await unlessNotFound(unlessTaken(posting))) ?? read();
}

async function setDone(active: ActiveAttempt, issue: IssueDetail): Promise<void> {
  try {
    await confirmClaimOn(active, issue);
    await moveTo(active.linear, active.attempt.issue, 'completed', active.run.known.states);
  } catch (error) {
    if (!(error instanceof ClaimLost)) throw error;
    await conclude(active, 'lost', `It was merged, but not set Done. ${error.message}`);
  }
}
