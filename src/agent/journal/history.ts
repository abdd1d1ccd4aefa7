import type Anthropic from '@anthropic-ai/sdk';
import { remembered } from '../../base/remembered';
import { limitBlocks, limitMessages } from '../limitations';
import { type Block, type InputBlock, type Message, textBlock } from '../model';
import { isWebResult } from '../web';
import type { Ending, Entry, EntryOf } from './entries';
import { entriesSince } from './journal';

export type ToolCall = Anthropic.ToolUseBlockParam;
type Input = EntryOf<'message' | 'note'>;

const isInput = (entry: Entry): entry is Input =>
  entry.type === 'message' || (entry.type === 'note' && entry.content.length > 0);

/** The messages that the API sees. What a reply was built on never changes, until a summary starts afresh. */
export function historyOf(entries: readonly Entry[]): Message[] {
  let messages: Message[] = [];
  let waiting: Input[] = [];
  let pinned: Block[] = [];
  let latestRequest: Block[] = [];
  let unanswered: Input[] = [];
  let ending: Ending | undefined;
  /** The call whose question the next message answers. */
  let asking: EntryOf<'result'> | undefined;

  function add(role: Message['role'], content: Block[]): void {
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else messages.push({ role, content: [...content] });
  }

  for (const entry of entries) {
    if (entry.type === 'note' && entry.limitation) {
      const { limitation } = entry;
      messages = limitMessages(messages, limitation);
      [pinned, latestRequest] = [limitBlocks(pinned, limitation), limitBlocks(latestRequest, limitation)];
    } else if (entry.type === 'message' && asking && ending?.reason === 'question') {
      answer(messages, asking, entry);
      asking = undefined;
      // While a search is open the message stays due, and a request with nothing new in it would be refused.
      if (hasOpenSearch(messages)) waiting.push(entry);
    } else if (entry.type === 'started') {
      asking = undefined;
    } else if (isInput(entry)) {
      waiting.push(entry);
    } else if (entry.type === 'delivered') {
      if (ending && waiting.some(({ type }) => type === 'message')) withdraw(messages, blamedFor(ending, unanswered));
      ending = undefined;
      unanswered.push(...waiting);
      for (const input of waiting) {
        add('user', input.content);
        if (input.type === 'message') latestRequest = input.content;
        else if (input.pinned) pinned.push(...input.content);
      }
      waiting = [];
    } else if (entry.type === 'reply' && entry.kept) {
      add('assistant', entry.content);
      unanswered = [];
    } else if (entry.type === 'end') {
      ending = entry;
    } else if (entry.type === 'reply' && entry.stopReason === 'refusal') {
      // A refused search can never finish, and would block every later message. Cutting the end keeps the prefix valid.
      while (hasOpenSearch(messages)) messages.pop();
    } else if (entry.type === 'result') {
      add('user', [resultBlock(entry)]);
      if (entry.question) asking = entry;
    } else if (entry.type === 'summary') {
      const summary = `<summary of="the conversation so far, whose latest request is above">\n${entry.text}\n</summary>`;
      messages = [{ role: 'user', content: [...pinned, ...latestRequest, textBlock(summary)] }];
    }
  }
  return messages;
}

const FAILED = textBlock('This call failed.');

/** The API takes only text in a result that is marked as an error, so one with an image says so in words. */
const resultBlock = remembered(({ id, content, isError }: EntryOf<'result'>): Block => {
  const isText = !isError || content.every(({ type }) => type === 'text');
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: isText ? content : [FAILED, ...content],
    is_error: isError && isText,
  };
});

/** No request has carried the question's own result, so replacing it keeps the prefix valid. */
function answer(messages: Message[], asking: EntryOf<'result'>, { content }: EntryOf<'message'>): void {
  const last = messages.at(-1);
  const answered = resultBlock({ ...asking, content: [textBlock('The user answered:'), ...content] });
  if (last)
    last.content = last.content.map((block) =>
      block.type === 'tool_result' && block.tool_use_id === asking.id ? answered : block,
    );
}

/** What would make every later request fail in the same way. Retry sends it again; a new message leaves it out. */
function blamedFor({ reason, failure }: Ending, unanswered: Input[]): InputBlock[] {
  if (reason === 'refused' || failure?.kind === 'too_long') {
    return unanswered.flatMap((input) => (input.type === 'note' && input.pinned ? [] : input.content));
  }
  const isRejected = failure?.kind === 'refused' && failure.service === 'anthropic';
  return isRejected ? unanswered.flatMap(({ content }) => content).filter(({ type }) => type === 'image') : [];
}

/** No reply has been built on these, so taking them off the end keeps the prefix valid. */
function withdraw(messages: Message[], blocks: readonly Block[]): void {
  const last = messages.at(-1);
  if (last?.role === 'user') last.content = last.content.filter((block) => !blocks.includes(block));
}

function hasOpenSearch(messages: readonly Message[]): boolean {
  const blocks = messages.findLast((message) => message.role === 'assistant')?.content ?? [];
  const answered = new Set(blocks.map((block) => (isWebResult(block) ? block.tool_use_id : '')));
  return blocks.some((block) => block.type === 'server_tool_use' && !answered.has(block.id));
}

/** Whether the next request may carry our text. It may not while the server is in the middle of a search. */
export function takesText(entries: readonly Entry[], messages: readonly Message[]): boolean {
  const latest = entries.findLast((entry) => entry.type === 'reply' && entry.stopReason !== null);
  const paused = latest?.type === 'reply' && latest.stopReason === 'pause_turn';
  return !(paused && messages.at(-1)?.role === 'assistant') && !hasOpenSearch(messages);
}

export function waitingInputs(entries: readonly Entry[]): Input[] {
  return entriesSince(entries, 'delivered').filter(isInput);
}

export function callsIn(content: readonly Block[]): ToolCall[] {
  return content.filter((block) => block.type === 'tool_use');
}

/** The latest reply's calls that have no result yet. */
export function openCalls(entries: readonly Entry[]): ToolCall[] {
  const reply = entries.findLast((entry) => entry.type === 'reply');
  if (!reply?.kept) return [];
  const answered = new Set(entriesSince(entries, 'reply').map((entry) => (entry.type === 'result' ? entry.id : '')));
  return callsIn(reply.content).filter((call) => !answered.has(call.id));
}
