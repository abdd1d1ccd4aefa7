import type Anthropic from '@anthropic-ai/sdk';
import type { Spend, Usage } from '../base/cost';
import type { FailureInfo } from '../base/failure';
import type { Effort } from '../base/limits';

export type Block = Anthropic.ContentBlockParam;
export type InputBlock = Anthropic.TextBlockParam | Anthropic.ImageBlockParam | Anthropic.DocumentBlockParam;
export type ToolDefinition = Anthropic.ToolUnion;

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

/** How an agent's requests are sent. Neither is part of the prefix. */
export interface Tuning {
  /** Left out for a model that lacks it. */
  effort?: Effort;
  /** Caches for an hour and not five minutes, for a conversation that waits on a person. Writing costs more. */
  cachesLong?: boolean;
}

export interface ModelRequest extends Tuning {
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
  /** The most tokens that the reply may have. The model's own limit holds too. */
  maxTokens?: number;
  /** Leaves out caching and the other options that a gateway may not know. */
  isPlain?: boolean;
}

export type Delta =
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  | { type: 'call'; name: string }
  // More of the latest call's arguments has arrived.
  | { type: 'input'; characters: number };

/** The part of a request that the API has refused it for, as far as it says. */
export type Refusal = { about: 'tool'; name: string } | { about: 'thinking' | 'images' | 'options' | 'unknown' };

/** What arrived of one response. A stream that broke or was stopped has no stop reason, and still costs money. */
export interface Reply {
  content: Block[];
  stopReason: string | null;
  spend: Spend;
  failure?: FailureInfo;
  /** Set if the failure is the request's own, so that another request might be taken. */
  refusal?: Refusal;
  /** The service turned the request away for now, at no cost. */
  isBusy?: boolean;
  refusalExplanation?: string;
}

export interface Model {
  readonly id: string;
  contextWindow(signal: AbortSignal): Promise<number>;
  /** The most tokens that it is ever asked for in one reply. */
  maxOutput(signal: AbortSignal): Promise<number>;
  efforts(signal: AbortSignal): Promise<Effort[]>;
  costOf(usage: Usage): Spend;
  /** Sends once. A fault comes back in the reply, so that the caller can count its cost and decide on a retry. */
  send(request: ModelRequest, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Reply>;
}

export function textBlock(text: string): Anthropic.TextBlockParam {
  return { type: 'text', text };
}

export function textOf(blocks: readonly Block[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
}
