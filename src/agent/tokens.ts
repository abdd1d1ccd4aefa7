import { TOKENS_PER_SEARCH } from '../base/cost';
import { remembered } from '../base/remembered';
import { byteLength } from '../base/text';
import type { Block, ModelRequest } from './model';

// Both err on the high side. An image is at most 2,000 px a side.
const BYTES_PER_TOKEN = 3;
const TOKENS_PER_IMAGE = 5_400;
// A page is sent as its text and as a picture.
const TOKENS_PER_PAGE = 3_000 + TOKENS_PER_IMAGE;
const TOKENS_PER_WRAPPER = 30;

/** The history is counted before every request, and its blocks never change. */
const tokensOf = remembered((part: object) => Math.ceil(byteLength(JSON.stringify(part)) / BYTES_PER_TOKEN));

function tokensOfBlock(block: { type: string }): number {
  // The bytes of a fetched PDF say little. The server's own count of the history covers the rest of it.
  if (block.type === 'web_fetch_tool_result') return Math.min(tokensOf(block), 2 * TOKENS_PER_SEARCH);
  if (block.type === 'image') return TOKENS_PER_IMAGE;
  const pages = block.type === 'document' && 'context' in block && parseInt(String(block.context));
  if (pages) return pages * TOKENS_PER_PAGE;
  const parts = block.type === 'tool_result' && 'content' in block && block.content;
  return Array.isArray(parts) ? sum(parts as Block[], tokensOfBlock) + TOKENS_PER_WRAPPER : tokensOf(block);
}

const sum = <T>(items: readonly T[], count: (item: T) => number): number =>
  items.reduce((total, it) => total + count(it), 0);

/** How many tokens a request has, without asking the server. */
export function estimateTokens({ system, tools, messages }: ModelRequest): number {
  const ofSystem = Math.ceil(byteLength(system) / BYTES_PER_TOKEN);
  return ofSystem + sum(tools, tokensOf) + sum(messages, ({ content }) => sum(content, tokensOfBlock));
}
