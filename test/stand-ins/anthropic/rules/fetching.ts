import { rejectIf } from '../errors';
import { blocksOf, fetchToolOf, type PlacedBlock, type Prompt } from '../request';

const longestUrl = 250;

export function checkFetchTool(prompt: Prompt) {
  for (const source of Object.values(fetchToolOf(prompt)?.url_sources ?? {})) {
    for (const { name } of 'tools' in source ? source.tools : [])
      rejectIf(
        !prompt.tools.some((tool) => tool.name === name),
        `tools: url_sources names ${name}, which is not declared`,
      );
  }
}

/** The error code for an address that may not be fetched. `soFar` is what the reply already holds. */
export function refusalToFetch(url: string, prompt: Prompt, soFar: PlacedBlock['block'][]) {
  if (url.length > longestUrl) return 'url_too_long';
  const sources = fetchToolOf(prompt)?.url_sources ?? {};
  const lets = (filter: (typeof sources)['client_tool_results'], name?: string) => {
    if (!filter || !('tools' in filter)) return filter?.type !== 'none';
    return filter.tools.some((tool) => tool.name === name) === (filter.type === 'only');
  };
  const placed = [...blocksOf(prompt), ...soFar.map((block) => ({ role: 'assistant', block }))];
  const names = new Map(placed.flatMap(({ block }) => ('name' in block ? [[block.id, block.name]] : [])));
  const supplying = placed.filter(({ role, block }) => {
    if (!('tool_use_id' in block)) return role === 'user' && lets(sources.user_input);
    const filter = block.type === 'tool_result' ? sources.client_tool_results : sources.server_tool_results;
    return lets(filter, names.get(block.tool_use_id));
  });
  // How strictly the API matches is not documented, so this takes the loosest reading: anywhere, with any scheme or none.
  return JSON.stringify(supplying).includes(url.replace(/^https?:\/\//, '')) ? undefined : 'url_not_in_prior_context';
}
