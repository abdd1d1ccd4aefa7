import { Failure } from '../../base/failure';
import { unlessNotFound } from '../../linear/tracker';
import { moveTo } from '../backlog';
import { conclude, type Task } from '../context';
import { handOff } from '../reporting/hand-off';
import { postOnce, workReport } from '../reporting/report';
import { advance, latestBase } from '../scheduling/branches';
import { ClaimLost, confirmClaim, releaseClaim } from '../scheduling/claim';

/** Step 6. The branch only ever moves to a commit that was checked, so if it has moved, the work is checked again. */
export async function merge(task: Task): Promise<void> {
  const { run, work } = task;
  const { mergesInto = '', commit = '' } = work;
  const { local, remote } = await run.git.tips(mergesInto);
  const holdsIt = async (tip: string | undefined): Promise<boolean> => tip !== undefined && run.git.holds(tip, commit);
  // A crash can come between the merge and the record of it.
  if (await holdsIt(run.push ? remote : local)) return conclude(task, 'done');

  await confirmClaim(task);
  if (await advance(run, mergesInto, commit)) return conclude(task, 'done');
  if (await run.git.holds(commit, await latestBase(run, mergesInto))) {
    throw new Failure(
      'unavailable',
      `${mergesInto} has not moved, yet it does not take the commit. Is it locked or protected?`,
    );
  }
  await task.save({ step: 'prove' });
}

/** Steps 6 and 7. Every write has an id of its own, so after a crash all of this is simply done again. */
export async function report(task: Task): Promise<void> {
  const { run, work, linear } = task;
  const issue = await linear((tracker, signal) => unlessNotFound(tracker.issue(work.issue.id, signal)));
  if (issue && work.outcome?.status !== 'lost') {
    // Work that only closes another's merge shares that one's comment, which may be there already.
    const author = work.outcome?.status === 'done' && work.checks.length === 0 ? work.takesOver?.workId : undefined;
    await postOnce(linear, issue, `report of ${author ?? work.id}`, () => workReport(task));
    if (work.outcome?.status === 'done' && work.kind !== 'set_up' && issue.state.type !== 'completed')
      await setDone(task);
  }
  await handOff(run, work.runId);
  await releaseClaim(linear, work, 'ended');
  await task.save({ step: 'ended', endedAt: Date.now() });
}

async function setDone(task: Task): Promise<void> {
  try {
    await confirmClaim(task);
    await moveTo(task.linear, task.work.issue, 'completed');
  } catch (error) {
    if (!(error instanceof ClaimLost)) throw error;
    await conclude(task, 'lost', `It was merged, but not set Done. ${error.message}`);
  }
}
