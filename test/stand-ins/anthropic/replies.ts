import type { StopReason, Usage } from '@anthropic-ai/sdk/resources/messages';
import type { MessagesRequest } from './request';

export interface Page {
  url: string;
  title: string;
}

/** A list of pages, or one of the API's error codes, such as `unavailable`. */
export type SearchOutcome = Page[] | string;

/** A page's text, a PDF in base64, or one of the API's error codes. */
export type FetchOutcome = string | { pdf: string } | { error: string };

export type Block =
  | { type: 'text'; text: string; cites: Page[] }
  | { type: 'thinking'; text: string }
  | { type: 'tool'; name: string; input: unknown; id?: string; json?: string; cut?: boolean }
  | { type: 'search'; query: string; outcome: SearchOutcome; pending: boolean }
  | { type: 'fetch'; url: string; outcome: FetchOutcome; pending: boolean };

/** Takes effect where it stands in the content, just before the block in front of it is closed. */
export type Interruption =
  | { type: 'stream-error'; errorType: string; message: string }
  | { type: 'cut-socket' }
  | { type: 'close-early' }
  | { type: 'only-pings' }
  | Gate;

export interface Gate {
  type: 'gate';
  /** Resolves when the stream is being held. */
  reached: Promise<void>;
  /** Resolves when the client hangs up on the held stream. */
  aborted: Promise<void>;
  release(): void;
  hold(hangUp: Promise<unknown>): Promise<void>;
}

export type Part = Block | Interruption;

export interface MessageReply {
  content: (Part | string)[];
  stopReason?: StopReason | (string & {});
  refusalCategory?: string | null;
  /** Replaces the computed figures that it names. */
  usage?: Partial<Usage>;
  /** False leaves out the thinking block that a reply otherwise starts with. */
  thinking?: boolean;
}

export interface ErrorReply {
  status: number;
  type?: string;
  errorCode?: string;
  message?: string;
  headers?: Record<string, string>;
}

export type Reply = MessageReply | ErrorReply | MessageReply['content'] | Part | string;
export type Responder = (request: MessagesRequest) => Reply | Promise<Reply>;

/** `cites` adds a web-search citation for each page. */
export const text = (text: string, cites: Page[] = []): Block => ({ type: 'text', text, cites });

/** As with the real models, the text is sent only when the request's `thinking.display` asks for it. */
export const thinking = (text: string): Block => ({ type: 'thinking', text });

/** `json` is streamed in place of the input, to send a malformed call. */
export function toolUse(name: string, input: unknown = {}, options: { id?: string; json?: string } = {}): Block {
  return { type: 'tool', name, input, ...options };
}

/** A call that runs out of tokens halfway through its last argument. The reply stops with `max_tokens`. */
export function cutToolUse(name: string, input: Record<string, unknown>): Block {
  const entries = Object.entries(input);
  const unsent = Math.ceil(JSON.stringify(entries.at(-1)?.[1] ?? '').length / 2) + 1;
  const json = JSON.stringify(input).slice(0, -unsent);
  return { type: 'tool', name, input: Object.fromEntries(entries.slice(0, -1)), json, cut: true };
}

export function webSearch(query: string, outcome: SearchOutcome): Block {
  return { type: 'search', query, outcome, pending: false };
}

/** A search whose result opens the next response. With no tool call beside it, the reply stops with `pause_turn`. */
export function pendingSearch(query: string, outcome: SearchOutcome): Block {
  return { type: 'search', query, outcome, pending: true };
}

/** Gives the API's error in place of the page if the request does not let that address be fetched. */
export function webFetch(url: string, outcome: FetchOutcome, { pending = false } = {}): Block {
  return { type: 'fetch', url, outcome, pending };
}

export function pauseTurn(...content: MessageReply['content']): MessageReply {
  return { content, stopReason: 'pause_turn' };
}

export function refusal(category: string | null = null, ...content: MessageReply['content']): MessageReply {
  return { content, stopReason: 'refusal', refusalCategory: category };
}

export function httpError(status: number, options: Omit<ErrorReply, 'status'> = {}): ErrorReply {
  return { status, ...options };
}

export function streamError(errorType = 'overloaded_error', message = 'Overloaded'): Interruption {
  return { type: 'stream-error', errorType, message };
}

export const cutSocket = (): Interruption => ({ type: 'cut-socket' });

/** Ends the response cleanly, but without `message_stop`. */
export const closeEarly = (): Interruption => ({ type: 'close-early' });

/** Sends pings, and nothing else, until the client hangs up. */
export const onlyPings = (): Interruption => ({ type: 'only-pings' });

/** Holds the stream until the test releases it or the client hangs up. */
export function gate(): Gate {
  const [reached, released, aborted] = [latch(), latch(), latch()];
  return {
    type: 'gate',
    reached: reached.opened,
    aborted: aborted.opened,
    release: released.open,
    async hold(hangUp) {
      reached.open();
      if (await Promise.race([released.opened, hangUp.then(() => true)])) aborted.open();
    },
  };
}

function latch() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** Spells out the shorthands: a string, one part, or a list of parts. */
export function expand(reply: Reply): MessageReply | ErrorReply {
  if (Array.isArray(reply)) return { content: reply };
  return typeof reply !== 'string' && ('content' in reply || 'status' in reply) ? reply : { content: [reply] };
}
