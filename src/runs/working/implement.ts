import type { Ending } from '../../agent/journal/entries';
import { note } from '../../agent/journal/journal';
import { runAgent } from '../../agent/loop';
import { textOf } from '../../agent/model';
import { Failure } from '../../base/failure';
import { shorten } from '../../base/text';
import { conclude, type Task } from '../context';
import { pausesRun } from '../control';
import { issueCapReason, moneyCap } from '../limits';
import { latestBase } from '../scheduling/branches';
import { prepare } from './checks';
import type { Conversation } from './conversation';
import type { Desk } from './issue-checkout';
import { NOT_HANDED_IN } from './prompt';

const LAST_WORDS_BYTES = 2_000;

/** Step 4, before the model: the branch gets whatever was pushed to it and the latest base, then its dependencies. */
export async function prepareWorktree(task: Task, desk: Desk): Promise<void> {
  const { run, work } = task;
  const base = work.mergesInto ? await latestBase(run, work.mergesInto) : (work.base ?? '');
  const checked = work.takesOver?.commit;
  if (checked && work.mergesInto && (await run.git.holds(base, checked))) {
    await task.save({ base: checked, commit: checked });
    return conclude(task, 'done', 'An earlier run checked and merged this, and ended before it could say so.');
  }

  const { remote } = await run.git.tips(work.branch);
  await desk.commit({ isHandedIn: false });
  if (remote) await desk.bringIn(remote, 'the remote branch');
  await desk.bringIn(base, work.mergesInto ?? 'the base');
  await task.save({ base });
  if (work.isApproved) return task.save({ step: 'prove' });
  // If this fails, an earlier attempt has broken it, and the model is told.
  await task.save({ checks: await prepare(task, desk, work.commit ?? base), step: 'implement' });
}

/** Step 4. The model works until it calls finish_issue, which takes the work to its next step, or until it cannot. */
export async function implement(task: Task, conversation: Conversation): Promise<void> {
  let ending = await converse(task, conversation);
  if (ending.reason === 'answered' || ending.reason === 'empty') {
    conversation.journal.append(note(NOT_HANDED_IN, { label: 'Asked to hand the work in' }));
    ending = await converse(task, conversation);
  }
  await conversation.rest();
  task.signal.throwIfAborted();
  if (ending.reason === 'finished') return;

  if (ending.reason !== 'money_limit' && ending.reason !== 'token_limit')
    await conclude(task, 'failed', whyEnded(ending, conversation));
  else if (ending.isShared) throw moneyCap(task.run);
  else await conclude(task, 'failed', issueCapReason(task));
}

function converse({ run, signal }: Task, conversation: Conversation): Promise<Ending> {
  return run.control.patiently(async () => {
    const ending = await runAgent(await conversation.agent(), signal);
    const { failure } = ending;
    // A model that does not exist is no more this issue's fault than an expired key is.
    if (failure && (pausesRun(failure) || failure.kind === 'not_found'))
      throw new Failure(failure.kind, failure.message, failure);
    return ending;
  }, signal);
}

function whyEnded({ reason, failure, detail }: Ending, { journal }: Conversation): string {
  if (failure) return failure.message;
  if (reason === 'refused') return `The model declined to go on. ${detail ?? ''}`.trim();
  if (reason === 'step_limit') return 'The agent reached its limit of steps.';
  const reply = journal.entries.findLast((entry) => entry.type === 'reply');
  const words = shorten(textOf(reply?.content ?? []).trim(), LAST_WORDS_BYTES);
  return `The agent ended without handing its work in.${words && ` It said: ${words}`}`;
}
