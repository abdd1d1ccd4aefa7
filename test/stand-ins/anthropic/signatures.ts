import { createHash } from 'node:crypto';
import { rejectIf } from './errors';
import type { Page } from './replies';
import { blocksOf, type PlacedBlock, type Prompt } from './request';

/** A short hash that ignores the order of keys. */
export function digest(...values: unknown[]) {
  const sorted = (_key: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash('sha256').update(JSON.stringify(values, sorted)).digest('base64url').slice(0, 22);
}

/** What the model sees of a block or tool: not its cache marker or caller, nor a field that is spelled out as unset. */
export function essence(item: object): object {
  const kept = Object.entries(item).filter(
    ([key, value]) => key !== 'cache_control' && key !== 'caller' && value !== null && value !== false,
  );
  return Object.fromEntries(
    kept.map(([key, value]) => [key, key === 'content' && Array.isArray(value) ? value.map(essence) : value]),
  );
}

export const sealPage = ({ url, title }: Page) => digest('page', url, title);
export const sealCitation = (url: string) => digest('citation', url);

/**
 * Follows a conversation block by block. A signature has three parts: the thought itself, everything but thinking
 * before it, and the thought before it. Keeping the last apart is what lets a client drop all thinking up to some
 * point, but none from the middle.
 */
function followPrefix(prompt: Prompt) {
  let prefix = digest(prompt.system.map(essence), prompt.tools.map(essence));
  let lastThought = '';
  return {
    hash: () => prefix,
    hasThought: () => lastThought !== '',
    sign: (thought: string) => [digest(thought), prefix, lastThought].join('.'),
    add({ role, block }: Pick<PlacedBlock, 'role' | 'block'>) {
      if (block.type === 'thinking') lastThought = digest(block.thinking, prefix);
      else prefix = digest(prefix, role, essence(block));
    },
  };
}

/** Checks all that the server sealed, and returns the prefix at the conversation's end. */
export function checkSignatures(prompt: Prompt) {
  const prefix = followPrefix(prompt);
  const binding = prompt.thinking?.block_binding?.prefix_mismatch_behavior !== 'drop_block';
  for (const { role, block, path } of blocksOf(prompt)) {
    if (block.type === 'thinking') {
      const [thought, before, previous] = block.signature.split('.');
      const expected = prefix.sign(block.thinking).split('.');
      rejectIf(thought !== expected[0], `${path}: Invalid \`signature\` in \`thinking\` block`);
      rejectIf(
        binding && (before !== expected[1] || (prefix.hasThought() && previous !== expected[2])),
        `${path}: this thinking block is bound to a different conversation: system, tools or an earlier message changed`,
      );
    } else if (block.type === 'web_search_tool_result' && Array.isArray(block.content)) {
      const altered = block.content.some((page) => page.encrypted_content !== sealPage(page));
      rejectIf(altered, `${path}: Invalid \`encrypted_content\` in \`web_search_result\` block`);
    } else if (block.type === 'text' && role === 'assistant') {
      const citations = (block.citations ?? []) as { url: string; encrypted_index: string }[];
      const altered = citations.some(({ url, encrypted_index }) => encrypted_index !== sealCitation(url));
      rejectIf(altered, `${path}: Invalid \`encrypted_index\` in a citation`);
    }
    prefix.add({ role, block });
  }
  return prefix;
}

export type Prefix = ReturnType<typeof followPrefix>;
