import type { ContentBlock, Message, Usage } from '@anthropic-ai/sdk/resources/messages';
import { newId, rejectIf } from './errors';
import type { Model } from './models';
import {
  type FetchOutcome,
  type Interruption,
  type MessageReply,
  type Part,
  type SearchOutcome,
  text,
  thinking,
} from './replies';
import { fetchToolOf, isServerResult, type Prompt, type PromptBlock, searchToolOf } from './request';
import { refusalToFetch } from './rules/fetching';
import { type Prefix, sealCitation, sealPage } from './signatures';
import { countTokens } from './usage';

/** What the stream is to do next: send a block, with `json` in place of a call's input if given, or be interrupted. */
export type Step = { type: 'block'; block: ContentBlock; json?: string } | Interruption;

interface Context {
  prompt: Prompt;
  model: Model;
  prefix: Prefix;
  inputUsage: Partial<Usage>;
  /** The ids of the searches that the last response left open. */
  owed: string[];
  pendingResults: Map<string, ContentBlock>;
}

const caller = { type: 'direct' } as const;

function searchResult(id: string, outcome: SearchOutcome) {
  const content =
    typeof outcome === 'string'
      ? { type: 'web_search_tool_result_error', error_code: outcome }
      : outcome.map(({ url, title }) => ({
          type: 'web_search_result',
          url,
          title,
          page_age: null,
          encrypted_content: sealPage({ url, title }),
        }));
  return { type: 'web_search_tool_result', tool_use_id: id, caller, content } as ContentBlock;
}

function fetchResult(id: string, url: string, outcome: FetchOutcome, maxTokens: number) {
  const source =
    typeof outcome === 'string'
      ? { type: 'text', media_type: 'text/plain', data: outcome.slice(0, maxTokens * 4) }
      : 'pdf' in outcome && { type: 'base64', media_type: 'application/pdf', data: outcome.pdf };
  const document = { type: 'document', source, title: null, citations: null };
  const content = source
    ? { type: 'web_fetch_result', url, retrieved_at: '2026-12-31T00:00:00Z', content: document }
    : { type: 'web_fetch_tool_result_error', error_code: (outcome as { error: string }).error };
  return { type: 'web_fetch_tool_result', tool_use_id: id, caller, content } as ContentBlock;
}

function partsOf(reply: MessageReply, { prompt, model }: Context) {
  const parts = reply.content.map((part) => (typeof part === 'string' ? text(part) : part));
  const thinks = prompt.thinking ? prompt.thinking.type !== 'disabled' : model.thinksByDefault;
  if (!thinks) return parts.filter(({ type }) => type !== 'thinking');
  return reply.thinking === false || !parts[0] || parts[0].type === 'thinking' ? parts : [thinking(''), ...parts];
}

/** The same list if it fits. Otherwise the part that passes the limit is cut, and only interruptions follow it. */
function withinLimit(parts: Part[], maxTokens: number): Part[] {
  let room = maxTokens * 4;
  const jsonOf = (part: Part) => (part.type === 'tool' ? JSON.stringify(part.input) : 'text' in part ? part.text : '');
  const at = parts.findIndex((part) => (room -= jsonOf(part).length) < 0);
  const part = parts[at];
  if (!part) return parts;
  const kept = jsonOf(part).slice(0, room).toWellFormed();
  const cut = part.type === 'tool' ? { ...part, input: {}, json: kept, cut: true } : { ...part, text: kept };
  const isBlock = ({ type }: Part) => ['text', 'thinking', 'tool', 'search', 'fetch'].includes(type);
  return [...parts.slice(0, at), cut, ...parts.slice(at).filter((it) => !isBlock(it))];
}

function usualStopReason(parts: Part[]) {
  if (parts.some((part) => part.type === 'tool' && part.cut)) return 'max_tokens';
  if (parts.some((part) => part.type === 'tool')) return 'tool_use';
  return parts.some((part) => 'pending' in part && part.pending) ? 'pause_turn' : 'end_turn';
}

function stepsOf(parts: Part[], { prompt, prefix, owed, pendingResults }: Context) {
  const steps: Step[] = [];
  const send = (block: ContentBlock, json?: string) => {
    steps.push({ type: 'block', block, json });
    prefix.add({ role: 'assistant', block: block as PromptBlock });
  };
  const searchTool = searchToolOf(prompt);
  let searchesLeft = searchTool?.max_uses ?? Infinity;
  const fetchTool = fetchToolOf(prompt);
  let fetchesLeft = fetchTool?.max_uses ?? Infinity;

  for (const id of owed) send(pendingResults.get(id) ?? searchResult(id, 'unavailable'));
  for (const part of parts) {
    if (part.type === 'text') {
      const citations = part.cites.map(({ url, title }) => ({
        type: 'web_search_result_location' as const,
        url,
        title,
        cited_text: title.slice(0, 150),
        encrypted_index: sealCitation(url),
      }));
      send({ type: 'text', text: part.text, citations: citations.length ? citations : null });
    } else if (part.type === 'thinking') {
      const shown = (prompt.thinking?.display ?? 'omitted') === 'omitted' ? '' : part.text;
      send({ type: 'thinking', thinking: shown, signature: prefix.sign(shown) });
    } else if (part.type === 'tool') {
      send({ type: 'tool_use', id: part.id ?? newId('toolu'), name: part.name, input: part.input, caller }, part.json);
    } else if (part.type === 'search') {
      rejectIf(!searchTool, 'The scripted reply searches the web, but the request does not declare web_search');
      const id = newId('srvtoolu');
      const outcome = searchesLeft-- > 0 ? part.outcome : 'max_uses_exceeded';
      send({ type: 'server_tool_use', id, name: 'web_search', input: { query: part.query }, caller });
      if (part.pending) pendingResults.set(id, searchResult(id, outcome));
      else send(searchResult(id, outcome));
    } else if (part.type === 'fetch') {
      rejectIf(!fetchTool, 'The scripted reply fetches a page, but the request does not declare web_fetch');
      const id = newId('srvtoolu');
      const soFar = steps.flatMap((step) => (step.type === 'block' ? [step.block as PromptBlock] : []));
      const error = fetchesLeft-- > 0 ? refusalToFetch(part.url, prompt, soFar) : 'max_uses_exceeded';
      const result = fetchResult(
        id,
        part.url,
        error ? { error } : part.outcome,
        fetchTool?.max_content_tokens ?? Infinity,
      );
      send({ type: 'server_tool_use', id, name: 'web_fetch', input: { url: part.url }, caller });
      if (part.pending) pendingResults.set(id, result);
      else send(result);
    } else steps.push(part);
  }
  return steps;
}

/** Turns a scripted reply into the message that the API would send, advancing `prefix` past it. */
export function compose(reply: MessageReply, context: Context) {
  const whole = partsOf(reply, context);
  const parts = withinLimit(whole, context.prompt.max_tokens);
  const steps = stepsOf(parts, context);
  const content = steps.flatMap((step) => (step.type === 'block' ? [step.block] : []));
  const results = content.filter(isServerResult);
  const fetches = results.filter((block) => block.type === 'web_fetch_tool_result').length;
  const searches = results.filter((block) => Array.isArray(block.content)).length;
  const stopReason = parts === whole ? (reply.stopReason ?? usualStopReason(parts)) : 'max_tokens';
  const refused = { type: 'refusal', category: reply.refusalCategory ?? null, explanation: null };

  const message = {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: context.model.id,
    content,
    container: null,
    diagnostics: null,
    stop_reason: stopReason,
    stop_sequence: null,
    stop_details: stopReason === 'refusal' ? refused : null,
    usage: {
      ...context.inputUsage,
      output_tokens: parts === whole ? countTokens(content.filter((block) => !results.includes(block))) : Infinity,
      output_tokens_details: null,
      server_tool_use: results.length ? { web_search_requests: searches, web_fetch_requests: fetches } : null,
      service_tier: 'standard',
      inference_geo: null,
      speed: null,
      ...(reply.usage?.cache_creation_input_tokens !== undefined && { cache_creation: null }),
      ...reply.usage,
    },
  } as Message;
  message.usage.output_tokens = Math.min(
    message.usage.output_tokens,
    context.prompt.max_tokens * (searches + fetches + 1),
  );
  return { message, steps };
}
