import type Anthropic from '@anthropic-ai/sdk';
import { TOKENS_PER_SEARCH } from '../base/cost';
import type { Block, ToolDefinition } from './model';

// The two tools that Anthropic runs.

export const isWebTool = (name: string): boolean => name === 'web_search' || name === 'web_fetch';

export type WebResult = Extract<Block, { type: 'web_search_tool_result' | 'web_fetch_tool_result' }>;

export const isWebResult = (block: Block): block is WebResult =>
  block.type === 'web_search_tool_result' || block.type === 'web_fetch_tool_result';

/** The tools whose results may supply an address, since a person wrote them. Their errors can repeat the model's words. */
export const ADDRESS_TOOLS = ['ask_user', 'get_issue'];

interface WebUse {
  searches: number;
  fetches: number;
  /** Those of `ADDRESS_TOOLS` that count here. */
  sources: string[];
}

type Source = Anthropic.WebFetchURLSourceNone | Anthropic.WebFetchURLSourceOnly;

const only = (names: string[]): Source =>
  names.length > 0
    ? { type: 'only', tools: names.map((name) => ({ type: 'tool_reference', name })) }
    : { type: 'none' };

/** These versions go to the web directly. The later ones default to running code on Anthropic's servers. */
export function webTools({ searches, fetches, sources }: WebUse): ToolDefinition[] {
  const search: ToolDefinition = { type: 'web_search_20250305', name: 'web_search', max_uses: searches };
  const fetch: ToolDefinition = {
    type: 'web_fetch_20250910',
    name: 'web_fetch',
    max_uses: fetches,
    max_content_tokens: TOKENS_PER_SEARCH,
    // Otherwise the model could print an address that holds private data, and then fetch it.
    url_sources: {
      client_tool_results: only(sources),
      server_tool_results: only(searches > 0 ? ['web_search'] : []),
    },
  };
  return [...(fetches > 0 ? [fetch] : []), ...(searches > 0 ? [search] : [])];
}

/** The tools less those that the API has refused, which `web_fetch` may then no longer name. */
export function toolsWithout(tools: ToolDefinition[], refused: string[]): ToolDefinition[] {
  if (refused.length === 0) return tools;
  return tools.flatMap((tool) => {
    if ('name' in tool && refused.includes(tool.name)) return [];
    if (tool.type !== 'web_fetch_20250910') return tool;
    const sources = Object.entries(tool.url_sources ?? {}).map(([key, source]: [string, Source]): [string, Source] => {
      if (source.type !== 'only') return [key, source];
      return [key, only(source.tools.map(({ name }) => name).filter((name) => !refused.includes(name)))];
    });
    return { ...tool, url_sources: Object.fromEntries(sources) };
  });
}
