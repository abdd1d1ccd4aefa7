import { describeFailure, Failure } from '../../base/failure';
import { dataFolder } from '../../base/storage/files';
import { timeLimit } from '../../base/waiting';
import { assertRoom } from '../../proof/faults';
import { type ActiveAttempt, askingOnce, conclude, pausingOnFaults, remark } from '../context';
import { Halt } from '../control';
import { worktreeName } from '../scheduling/branches';
import { ClaimLost, confirmClaim, releaseClaim, withHeartbeat } from '../scheduling/claim';
import { type Conversation, openConversation } from './conversation';
import { merge, report } from './finish';
import { implement, prepareWorktree } from './implement';
import { type IssueCheckout, openIssueCheckout, pushAttempt } from './issue-checkout';
import { prove, proveAgain } from './prove';

const RELEASE_CLAIM_MS = 3_000;

/** Takes an attempt from the step that it had reached to its report. One that must stop is left fit to resume. */
export async function workOn(active: ActiveAttempt): Promise<void> {
  try {
    await withHeartbeat(active, () => inIssueCheckout(active));
    // The attempt's own signal may have aborted, when the issue was taken away.
    await report({ ...active, signal: active.run.control.signal, linear: active.run.linear });
  } catch (error) {
    if (active.lock.lost.aborted) {
      await remark(active.run, `Another process took over ${active.attempt.issue.identifier}.`);
      return;
    }
    const linear = askingOnce(active.run.host, timeLimit(RELEASE_CLAIM_MS));
    // If Linear cannot be told, the claim lapses by itself. Work that only lacks its report stays ours until then.
    if (!active.attempt.outcome) await releaseClaim(linear, active.attempt, 'lapsed').catch(() => undefined);
    // At the money cap, the run's other issues may still finish their checks.
    if (!(error instanceof Halt && error.reason === 'money_cap')) throw error;
  } finally {
    await active.lock.release();
  }
}

async function takeSteps(
  active: ActiveAttempt,
  checkout: IssueCheckout,
  conversation: Conversation | undefined,
): Promise<void> {
  const { attempt } = active;
  while (!attempt.outcome) {
    await active.run.control.proceed(active.signal);
    await pausingOnFaults(active.run, active.signal, async () => {
      if (attempt.outcome) return;
      if (attempt.step === 'prepare') await prepareWorktree(active, checkout);
      else if (attempt.step === 'implement' && conversation) await implement(active, checkout, conversation);
      else if (attempt.step === 'merge') await merge(active, () => proveAgain(active, checkout, conversation));
      else await prove(active, checkout, conversation);
    });
  }
}

/** Brings the attempt to an outcome in its checkout. A fault that concerns only this attempt makes it fail. */
async function inIssueCheckout(active: ActiveAttempt): Promise<void> {
  const { run, attempt } = active;
  // Work with an outcome has a worktree only if a crash came before that was removed.
  if (attempt.outcome && !(await run.git.worktreeNames()).includes(worktreeName(attempt.branch))) return;
  let checkout: IssueCheckout | undefined;
  let conversation: Conversation | undefined;
  try {
    checkout = await pausingOnFaults(run, active.signal, () => openIssueCheckout(active));
    if (attempt.outcome) return;
    // Its claim may have lapsed meanwhile. `merge` confirms the claim itself.
    if (active.isResumed && attempt.step !== 'merge') await confirmClaim(active);
    if (checkout.worktree.isNew && attempt.step === 'implement') await active.save({ step: 'prepare' });
    conversation = attempt.isApproved ? undefined : await openConversation(active, checkout);
    await takeSteps(active, checkout, conversation);
  } catch (error) {
    const cause: unknown = active.signal.aborted ? active.signal.reason : error;
    if (cause instanceof ClaimLost) await conclude(active, 'lost', cause.message);
    else if (active.signal.aborted || attempt.step === 'merge' || stopsRun(cause)) throw cause;
    else if (!attempt.outcome) {
      const { message } = describeFailure(cause);
      await assertRoom([dataFolder()], message);
      await conclude(active, 'failed', message);
    }
  } finally {
    await conversation?.close();
    await checkout?.shell.close();
    if (checkout && !active.lock.lost.aborted) await commitAndCleanUp(active, checkout);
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
async function commitAndCleanUp(active: ActiveAttempt, checkout: IssueCheckout): Promise<void> {
  const { run, attempt } = active;
  const { outcome, step } = attempt;
  try {
    if (outcome?.status !== 'done' && step !== 'merge') await checkout.commit({ isHandedIn: step === 'prove' });
    if (outcome) await run.git.removeWorktree(worktreeName(attempt.branch));
    if (!outcome || !['done', 'lost', 'elsewhere'].includes(outcome.status)) await pushAttempt(active.run, attempt);
  } catch (error) {
    await remark(
      run,
      `The work on ${attempt.issue.identifier} could not be committed, pushed or cleaned up. ${describeFailure(error).message}`,
    );
  }
}
