import type { Limits } from '../../agent/agent';
import type { Ending, Entry } from '../../agent/journal/entries';
import type { Item, Transcript } from '../../agent/journal/transcript';
import { advanceLive, WORKING } from '../../agent/live';
import { totalTokens } from '../../base/cost';
import { plural, shorten } from '../../base/text';
import type { ChatListener } from '../../chat/chat';
import type { Host } from '../host';
import { costText, lineCounts, planText, retryText } from '../terminal/format';
import { indent, plain, plainLine } from '../terminal/text';
import { createMarkdownStream } from './markdown';

type ItemOf<Kind extends Item['kind']> = Extract<Item, { kind: Kind }>;

const ERROR_LINES = 6;

interface Printer extends ChatListener {
  /** Leaves out what the chat held when it was opened. */
  skipEarlier(): void;
}

/**
 * On a terminal the model's words appear as they come. In a pipe, stdout gets only its answer, and only once that is
 * whole, so that a retry repeats nothing. What it says between its tool calls is progress.
 */
export function createPrinter(host: Host, limits: Limits, transcript: () => Transcript): Printer {
  const { screen } = host;
  const { err } = screen;
  const stream = process.stdout.isTTY ? createMarkdownStream(screen) : undefined;
  const printed = new WeakSet<Item>();
  let firstOpen = 0;
  let live = WORKING;
  let subject: string | undefined;

  function printText({ text, sources }: ItemOf<'text'>, cause: Entry): void {
    const isAnswer =
      cause.type === 'reply' && cause.kept && !['tool_use', 'pause_turn'].includes(cause.stopReason ?? '');
    const cited = sources.map(({ url, title }) => plainLine(`Source: ${title} <${url}>`));
    const lines = stream ? cited.map((line) => screen.out('dim', line)) : [plain(text).trimEnd(), ...cited];
    if (!lines.some(Boolean)) return;
    if (stream ?? isAnswer) screen.result(lines.join('\n'));
    else screen.say(lines.join('\n'));
  }

  function printTool({ line, status, output }: ItemOf<'tool'>): void {
    const parts = [
      status === 'error' ? err('red', '✗') : status === 'skipped' ? err('dim', '-') : err('green', '✓'),
      plainLine(line.verb),
      err('cyan', shorten(plainLine(line.subject ?? ''), 300)),
      lineCounts(line, err),
      err('dim', line.remark ? `(${plainLine(line.remark)})` : ''),
    ];
    screen.say(parts.filter(Boolean).join(' '));
    if (status !== 'error') return;
    const cause = plain(output).trim().split('\n').slice(0, ERROR_LINES);
    screen.note(indent(cause.map((row) => shorten(row, 300)).join('\n'), '  '));
  }

  function printEnd(end: ItemOf<'end'>): void {
    screen.status();
    const pause = describePause(end, limits);
    if (end.failure) screen.problem(host.explainFailure(end.failure));
    else if (pause) screen.warn(pause);
    if (totalTokens(end.spend) > 0) screen.note(costText(end.spend));
  }

  function printNew(cause: Entry): void {
    const { items } = transcript();
    const unseen = items.slice(firstOpen).filter((item) => !isRunning(item) && !printed.has(item));
    for (const item of unseen) {
      printed.add(item);
      if (item.kind === 'text') printText(item, cause);
      if (item.kind === 'tool') printTool(item);
      if (item.kind === 'plan') screen.say(planText(item.steps, err));
      if (item.kind === 'notice') screen.note(plainLine(item.text));
      if (item.kind === 'end') printEnd(item);
    }
    while (firstOpen < items.length && (cause.type === 'end' || !isRunning(items[firstOpen]))) firstOpen++;
  }

  const skipEarlier = (): void => void (firstOpen = transcript().items.length);

  return {
    skipEarlier,
    onEntry(entry) {
      if (entry.type === 'reply' || entry.type === 'end') stream?.end();
      if (entry.type === 'started') {
        // Going on takes the earlier ending out of the transcript.
        skipEarlier();
        screen.status(WORKING.activity);
      }
      if (entry.type === 'call' || entry.type === 'result') {
        subject = entry.type === 'call' ? entry.line.subject : undefined;
        screen.status((live = WORKING).activity);
      }
      printNew(entry);
    },
    onProgress(progress) {
      if (progress.type === 'text') stream?.write(progress.text);
      else stream?.end();
      if (progress.type === 'retrying') screen.warn(retryText(progress));
      live = advanceLive(live, progress);
      const activity = subject ? `${live.activity}: ${subject}` : live.activity;
      screen.status(activity, live.output || (live.activity === 'Thinking' ? live.thinking.slice(-600) : ''));
    },
  };
}

const isRunning = (item: Item | undefined): boolean => item?.kind === 'tool' && item.status === 'running';

function describePause({ reason, detail }: Ending, limits: Limits): string | undefined {
  const goOn = 'To go on, type continue in a conversation, or run throughline chat --continue.';
  switch (reason) {
    case 'step_limit':
      return `Paused at the limit of ${plural(limits.steps, 'step')} (--max-steps). ${goOn}`;
    case 'money_limit':
      return `Paused at the spending limit of $${limits.usd} (--budget). ${goOn}`;
    case 'token_limit':
      return `Paused at the limit of ${plural(limits.tokens, 'token')}, since this model’s price is unknown. ${goOn}`;
    case 'search_limit':
      return `Paused, since the web search kept going. ${goOn}`;
    case 'repeating':
      return `Paused, since the agent kept making a call that fails. ${goOn}`;
    case 'truncated':
      return `The reply reached the model’s output limit. ${goOn}`;
    case 'empty':
      return 'The model ended without saying anything.';
    case 'refused':
      return ['The model declined this request.', detail].filter(Boolean).join(' ');
    case 'stopped':
    case 'interrupted':
      return 'Stopped.';
    case 'answered':
    case 'finished':
    case 'question':
    case 'failed':
      return undefined;
  }
}
