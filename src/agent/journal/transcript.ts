import { addSpend, NO_SPEND, type Spend } from '../../base/cost';
import { type Block, textOf } from '../model';
import { isWebResult } from '../web';
import { type Ending, type Entry, type EntryOf, type PlanStep, type Question, SKIPPED, type ToolLine } from './entries';
import { webLine, webOutcome } from './web-lines';

export interface Source {
  url: string;
  title: string;
}

interface TurnSummary {
  /** A turn runs from a message to the next one that finds the agent idle. */
  turn: number;
  spend: Spend;
  accepted: number;
  rejected: number;
  undo: 'nothing' | 'possible' | 'partly' | 'done';
}

export type Item =
  // `turn` is set on a message that began one.
  | { kind: 'message'; text: string; attachments: string[]; images: string[]; waiting: boolean; turn?: number }
  | { kind: 'text'; text: string; sources: Source[] }
  | { kind: 'thinking'; text: string }
  | {
      kind: 'tool';
      id: string;
      line: ToolLine;
      status: 'running' | 'done' | 'error' | 'skipped';
      output: string;
      images: string[];
    }
  | { kind: 'notice'; text: string }
  | { kind: 'plan'; steps: PlanStep[]; isLatest: boolean }
  | ({ kind: 'question' } & Question)
  | ({ kind: 'end' } & Ending & TurnSummary);

/** What a person sees of a conversation. An item that did not change stays the same object. */
export interface Transcript {
  items: Item[];
  /** Messages that the agent has yet to read. They are shown last. */
  waiting: Item[];
  spend: Spend;
  current: TurnSummary;
  idle: boolean;
}

const AMONG_CALLS = new Set<Item['kind']>(['notice', 'plan', 'question']);
const EXCERPT_END_LENGTH = 3_000;
const newTurn = (turn: number): TurnSummary => ({ turn, spend: NO_SPEND, accepted: 0, rejected: 0, undo: 'nothing' });

export function transcriptOf(entries: readonly Entry[]): Transcript {
  const transcript: Transcript = { items: [], waiting: [], spend: NO_SPEND, current: newTurn(0), idle: true };
  for (const entry of entries) extendTranscript(transcript, entry);
  return transcript;
}

/** Folds one more entry in, so that a live chat and a reopened one look the same. */
export function extendTranscript(transcript: Transcript, entry: Entry): void {
  const { items, current } = transcript;
  switch (entry.type) {
    case 'message': {
      const { text, attachments } = entry;
      const item = { kind: 'message', text, attachments, images: imagesIn(entry.content) } as const;
      if (!transcript.idle) return void transcript.waiting.push({ ...item, waiting: true });
      items.push({ ...item, waiting: false, turn: current.turn + 1 });
      transcript.current = newTurn(current.turn + 1);
      transcript.idle = false;
      return;
    }
    case 'started':
      // Continue and Retry carry on the same turn, so its earlier ending no longer holds.
      if (transcript.idle) removeEnd(transcript, current.turn);
      transcript.idle = false;
      return;
    case 'delivered':
      return showWaiting(transcript);
    case 'note':
      if (entry.label) items.push({ kind: 'notice', text: entry.label });
      if (entry.command) {
        const { line, isError, output } = entry.command;
        const id = `command-${items.length}`;
        items.push({ kind: 'tool', id, line, status: isError ? 'error' : 'done', output: excerpt(output), images: [] });
      }
      return;
    case 'reply':
    case 'spent':
      transcript.spend = addSpend(transcript.spend, entry.spend);
      if (!transcript.idle || entry.type === 'reply') current.spend = addSpend(current.spend, entry.spend);
      if (entry.type === 'reply') for (const block of entry.content) addBlock(items, block, entry.content);
      return;
    case 'call':
      items.push({ kind: 'tool', id: entry.id, line: entry.line, status: 'running', output: '', images: [] });
      return;
    case 'result':
      return finishTool(items, entry);
    case 'summary':
      items.push({ kind: 'notice', text: 'Summarised the earlier messages to make room' });
      return;
    case 'end':
      showWaiting(transcript);
      items.push({ kind: 'end', reason: entry.reason, failure: entry.failure, detail: entry.detail, ...current });
      transcript.idle = true;
      return;
    case 'writing':
      return reviseTurn(transcript, entry.turn, () => ({ undo: 'possible' }));
    case 'reviewed':
      return reviseTurn(transcript, entry.turn ?? current.turn, ({ accepted, rejected }) => ({
        accepted: accepted + entry.accepted,
        rejected: rejected + entry.rejected,
      }));
    case 'undone':
      return reviseTurn(transcript, entry.turn, () => ({ undo: entry.left ? 'partly' : 'done' }));
    case 'staged':
    case 'mode':
      return;
  }
}

function showWaiting(transcript: Transcript): void {
  for (const item of transcript.waiting)
    if (item.kind === 'message') transcript.items.push({ ...item, waiting: false });
  transcript.waiting = [];
}

const endOf = (items: Item[], turn: number): number =>
  items.findLastIndex((item) => item.kind === 'end' && item.turn <= turn);

function removeEnd({ items }: Transcript, turn: number): void {
  const index = endOf(items, turn);
  if (index >= 0) items.splice(index, 1);
}

function reviseTurn(
  { items, current }: Transcript,
  turn: number,
  revise: (summary: TurnSummary) => Partial<TurnSummary>,
): void {
  if (turn === current.turn) Object.assign(current, revise(current));
  const index = endOf(items, turn);
  const end = items[index];
  if (end?.kind === 'end' && end.turn === turn) items[index] = { ...end, ...revise(end) };
}

function addBlock(items: Item[], block: Block, reply: readonly Block[]): void {
  const last = items.at(-1);
  if (block.type === 'text' && block.text.trim()) {
    const cited = (block.citations ?? []).flatMap((citation) =>
      citation.type === 'web_search_result_location'
        ? [{ url: citation.url, title: citation.title ?? citation.url }]
        : [],
    );
    // Citations split one paragraph into several blocks.
    const continues = last?.kind === 'text' && reply[reply.indexOf(block) - 1]?.type === 'text';
    const before = continues ? last : { text: '', sources: [] };
    const sources = [...new Map([...before.sources, ...cited].map((source) => [source.url, source])).values()];
    items[continues ? items.length - 1 : items.length] = { kind: 'text', text: before.text + block.text, sources };
  } else if (block.type === 'thinking' && block.thinking.trim()) {
    items.push({ kind: 'thinking', text: block.thinking });
  } else if (block.type === 'server_tool_use') {
    items.push({ kind: 'tool', id: block.id, line: webLine(block), status: 'running', output: '', images: [] });
  } else if (isWebResult(block)) {
    const index = items.findLastIndex((item) => item.kind === 'tool' && item.id === block.tool_use_id);
    const call = items[index];
    if (call?.kind !== 'tool') return;
    const { remark, ...outcome } = webOutcome(block);
    items[index] = { ...call, ...outcome, line: remark ? { ...call.line, remark } : call.line };
  }
}

function finishTool(items: Item[], { id, line, isError, content, plan, question }: EntryOf<'result'>): void {
  // A call that failed before it started has no line yet. Only the latest run of lines can hold one.
  const index = items.findLastIndex((item) => (item.kind === 'tool' ? item.id === id : !AMONG_CALLS.has(item.kind)));
  const at = items[index]?.kind === 'tool' ? index : items.length;
  if (question) return void (items[at] = { kind: 'question', ...question });
  if (plan) return showPlan(items, at, plan);
  const failed = line.remark === SKIPPED.declined || line.remark === SKIPPED.interrupted ? 'skipped' : 'error';
  const output = excerpt(textOf(content));
  items[at] = { kind: 'tool', id, line, status: isError ? failed : 'done', output, images: imagesIn(content) };
}

function showPlan(items: Item[], at: number, steps: PlanStep[]): void {
  const index = items.findLastIndex((item) => item.kind === 'plan');
  const earlier = items[index];
  if (earlier?.kind === 'plan') items[index] = { ...earlier, isLatest: false };
  items[at] = { kind: 'plan', steps, isLatest: true };
}

/** Both ends, since a command says how it went last. */
function excerpt(text: string): string {
  if (text.length <= 2 * EXCERPT_END_LENGTH) return text;
  return `${text.slice(0, EXCERPT_END_LENGTH)}\n[…]\n${text.slice(-EXCERPT_END_LENGTH)}`.toWellFormed();
}

function imagesIn(content: readonly Block[]): string[] {
  return content.flatMap((block) =>
    block.type === 'image' && block.source.type === 'base64'
      ? [`data:${block.source.media_type};base64,${block.source.data}`]
      : [],
  );
}
