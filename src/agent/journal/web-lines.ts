import { plural } from '../../base/text';
import type { Block } from '../model';
import type { WebResult } from '../web';
import type { ToolLine } from './entries';

// What a person sees of the tools that Anthropic runs.

const NOT_SUPPLIED = 'Only an address from you, the issue or a search can be read. Paste it to allow it.';

export function webLine({ name, input }: Extract<Block, { type: 'server_tool_use' }>): ToolLine {
  const [verb, field] = name === 'web_fetch' ? ['Fetched', 'url'] : ['Searched the web', 'query'];
  const subject: unknown = typeof input === 'object' && input !== null ? Reflect.get(input, field) : undefined;
  return { verb, subject: typeof subject === 'string' ? subject : undefined };
}

export function webOutcome({ type, content }: WebResult): {
  status: 'done' | 'error';
  output: string;
  remark?: string;
} {
  if (Array.isArray(content))
    return {
      status: 'done',
      remark: plural(content.length, 'result'),
      output: content.map(({ url }) => url).join('\n'),
    };
  if (content.type === 'web_fetch_result')
    return { status: 'done', output: [content.content.title, content.url].filter(Boolean).join('\n') };
  if (content.error_code === 'url_not_in_prior_context') return { status: 'error', output: NOT_SUPPLIED };
  const what = type === 'web_fetch_tool_result' ? 'fetch' : 'search';
  return { status: 'error', output: `The ${what} failed: ${content.error_code.replaceAll('_', ' ')}.` };
}
