import type { ContentBlock, Usage } from '@anthropic-ai/sdk/resources/messages';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { sendJson, serve } from '../http';
import { type AccessOptions, apiKey, denyAccess } from './access';
import { compose } from './compose';
import { rejectIf, Rejection, sendError } from './errors';
import { describeModel, findModel, knownModels, listModels, model } from './models';
import { expand, type Reply, type Responder } from './replies';
import { fetchToolOf, isServerResult, type MessagesRequest, parseBody, searchToolOf, toPrompt } from './request';
import { checkFetchTool } from './rules/fetching';
import { checkImages } from './rules/images';
import { checkPdfs } from './rules/pdfs';
import { checkOptions } from './rules/options';
import { checkPairing } from './rules/pairing';
import { checkSchemas } from './rules/schemas';
import { checkSignatures } from './signatures';
import { streamMessage } from './stream';
import { measure } from './usage';

export * from './replies';
export type { MessagesRequest };

export interface AnthropicOptions extends AccessOptions {
  /** Replaces every model's context window, in tokens of about four characters. */
  contextWindow?: number;
  /** False refuses any request that declares web search, as for an organisation that has turned it off. */
  webSearch?: boolean;
  /** The same for web fetch. */
  webFetch?: boolean;
  /** More model ids to accept. They behave like the current models. */
  extraModels?: string[];
  /** The pause after each streamed event, for a person to watch. */
  paceMs?: number;
}

const apiVersions = ['2026-10-21', '2023-06-01'];

export async function startAnthropic(initialOptions: AnthropicOptions = {}) {
  let options = initialOptions;
  let responder: Responder | undefined;
  const script: (Reply | Responder)[] = [];
  const requests: MessagesRequest[] = [];
  const rejections: string[] = [];
  const billed: Usage[] = [];
  const cache = new Set<string>();
  const pauses = new Set<string>();
  const pendingResults = new Map<string, ContentBlock>();

  function models() {
    const extra = (options.extraModels ?? []).map((id) => model(id, id, null));
    return [...extra, ...knownModels].map((m) => ({ ...m, contextWindow: options.contextWindow ?? m.contextWindow }));
  }

  async function nextReply(request: MessagesRequest) {
    const next = script.shift() ?? responder;
    if (next === undefined) throw new Rejection(`The stand-in has no scripted reply for request ${requests.length}`);
    try {
      return expand(typeof next === 'function' ? await next(request) : next);
    } catch (error) {
      throw new Rejection(`The scripted reply threw ${String(error)}`);
    }
  }

  async function createMessage(request: IncomingMessage, response: ServerResponse) {
    const body = parseBody(await buffer(request)) as MessagesRequest;
    requests.push(body);
    const prompt = toPrompt(body);
    const model = findModel(models(), prompt.model);
    if (!model) throw new Rejection(`model: ${prompt.model} is not a known model`);

    checkOptions(prompt, model, String(request.headers['anthropic-beta'] ?? '').split(/\s*,\s*/));
    rejectIf(options.webSearch === false && searchToolOf(prompt), 'Web search is not enabled for this organization.');
    rejectIf(options.webFetch === false && fetchToolOf(prompt), 'Web fetch is not enabled for this organization.');
    checkFetchTool(prompt);
    checkSchemas(prompt);
    checkImages(prompt, model);
    checkPdfs(prompt, model);
    const prefix = checkSignatures(prompt);
    const owed = checkPairing(prompt, pauses.has(prefix.hash()));
    const charge = measure(prompt, model);

    const reply = await nextReply(body);
    if ('status' in reply) return sendError(response, reply);
    const inputUsage = charge(cache);
    const { message, steps } = compose(reply, { prompt, model, prefix, inputUsage, owed, pendingResults });
    billed.push(message.usage);
    if (message.stop_reason === 'pause_turn') pauses.add(prefix.hash());
    if (prompt.stream) {
      const sent = await streamMessage(response, message, steps, options.paceMs ?? 0);
      // The model goes on after a search only if the client is still there.
      const rounds = sent.slice(0, -1).filter(isServerResult).length + 1;
      message.usage.output_tokens = Math.min(message.usage.output_tokens, prompt.max_tokens * rounds);
      return;
    }
    rejectIf(steps.length > message.content.length, 'The scripted reply interrupts a stream, but none was asked for');
    sendJson(response, 200, message);
  }

  async function route(request: IncomingMessage, response: ServerResponse) {
    const { headers, method } = request;
    const denial = denyAccess(headers, options, request.url ?? '/');
    if (denial) return sendError(response, denial);
    rejectIf(!apiVersions.includes(String(headers['anthropic-version'])), 'anthropic-version: missing or unknown');

    const { pathname, searchParams } = new URL(request.url ?? '/', server.url);
    if (method === 'POST' && pathname === '/v1/messages') return createMessage(request, response);
    if (method === 'GET') {
      if (pathname === '/v1/models') return sendJson(response, 200, listModels(models(), searchParams));
      const model = findModel(models(), decodeURIComponent(pathname.replace('/v1/models/', '')));
      if (model) return sendJson(response, 200, describeModel(model));
    }
    sendError(response, { status: 404 });
  }

  const server = await serve(async (request, response) => {
    try {
      await route(request, response);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      rejections.push(error.message);
      sendError(response, { status: error.status, errorCode: error.errorCode, message: error.message });
    }
  });

  return {
    ...server,
    apiKey,
    /** The body of each /v1/messages request that carried the right key, as it was sent. */
    requests,
    /** Why each request was refused. Scripted errors are not listed. */
    rejections,
    /** What each reply used, also one that broke off. */
    billed,
    /** Queues replies, one for each request that passes the rules. */
    script(...replies: (Reply | Responder)[]) {
      script.push(...replies);
    },
    /** Answers whenever the script is empty. */
    respondWith(next: Responder) {
      responder = next;
    },
    configure(changes: AnthropicOptions) {
      options = { ...options, ...changes };
    },
    /** Back to the state at the start. Conversations stay valid, as they would on the real service. */
    reset() {
      script.length = requests.length = rejections.length = billed.length = 0;
      responder = undefined;
      options = initialOptions;
      cache.clear();
      server.goOnline();
    },
  };
}

export type AnthropicStandIn = Awaited<ReturnType<typeof startAnthropic>>;
