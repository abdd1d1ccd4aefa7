import { describeFailure, Failure } from '../base/failure';
import { wellFormed } from '../base/json';
import type { Agent } from './agent';
import { closeOpenCalls } from './calls';
import { needsCompaction, summarise } from './compaction';
import type { Entry } from './journal/entries';
import { historyOf, takesText, waitingInputs } from './journal/history';
import { note } from './journal/journal';
import { isBlank, isThinking, limitationsIn } from './limitations';
import type { Block, Message } from './model';
import { canSummarise, recoverFrom } from './recovery';
import { type CappedReply, recordDiscarded, RequestRefused, sendWithRetries } from './request';
import { toolsWithout } from './web';

type RecordedReply = CappedReply & { kept: boolean };

/** Asks the model for its next reply and journals it, compacting the history when it is or proves too long. */
export async function takeStep(agent: Agent, signal: AbortSignal): Promise<RecordedReply> {
  const { journal } = agent;
  closeOpenCalls(journal);
  if (await needsCompaction(agent, signal)) journal.append(await summarise(agent, signal));
  try {
    return await askUntilTaken(agent, signal);
  } catch (error) {
    if (describeFailure(error).kind !== 'too_long' || !canSummarise(journal.entries)) throw error;
    journal.append(await summarise(agent, signal));
    return askUntilTaken(agent, signal);
  }
}

async function askUntilTaken(agent: Agent, signal: AbortSignal): Promise<RecordedReply> {
  try {
    return await ask(agent, deliver(agent), [], signal);
  } catch (error) {
    if (!(error instanceof RequestRefused)) throw error;
    const attempt = (tentative: Entry[]): Promise<RecordedReply> =>
      ask(agent, historyOf([...agent.journal.entries, ...tentative]), tentative, signal);
    return recoverFrom(error, agent, attempt, signal);
  }
}

/** The `tentative` entries are part of these messages, and are journalled once the API has taken them. */
async function ask(agent: Agent, messages: Message[], tentative: Entry[], signal: AbortSignal): Promise<RecordedReply> {
  const { journal, model } = agent;
  const { withoutTools, isPlain } = limitationsIn([...journal.entries, ...tentative]);
  const tools = toolsWithout(journal.header.tools, withoutTools);
  const reply = await sendWithRetries(
    agent,
    { ...agent.tuning, system: journal.header.system, tools, messages, isPlain },
    'requesting',
    signal,
  );
  for (const entry of tentative) journal.append(entry);

  const content = withoutBlankText(reply.content);
  const kept = isUsable(reply.stopReason, content);
  const { stopReason, spend } = reply;
  if (kept) journal.append({ type: 'reply', model: model.id, content: wellFormed(content), stopReason, spend, kept });
  else recordDiscarded(agent, reply);

  if (stopReason === 'model_context_window_exceeded') {
    throw new Failure('too_long', 'The reply did not fit in the model’s context window. Ask for less at once.');
  }
  return { ...reply, content, kept };
}

/**
 * The API sends blank text blocks but does not take them back, except before thinking, whose signature covers them.
 * Between two citations, one is a paragraph break.
 */
function withoutBlankText(content: readonly Block[]): Block[] {
  const signed = content.findLastIndex(isThinking);
  return content.flatMap((block, index): Block[] => {
    if (index <= signed) return [block];
    if (isBlank(block)) return [];
    const previous = content[index - 1];
    return block.type === 'text' && previous?.type === 'text' && isBlank(previous)
      ? [{ ...block, text: previous.text + block.text }]
      : [block];
  });
}

/** Adds waiting messages and notes to the history, if it may carry them now. */
function deliver({ journal }: Agent): Message[] {
  const messages = historyOf(journal.entries);
  if (!takesText(journal.entries, messages)) return messages;
  if (waitingInputs(journal.entries).length === 0) {
    if (!modelHadLastWord(journal.entries)) return messages;
    journal.append(note('Continue.'));
  }
  journal.append({ type: 'delivered' });
  return historyOf(journal.entries);
}

/** Sending such a history as it is would be a prefill, or would bring the same empty reply again. */
function modelHadLastWord(entries: readonly Entry[]): boolean {
  const latest = entries.findLast(
    (entry) =>
      ['delivered', 'result', 'summary'].includes(entry.type) ||
      (entry.type === 'reply' && (entry.kept || entry.stopReason === 'end_turn')),
  );
  return latest?.type === 'reply';
}

function isUsable(stopReason: string | null, content: readonly Block[]): boolean {
  const said = content.filter((block) => !isThinking(block) && !isBlank(block));
  switch (stopReason) {
    case 'end_turn':
    case 'stop_sequence':
    case 'tool_use':
    case 'pause_turn':
      return said.length > 0;
    case 'max_tokens':
      // A cut tool call looks whole, but lacks its unfinished argument.
      return content.at(-1)?.type === 'text' && said.every((block) => block.type !== 'tool_use');
    default:
      return false;
  }
}
