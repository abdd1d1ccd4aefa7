import type Anthropic from '@anthropic-ai/sdk';
import type { Endpoint } from '../../base/connections/endpoint';
import { NO_SPEND, type Price, type Spend, spendOf, type Usage } from '../../base/cost';
import { Failure } from '../../base/failure';
import type { Store } from '../../base/storage/store';
import { untilAborted } from '../../base/waiting';
import type { Delta, Message, Model, ModelRequest, Reply } from '../model';
import { type Body, bytesOf } from './body';
import { assumedFacts, lookUpModel, type ModelFacts } from './catalog';
import { type Client, createClient } from './client';
import { toFailure } from './failures';
import { remedyFor } from './refusals';
import { savedFactsOr } from './saved-facts';
import { followStream, usageOf } from './stream';

const MAX_OUTPUT_TOKENS = 64_000;
const AS_JSON = { 'content-type': 'application/json' };
/** How long a stream may bring nothing but pings. */
const QUIET_MS = 300_000;

/** The model behind an endpoint. With a store, what the Models API says of it is kept for a day. */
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
      const found = await (store ? savedFactsOr(ask, store, { url: endpoint.url, id }) : ask());
      // A request follows, and its code can load while the caller waits for other programs.
      await connect();
      return found;
    } catch (error) {
      if ((await toFailure(error)).info.kind !== 'not_found') known = undefined;
      return assumedFacts(id);
    }
  }
  const facts = (signal: AbortSignal): Promise<ModelFacts> => untilAborted((known ??= lookUp()), signal);

  const costOf = (usage: Usage): Spend => spendOf(usage, id, prices);

  async function send(request: ModelRequest, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Reply> {
    const progress = followStream();
    let quiet: NodeJS.Timeout | undefined;
    try {
      const body = bodyOf(request, id, await facts(signal));
      const stream = (await connect()).messages.stream(body, { signal, body: bytesOf(body), headers: AS_JSON });
      // The SDK's own limit takes a ping for a sign of life.
      quiet = setTimeout(() => stream.abort(), QUIET_MS);
      stream.on('streamEvent', (event, snapshot) => {
        quiet?.refresh();
        const delta = progress.add(event, snapshot);
        if (delta) onDelta(delta);
      });
      // Where `fetch` may not redirect, it can miss an abort once the headers have come.
      const whole = untilAborted(stream.finalMessage(), stream.controller.signal);
      const { content, stop_reason, stop_details, usage } = await whole.catch((error: unknown) => {
        throw stream.controller.signal.aborted
          ? new Failure('unavailable', 'Anthropic stopped answering.', { service: 'anthropic' })
          : error;
      });
      const refusalExplanation = stop_details?.explanation ?? undefined;
      return { content, stopReason: stop_reason, spend: costOf(usageOf(usage)), refusalExplanation };
    } catch (error) {
      const usage = progress.usage(request.maxTokens ?? MAX_OUTPUT_TOKENS);
      return {
        content: progress.content(),
        stopReason: null,
        spend: usage ? costOf(usage) : NO_SPEND,
        ...(!signal.aborted && remedyFor(error, (await toFailure(error)).info, request)),
      };
    } finally {
      clearTimeout(quiet);
    }
  }

  return {
    id,
    send,
    costOf,
    efforts: async (signal) => (await facts(signal)).efforts,
    contextWindow: async (signal) => (await facts(signal)).contextWindow,
    maxOutput: async (signal) => Math.min((await facts(signal)).maxOutput, MAX_OUTPUT_TOKENS),
  };
}

function bodyOf(request: ModelRequest, model: string, facts: ModelFacts): Body {
  const { system, messages, effort, maxTokens = MAX_OUTPUT_TOKENS } = request;
  const common = { model, max_tokens: Math.min(facts.maxOutput, maxTokens) };
  const tools = request.tools.length > 0 ? request.tools : undefined;
  if (request.isPlain) {
    const plain = tools?.map((it) =>
      'eager_input_streaming' in it ? { ...it, eager_input_streaming: undefined } : it,
    );
    return { ...common, system, tools: plain, messages };
  }
  const cache: Anthropic.CacheControlEphemeral = { type: 'ephemeral', ...(request.cachesLong && { ttl: '1h' }) };
  return {
    ...common,
    system: [{ type: 'text', text: system, cache_control: cache }],
    tools,
    messages: markPreviousRequest(messages, cache),
    output_config: effort && facts.efforts.includes(effort) ? { effort } : undefined,
    cache_control: cache,
    thinking: facts.adaptiveThinking ? { type: 'adaptive', display: 'summarized' } : undefined,
  };
}

/** The cache looks back only 20 blocks from a marker, which a reply with many calls would outrun. */
function markPreviousRequest(messages: Message[], cache: Anthropic.CacheControlEphemeral): Message[] {
  const previous = messages.at(-3);
  const block = previous?.content.at(-1);
  if (previous?.role !== 'user' || (block?.type !== 'text' && block?.type !== 'tool_result')) return messages;
  return messages.with(-3, { role: 'user', content: previous.content.with(-1, { ...block, cache_control: cache }) });
}
