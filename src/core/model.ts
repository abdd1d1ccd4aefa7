import type Anthropic from '@anthropic-ai/sdk';
import type { Spend } from './cost';
import type { FailureInfo } from './failure';

export type Block = Anthropic.ContentBlockParam;
export type InputBlock = Anthropic.TextBlockParam | Anthropic.ImageBlockParam;
export type ToolDefinition = Anthropic.ToolUnion;

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

export interface ModelRequest {
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
}

export type Delta =
  { type: 'text'; text: string } | { type: 'thinking'; text: string } | { type: 'call'; name: string };

/** What arrived of one response. A stream that broke or was stopped has no stop reason, and still costs money. */
export interface Reply {
  content: Block[];
  stopReason: string | null;
  spend: Spend;
  failure?: FailureInfo;
  refusalExplanation?: string;
}

export interface Model {
  readonly id: string;
  contextWindow(signal: AbortSignal): Promise<number>;
  /** Sends once. A fault comes back in the reply, so that the caller can count its cost and decide on a retry. */
  send(request: ModelRequest, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Reply>;
}

export function textBlock(text: string): Anthropic.TextBlockParam {
  return { type: 'text', text };
}

export function textOf(blocks: readonly Block[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
}
