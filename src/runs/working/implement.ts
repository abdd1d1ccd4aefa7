import type { Ending } from '../../agent/journal/entries';
import { note } from '../../agent/journal/journal';
import { openQuestion } from '../../agent/journal/questions';
import { runAgent } from '../../agent/loop';
import { textOf } from '../../agent/model';
import { Failure } from '../../base/failure';
import { dataFolder } from '../../base/storage/files';
import { shorten } from '../../base/text';
import { assertRoom } from '../../proof/faults';
import { type ActiveAttempt, conclude, pausingOnFaults } from '../context';
import { pausesRun } from '../control';
import { issueCapReason, moneyCap } from '../limits';
import { waitForAnswer } from '../questions';
import { latestBase } from '../scheduling/branches';
import type { Conversation } from './conversation';
import type { IssueCheckout } from './issue-checkout';
import { NOT_HANDED_IN } from './prompt';
import { catchUp } from './round';

const LAST_WORDS_BYTES = 2_000;

/** Merges in the latest base and whatever was pushed to the branch, and installs the dependencies. */
export async function prepareWorktree(active: ActiveAttempt, checkout: IssueCheckout): Promise<void> {
  const { run, attempt } = active;
  const base = attempt.mergesInto ? await latestBase(run, attempt.mergesInto) : (attempt.base ?? '');
  const checked = attempt.takesOver?.commit;
  if (checked && attempt.mergesInto && (await run.git.contains(base, checked))) {
    await active.save({ base: checked, commit: checked });
    return conclude(active, 'done', 'An earlier run checked and merged this, and ended before it could say so.');
  }

  const { remote } = await run.git.tips(attempt.branch);
  await checkout.commit({ isHandedIn: false });
  if (remote) await checkout.bringIn(remote, 'the remote branch');
  await checkout.bringIn(base, attempt.mergesInto ?? 'the base');
  await active.save({ base });
  if (attempt.round) {
    await catchUp(active, checkout, attempt.round);
    await active.save({ round: { ...attempt.round, start: attempt.round.start ?? attempt.commit } });
  } else if (attempt.pullRequest?.number !== undefined && !attempt.mergesInto) {
    const pull = (await (await run.host.pullRequests()).list()).find((it) => it.number === attempt.pullRequest?.number);
    if (pull?.state === 'open') await catchUp(active, checkout, { target: pull.base, hasConflicts: false });
  }
  if (attempt.isApproved) return active.save({ step: 'prove' });
  // If this fails, an earlier attempt has broken it, and the model is told.
  await active.save({ checks: await checkout.install(), step: 'implement' });
}

/** Lets the model work until it calls finish_issue, which sets the next step, or until it cannot go on. */
export async function implement(
  active: ActiveAttempt,
  checkout: IssueCheckout,
  conversation: Conversation,
): Promise<void> {
  // What an earlier process installed has ended with it.
  await checkout.install();
  let ending = await converse(active, conversation);
  if (ending.reason === 'answered' || ending.reason === 'empty') {
    conversation.journal.append(note(NOT_HANDED_IN, { label: 'Asked to hand the work in' }));
    ending = await converse(active, conversation);
  }
  await conversation.rest();
  active.signal.throwIfAborted();
  if (ending.reason === 'finished') return;
  const question = openQuestion(conversation.journal.entries);
  if (question) return waitForAnswer(active, question);

  if (ending.reason !== 'money_limit' && ending.reason !== 'token_limit')
    await conclude(active, 'failed', whyEnded(ending, conversation));
  else if (ending.isShared) throw moneyCap(active.run.cap);
  else await conclude(active, 'failed', issueCapReason(active.run.options, active.attempt.spend));
}

function converse({ run, signal }: ActiveAttempt, conversation: Conversation): Promise<Ending> {
  return pausingOnFaults(run, signal, async () => {
    const agent = await conversation.agent();
    // A crash can come between a question and the record of it.
    if (openQuestion(agent.journal.entries)) return { reason: 'question' };
    const ending = await runAgent(agent, signal);
    throwIfNotTheIssues(ending);
    // An agent that cannot write its files gives up, through no fault of its own.
    if (ending.reason !== 'finished') await assertRoom([dataFolder()], ending.failure?.message);
    return ending;
  });
}

/** A model that does not exist is no more this issue's fault than an expired key is. */
export function throwIfNotTheIssues({ failure }: Ending): void {
  if (failure && (pausesRun(failure) || failure.kind === 'not_found'))
    throw new Failure(failure.kind, failure.message, failure);
}

function whyEnded({ reason, failure, detail }: Ending, { journal }: Conversation): string {
  if (failure) return failure.message;
  if (reason === 'refused') return `The model declined to go on. ${detail ?? ''}`.trim();
  if (reason === 'repeating') return 'The agent kept making a call that fails.';
  if (reason === 'step_limit') return 'The agent reached its limit of steps.';
  const reply = journal.entries.findLast((entry) => entry.type === 'reply');
  const words = shorten(textOf(reply?.content ?? []).trim(), LAST_WORDS_BYTES);
  return `The agent ended without handing its work in.${words && ` It said: ${words}`}`;
}
