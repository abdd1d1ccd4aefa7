import Anthropic from '@anthropic-ai/sdk';
import { type AnthropicStandIn, startAnthropic } from '../../stand-ins/anthropic';

export const user = (content) => ({ role: 'user', content });
export const assistant = (content) => ({ role: 'assistant', content });
export const readFile = { name: 'read_file', input_schema: { type: 'object' } };
export const search = { type: 'web_search_20260318', name: 'web_search' };
export const page = { url: 'https://nodejs.org/api/http.html', title: 'HTTP' };

export function resultFor(message) {
  const call = message.content.find((block) => block.type === 'tool_use');
  return { type: 'tool_result', tool_use_id: call.id, content: 'ok' };
}

/** The stand-in and the real SDK, for the suite that calls this. */
export function useStandIn() {
  const context = {
    standIn: {} as AnthropicStandIn,
    client: (options = {}) =>
      new Anthropic({ apiKey: context.standIn.apiKey, baseURL: context.standIn.url, maxRetries: 0, ...options }),
    stream: (request = {}) =>
      context.client().messages.stream({
        model: 'claude-sonnet-5-6',
        max_tokens: 4096,
        messages: [user('Hello')],
        tools: [readFile, search],
        ...request,
      }),
    send: (request = {}) => context.stream(request).finalMessage(),
  };
  before(async () => (context.standIn = await startAnthropic()));
  beforeEach(() => context.standIn.reset());
  after(() => context.standIn.close());
  return context;
}
