import type Anthropic from '@anthropic-ai/sdk';
import { limitBlocks } from '../agent/limitations';
import type { Message, Model, ToolDefinition } from '../agent/model';
import type { FailureInfo } from '../base/failure';
import { plural } from '../base/text';
import { type Domains, searchScope } from './domains';
import type { Page } from './links';

interface Searches {
  pages: Page[];
  /** Searches that answered, with pages or without. Only these are paid for. */
  answered: number;
  /** The API's code for each search that failed. */
  errors: string[];
  pending: number;
}

export function searchesIn(messages: readonly Message[]): Searches {
  const blocks = messages.flatMap(({ content }) => content);
  const outcomes = blocks.flatMap((block) => (block.type === 'web_search_tool_result' ? [block.content] : []));
  const lists = outcomes.filter((outcome) => Array.isArray(outcome));
  return {
    pages: lists.flat().map(({ url, title }) => ({ url, title })),
    answered: lists.length,
    errors: outcomes.flatMap((outcome) => (Array.isArray(outcome) ? [] : [outcome.error_code])),
    pending: blocks.filter(({ type }) => type === 'server_tool_use').length - outcomes.length,
  };
}

/** Plain search. The default runs it through code execution, which costs more and which some models lack. */
export function searchTool(maxSearches: number, domains: Domains): Anthropic.WebSearchTool20260318 {
  const scope = searchScope(domains);
  return {
    type: 'web_search_20260318',
    name: 'web_search',
    allowed_callers: ['direct'],
    max_uses: maxSearches,
    ...scope,
  };
}

/**
 * The API counts `max_uses` afresh for each request, and the cap is for the whole issue. So each request offers only
 * the searches that are left. Changing the tools breaks the signatures of earlier thinking, which is then left out.
 */
export function withSearchCap(model: Model, cap: number): Model {
  let offered = cap;
  let changedAt = 0;

  return {
    ...model,
    async send({ tools, messages, ...rest }, onDelta, signal) {
      const { answered, pending } = searchesIn(messages);
      const left = Math.max(0, cap - answered - pending);
      const isMidTurn = pending > 0 || messages.at(-1)?.role === 'assistant';
      if (!isMidTurn && left !== offered) [offered, changedAt] = [left, messages.length];

      // A paused turn must go on with the same tools, so a search too many can only be cut off as it starts.
      const overCap = new AbortController();
      let started = 0;
      const reply = await model.send(
        {
          ...rest,
          tools: tools.flatMap((tool) => withMaxUses(tool, offered)),
          messages: messages.map((it, index) =>
            index < changedAt ? { ...it, content: limitBlocks(it.content, {}) } : it,
          ),
        },
        (delta) => {
          const isSearch = delta.type === 'call' && delta.name === 'web_search';
          if (isSearch && offered > left && ++started > left) overCap.abort();
          else onDelta(delta);
        },
        AbortSignal.any([signal, overCap.signal]),
      );
      return overCap.signal.aborted && reply.stopReason === null ? { ...reply, failure: pastCap(cap) } : reply;
    },
  };
}

function withMaxUses(tool: ToolDefinition, searches: number): ToolDefinition[] {
  if (tool.type !== 'web_search_20260318') return [tool];
  return searches > 0 ? [{ ...tool, max_uses: searches }] : [];
}

function pastCap(cap: number): FailureInfo {
  const limit = plural(cap, 'search', 'searches');
  return {
    kind: 'refused',
    message: `The model tried to go past the limit of ${limit}. Try again, or raise throughline.resources.maxSearches.`,
  };
}

export function searchFailure(code: string): FailureInfo {
  const service = 'anthropic';
  if (code === 'too_many_requests') {
    return { kind: 'rate_limited', service, message: 'Web search is being used too fast. Try again in a minute.' };
  }
  if (code === 'unavailable') {
    return { kind: 'unavailable', service, message: 'Web search is unavailable just now. Try again in a moment.' };
  }
  return { kind: 'refused', service, message: `The web search failed (${code.replaceAll('_', ' ')}). Try again.` };
}
