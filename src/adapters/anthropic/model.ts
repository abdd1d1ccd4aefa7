import type Anthropic from '@anthropic-ai/sdk';
import { NO_SPEND, type Price, spendOf, type Usage } from '../../core/cost';
import type { Endpoint } from '../../core/endpoint';
import type { Delta, Message, Model, ModelRequest, Reply } from '../../core/model';
import type { Store } from '../../core/store';
import { untilAborted } from '../../core/waiting';
import { assumedFacts, lookUpModel, type ModelFacts } from './catalog';
import { type Client, createClient } from './client';
import { toFailure } from './failures';
import { savedFactsOr } from './saved-facts';

const MAX_OUTPUT_TOKENS = 64_000;
const CACHE = { type: 'ephemeral' } as const;
const CHARACTERS_PER_TOKEN = 3;

/** With a store, what the Models API says is kept for a day. */
export function createAnthropicModel(
  endpoint: Endpoint,
  id: string,
  prices: Record<string, Price> = {},
  store?: Store,
): Model {
  let connecting: Promise<Client> | undefined;
  let known: Promise<ModelFacts> | undefined;
  const connect = (): Promise<Client> => (connecting ??= createClient(endpoint));

  // A gateway may lack the Models API. Any real fault shows again on the request that follows.
  async function lookUp(): Promise<ModelFacts> {
    const ask = async (): Promise<ModelFacts> => lookUpModel(await connect(), id);
    try {
      return await (store ? savedFactsOr(ask, store, { url: endpoint.url, id }) : ask());
    } catch (error) {
      if ((await toFailure(error)).info.kind !== 'not_found') known = undefined;
      return assumedFacts(id);
    }
  }
  const facts = (signal: AbortSignal): Promise<ModelFacts> => untilAborted((known ??= lookUp()), signal);

  async function send(request: ModelRequest, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Reply> {
    let received: Anthropic.Message | undefined;
    let characters = 0;
    try {
      const stream = (await connect()).messages.stream(bodyOf(request, id, await facts(signal)), { signal });
      stream.on('streamEvent', (event, snapshot) => {
        received = snapshot;
        characters += lengthOf(event);
        const delta = deltaOf(event);
        if (delta) onDelta(delta);
      });
      const { content, stop_reason, stop_details, usage } = await stream.finalMessage();
      const refusalExplanation = stop_details?.explanation ?? undefined;
      return { content, stopReason: stop_reason, spend: spendOf(usageOf(usage), id, prices), refusalExplanation };
    } catch (error) {
      return {
        content: received?.content ?? [],
        stopReason: null,
        spend: received ? spendOf(usageSoFar(received, characters), id, prices) : NO_SPEND,
        failure: signal.aborted ? undefined : (await toFailure(error)).info,
      };
    }
  }

  return { id, send, contextWindow: async (signal) => (await facts(signal)).contextWindow };
}

function bodyOf(request: ModelRequest, model: string, facts: ModelFacts): Anthropic.MessageStreamParams {
  return {
    model,
    max_tokens: Math.min(facts.maxOutput, MAX_OUTPUT_TOKENS),
    system: [{ type: 'text', text: request.system, cache_control: CACHE }],
    tools: request.tools.length > 0 ? request.tools : undefined,
    messages: markPreviousRequest(request.messages),
    cache_control: CACHE,
    thinking: facts.adaptiveThinking ? { type: 'adaptive', display: 'summarized' } : undefined,
  };
}

/** The cache looks back only 20 blocks from a marker, which a reply with many calls would outrun. */
function markPreviousRequest(messages: Message[]): Message[] {
  const previous = messages.at(-3);
  const block = previous?.content.at(-1);
  if (previous?.role !== 'user' || (block?.type !== 'text' && block?.type !== 'tool_result')) return messages;
  return messages.with(-3, { role: 'user', content: previous.content.with(-1, { ...block, cache_control: CACHE }) });
}

function deltaOf(event: Anthropic.MessageStreamEvent): Delta | undefined {
  if (event.type === 'content_block_start' && 'name' in event.content_block) {
    return { type: 'call', name: event.content_block.name };
  }
  if (event.type !== 'content_block_delta') return undefined;
  if (event.delta.type === 'text_delta') return { type: 'text', text: event.delta.text };
  return event.delta.type === 'thinking_delta' ? { type: 'thinking', text: event.delta.thinking } : undefined;
}

function lengthOf(event: Anthropic.MessageStreamEvent): number {
  if (event.type === 'content_block_delta' && event.delta.type === 'input_json_delta')
    return event.delta.partial_json.length;
  const delta = deltaOf(event);
  return delta && 'text' in delta ? delta.text.length : 0;
}

function usageOf(usage: Anthropic.Usage): Usage {
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
    searches: usage.server_tool_use?.web_search_requests ?? 0,
  };
}

/** Output and searches are counted only at a stream's end, so a broken stream's are estimated from what arrived. */
function usageSoFar({ usage, content }: Anthropic.Message, characters: number): Usage {
  const counted = usageOf(usage);
  const searches = content.filter((block) => block.type === 'web_search_tool_result' && Array.isArray(block.content));
  return {
    ...counted,
    output: Math.max(counted.output, Math.ceil(characters / CHARACTERS_PER_TOKEN)),
    searches: Math.max(counted.searches, searches.length),
  };
}
