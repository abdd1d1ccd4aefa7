import type Anthropic from '@anthropic-ai/sdk';
import type { Usage } from '../../base/cost';
import type { Block, Delta } from '../model';

const CHARACTERS_PER_TOKEN = 3;
/** Only a summary of the thinking arrives, so its length is judged by the time that it took, at a brisk pace. */
const THINKING_TOKENS_PER_MS = 0.15;

/** What has arrived of a reply. */
interface StreamProgress {
  add(event: Anthropic.MessageStreamEvent, snapshot: Anthropic.Message): Delta | undefined;
  content(): Block[];
  /** Output and searches are counted only at a stream's end, so a broken one's are estimated. Undefined before it began. */
  usage(maxTokens: number): Usage | undefined;
}

export function followStream(): StreamProgress {
  let received: Anthropic.Message | undefined;
  let characters = 0;
  let thinkingMs = 0;
  let lastEventAt = Date.now();
  let isThinking = false;

  return {
    add(event, snapshot) {
      received = snapshot;
      if (isThinking) thinkingMs += Date.now() - lastEventAt;
      lastEventAt = Date.now();
      if (event.type === 'content_block_start') isThinking = event.content_block.type === 'thinking';
      const delta = deltaOf(event);
      characters += delta?.type === 'input' ? delta.characters : delta && 'text' in delta ? delta.text.length : 0;
      return delta;
    },
    content: () => received?.content ?? [],
    usage(maxTokens) {
      if (!received) return undefined;
      const counted = usageOf(received.usage);
      const results = received.content.filter(
        (it) => it.type === 'web_search_tool_result' && Array.isArray(it.content),
      );
      const searches = Math.max(counted.searches, results.length);
      const thought = (thinkingMs + (isThinking ? Date.now() - lastEventAt : 0)) * THINKING_TOKENS_PER_MS;
      const rounds = searches + received.content.filter(({ type }) => type === 'web_fetch_tool_result').length + 1;
      const estimate = Math.min(Math.ceil(characters / CHARACTERS_PER_TOKEN + thought), maxTokens * rounds);
      return { ...counted, searches, output: Math.max(counted.output, estimate) };
    },
  };
}

function deltaOf(event: Anthropic.MessageStreamEvent): Delta | undefined {
  if (event.type === 'content_block_start' && 'name' in event.content_block) {
    return { type: 'call', name: event.content_block.name };
  }
  if (event.type !== 'content_block_delta') return undefined;
  if (event.delta.type === 'text_delta') return { type: 'text', text: event.delta.text };
  if (event.delta.type === 'input_json_delta') return { type: 'input', characters: event.delta.partial_json.length };
  return event.delta.type === 'thinking_delta' ? { type: 'thinking', text: event.delta.thinking } : undefined;
}

export function usageOf(usage: Anthropic.Usage): Usage {
  const longCacheWrite = usage.cache_creation?.ephemeral_1h_input_tokens;
  const fetches = usage.server_tool_use?.web_fetch_requests;
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
    searches: usage.server_tool_use?.web_search_requests ?? 0,
    ...(longCacheWrite && { longCacheWrite }),
    ...(fetches && { fetches }),
  };
}
