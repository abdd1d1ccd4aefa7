import { describeFailure, Failure } from '../../base/failure';
import { timeLimit } from '../../base/waiting';
import { askingOnce, conclude, remark, type Task } from '../context';
import { Halt } from '../control';
import { worktreeName } from '../scheduling/branches';
import { ClaimLost, confirmClaim, releaseClaim, withHeartbeat } from '../scheduling/claim';
import { type Conversation, openConversation } from './conversation';
import { merge, report } from './finish';
import { implement, prepareWorktree } from './implement';
import { type Desk, openDesk, publish } from './issue-checkout';
import { prove } from './prove';

const PARTING_MS = 3_000;

/** Steps 4 to 7 for one claimed issue, from whichever it had reached. Work that must stop is left fit to resume. */
export async function workOn(task: Task): Promise<void> {
  try {
    await withHeartbeat(task, () => atDesk(task));
    // The task's own signal may have aborted, when the issue was taken away.
    await report({ ...task, signal: task.run.control.signal, linear: task.run.linear });
  } catch (error) {
    if (task.hold.lost.aborted) {
      await remark(task.run, `Another process took over ${task.work.issue.identifier}.`);
      return;
    }
    const parting = askingOnce(task.run.host, timeLimit(PARTING_MS));
    // If Linear cannot be told, the claim lapses by itself. Work that only lacks its report stays ours until then.
    if (!task.work.outcome) await releaseClaim(parting, task.work, 'lapsed').catch(() => undefined);
    // At the money cap, the run's other issues may still finish their checks.
    if (!(error instanceof Halt && error.reason === 'money_cap')) throw error;
  } finally {
    await task.hold.release();
  }
}

async function takeSteps(task: Task, desk: Desk, conversation: Conversation | undefined): Promise<void> {
  const { work } = task;
  while (!work.outcome) {
    await task.run.control.proceed(task.signal);
    if (work.step === 'prepare') await prepareWorktree(task, desk);
    else if (work.step === 'implement' && conversation) await implement(task, conversation);
    else if (work.step === 'merge') await merge(task);
    else await prove(task, desk, conversation);
  }
}

/** Brings the work to an outcome in its worktree. A fault of the work's own is an outcome too. */
async function atDesk(task: Task): Promise<void> {
  const { run, work } = task;
  // Work with an outcome has a worktree only if a crash came before it was put away.
  if (work.outcome && !(await run.git.worktreeNames()).includes(worktreeName(work.branch))) return;
  let desk: Desk | undefined;
  let conversation: Conversation | undefined;
  try {
    desk = await openDesk(task);
    if (work.outcome) return;
    // Nobody kept its claim alive meanwhile. Merging sees to that itself.
    if (task.isResumed && work.step !== 'merge') await confirmClaim(task);
    if (desk.isNew && work.step === 'implement') await task.save({ step: 'prepare' });
    conversation = work.isApproved ? undefined : await openConversation(task, desk);
    await takeSteps(task, desk, conversation);
  } catch (error) {
    const cause: unknown = task.signal.aborted ? task.signal.reason : error;
    if (cause instanceof ClaimLost) await conclude(task, 'lost', cause.message);
    else if (task.signal.aborted || work.step === 'merge' || stopsRun(cause)) throw cause;
    else if (!work.outcome) await conclude(task, 'failed', describeFailure(cause).message);
  } finally {
    await conversation?.close();
    await desk?.shell.close();
    if (desk && !task.hold.lost.aborted) await putAway(task, desk);
  }
}

/** A fault of a service or of the remote would be the same for the next issue. */
function stopsRun(error: unknown): boolean {
  return (
    error instanceof Halt ||
    (error instanceof Failure && (error.info.service !== undefined || error.info.kind === 'unavailable'))
  );
}

/** However the work ended, what was written is kept on its branch. The worktree goes only once that is so. */
async function putAway(task: Task, desk: Desk): Promise<void> {
  const { run, work } = task;
  const { outcome, step } = work;
  try {
    if (outcome?.status !== 'done' && step !== 'merge') await desk.commit({ isHandedIn: step === 'prove' });
    if (outcome) await run.git.removeWorktree(worktreeName(work.branch));
    if (outcome?.status !== 'done' && outcome?.status !== 'lost') await publish(task);
  } catch (error) {
    await remark(run, `${work.issue.identifier} could not be put away. ${describeFailure(error).message}`);
  }
}
