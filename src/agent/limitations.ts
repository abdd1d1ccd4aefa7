import type { Entry, Limitation } from './journal/entries';
import { type Block, type Message, textBlock } from './model';
import { isWebResult, isWebTool } from './web';

const NO_IMAGE = textBlock('[An image was here. It was left out, since the API refused it.]');

const NO_PDF = textBlock('[A PDF was here. It was left out, since the API refused it.]');
const standInFor = ({ type }: { type: string }): typeof NO_IMAGE => (type === 'image' ? NO_IMAGE : NO_PDF);

/** What the API has refused in this conversation, and every later request therefore leaves out. */
export function limitationsIn(entries: readonly Entry[]): { withoutTools: string[]; isPlain: boolean } {
  const all = entries.flatMap((entry) => (entry.type === 'note' && entry.limitation ? entry.limitation : []));
  return { withoutTools: all.flatMap(({ tools = [] }) => tools), isPlain: all.some(({ options }) => options) };
}

export const isThinking = ({ type }: Block): boolean => type === 'thinking' || type === 'redacted_thinking';
export const isBlank = (block: Block | undefined): boolean => block?.type === 'text' && block.text.trim() === '';

const isPicture = ({ type }: { type: string }): boolean => type === 'image' || type === 'document';

/** A PDF counts, since its pages are sent as images. */
export function hasImage(block: Block): boolean {
  const parts = block.type === 'tool_result' && Array.isArray(block.content) ? block.content : [block];
  return parts.some(isPicture);
}

export function limitBlocks(blocks: readonly Block[], { tools = [], images }: Limitation): Block[] {
  const dropsSearch = tools.includes('web_search');
  return blocks.flatMap((block): Block[] => {
    if (isThinking(block) || isBlank(block)) return [];
    if (block.type === 'server_tool_use' && tools.includes(block.name)) return [];
    if (isWebResult(block) && tools.includes(block.type.replace('_tool_result', ''))) return [];
    if (dropsSearch && block.type === 'text') return [textBlock(block.text)];
    if (!images || !hasImage(block)) return [block];
    if (block.type !== 'tool_result' || !Array.isArray(block.content)) return [standInFor(block)];
    return [{ ...block, content: block.content.map((part) => (isPicture(part) ? standInFor(part) : part)) }];
  });
}

/** The history so far, without what was refused. */
export function limitMessages(messages: readonly Message[], limitation: Limitation): Message[] {
  const limited: Message[] = [];
  for (const { role, content } of messages) {
    const blocks = limitBlocks(content, limitation);
    const last = limited.at(-1);
    if (last?.role === role) last.content.push(...blocks);
    else if (blocks.length > 0) limited.push({ role, content: blocks });
  }
  // A turn that the server had paused can no longer go on by itself.
  const isCutOff = limited.at(-1)?.role === 'assistant' && limitation.tools?.some(isWebTool);
  return isCutOff ? [...limited, { role: 'user', content: [textBlock('<note>Continue.</note>')] }] : limited;
}
