import type { Agent } from './agent';
import { closeOpenCalls } from './calls';
import { compact, needsCompaction } from './compaction';
import type { Entry } from './entries';
import { describeFailure, Failure } from './failure';
import { historyOf, takesText, waitingInputs } from './history';
import { entriesSince, note } from './journal';
import { wellFormed } from './json';
import type { Block, Message, Reply } from './model';
import { recordDiscarded, sendWithRetries } from './request';

export type RecordedReply = Reply & { kept: boolean };

/** Asks the model for its next reply and journals it, compacting the history when it is or proves too long. */
export async function takeStep(agent: Agent, signal: AbortSignal): Promise<RecordedReply> {
  closeOpenCalls(agent.journal);
  if (await needsCompaction(agent, signal)) await compact(agent, signal);
  try {
    return await ask(agent, signal);
  } catch (error) {
    const canShrink = entriesSince(agent.journal.entries, 'summary').some(
      (entry) => entry.type === 'reply' && entry.kept,
    );
    if (describeFailure(error).kind !== 'too_long' || !canShrink) throw error;
    await compact(agent, signal);
    return ask(agent, signal);
  }
}

async function ask(agent: Agent, signal: AbortSignal): Promise<RecordedReply> {
  const { journal, model } = agent;
  const { system, tools } = journal.header;
  const reply = await sendWithRetries(agent, { system, tools, messages: deliver(agent) }, 'requesting', signal);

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

/** The API sends blank text blocks but does not take them back. Between two citations, one is a paragraph break. */
function withoutBlankText(content: readonly Block[]): Block[] {
  const isBlank = (block: Block | undefined): boolean => block?.type === 'text' && block.text.trim() === '';
  return content.flatMap((block, index): Block[] => {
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
  const said = content.filter((block) => block.type !== 'thinking' && block.type !== 'redacted_thinking');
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
