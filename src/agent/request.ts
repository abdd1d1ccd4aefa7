import { NO_SPEND, totalTokens } from '../base/cost';
import { Failure, type FailureInfo, isTransient } from '../base/failure';
import { sleep } from '../base/waiting';
import type { Agent } from './agent';
import { type CapReached, reserve } from './caps';
import { entriesSince } from './journal/journal';
import type { Block, Delta, ModelRequest, Refusal, Reply } from './model';
import { estimateTokens } from './tokens';
import { isWebTool } from './web';

const RETRY_DELAYS_MS = [1_000, 2_000, 4_000];
/** Being turned away costs nothing, and often lasts a minute. */
const BUSY_DELAYS_MS = [...RETRY_DELAYS_MS, 8_000, 15_000, 15_000, 15_000, 30_000, 30_000];
const LONGEST_WAIT_MS = 120_000;

type Purpose = 'requesting' | 'compacting';

/** `shortfall` is set if the reply was cut, and would have had more room but for a cap. */
export type CappedReply = Reply & { shortfall?: CapReached };

/** The API will not take the request as it is. */
export class RequestRefused extends Failure {
  constructor(
    failure: FailureInfo,
    readonly refusal: Refusal,
  ) {
    super(failure.kind, failure.message, failure);
  }
}

/** Sends until a whole reply arrives. Attempts that broke off are journalled, since they cost money. */
export async function sendWithRetries(
  agent: Agent,
  request: ModelRequest,
  purpose: Purpose,
  signal: AbortSignal,
): Promise<CappedReply> {
  const attempts = { busy: 0, other: 0 };
  for (;;) {
    const reply = await sendWithinCaps(agent, request, purpose, signal);
    if (reply.stopReason !== null) return reply;

    // What the user watched arrive stays on screen after Stop.
    const shown = signal.aborted && purpose === 'requesting' ? reply.content : [];
    if (totalTokens(reply.spend) > 0) recordDiscarded(agent, reply, shown);
    signal.throwIfAborted();
    if (reply.shortfall) throw reply.shortfall;

    const failure = reply.failure ?? { kind: 'unavailable', message: 'The reply broke off.', service: 'anthropic' };
    if (reply.refusal) throw new RequestRefused(failure, reply.refusal);
    const attempt = attempts[reply.isBusy ? 'busy' : 'other']++;
    const delay = retryDelay(failure, attempt, reply.isBusy ? BUSY_DELAYS_MS : RETRY_DELAYS_MS);
    if (delay === undefined) throw new Failure(failure.kind, failure.message, failure);
    agent.onProgress?.({ type: 'retrying', failure, at: Date.now() + delay });
    await sleep(delay, signal);
  }
}

/** The one place where a request is sent, so none goes out unless its worst case fits. */
export async function sendWithinCaps(
  agent: Agent,
  request: ModelRequest,
  purpose: Purpose,
  signal: AbortSignal,
): Promise<CappedReply> {
  const { model } = agent;
  agent.onProgress?.({ type: purpose });
  const wanted = {
    inputTokens: Math.max(estimateTokens(request), purpose === 'requesting' ? measuredTokens(agent) : 0),
    maxTokens: Math.min(request.maxTokens ?? Infinity, await model.maxOutput(signal)),
    searches: usesOf(request, 'web_search') + usesOf(request, 'web_fetch'),
    fetches: usesOf(request, 'web_fetch'),
    cachesLong: request.cachesLong && !request.isPlain,
  };
  const reservation = await reserve(agent.caps ?? [], model, wanted, signal);
  const { maxTokens, searches, shortfall } = reservation;

  // Offering fewer searches would change the tools, which loses the cache and the model's earlier thinking.
  const overCap = new AbortController();
  let started = 0;
  const onDelta = (delta: Delta): void => {
    const isSearch = delta.type === 'call' && isWebTool(delta.name);
    if (isSearch && searches < wanted.searches && ++started > searches) overCap.abort();
    else if (purpose === 'requesting') agent.onProgress?.(delta);
  };
  const stop = searches < wanted.searches ? AbortSignal.any([signal, overCap.signal]) : signal;
  let reply: Reply | undefined;
  try {
    reply = await model.send({ ...request, maxTokens }, onDelta, stop);
  } finally {
    reservation.settle(overCap.signal.aborted ? undefined : (reply?.spend ?? NO_SPEND));
  }
  const isCut =
    reply.stopReason === 'max_tokens'
      ? maxTokens < wanted.maxTokens
      : overCap.signal.aborted && reply.stopReason === null;
  return isCut ? { ...reply, shortfall } : reply;
}

function usesOf({ tools }: ModelRequest, name: string): number {
  return tools.reduce((sum, tool) => sum + ('max_uses' in tool && tool.name === name ? (tool.max_uses ?? 0) : 0), 0);
}

/** The size of the history as the server last counted it. It reads all of it again after each search or fetch, and bills each reading. */
export function measuredTokens({ journal }: Agent): number {
  const latest = entriesSince(journal.entries, 'summary').findLast((entry) => entry.type === 'reply' && entry.kept);
  return latest?.type === 'reply'
    ? totalTokens(latest.spend) / (latest.spend.searches + (latest.spend.fetches ?? 0) + 1)
    : 0;
}

function retryDelay(failure: FailureInfo, attempt: number, delays: number[]): number | undefined {
  const backoff = delays[attempt];
  if (backoff === undefined || !isTransient(failure)) return undefined;
  const asked = failure.retryAt === undefined ? backoff : Math.max(0, failure.retryAt - Date.now());
  // A service that keeps naming a short wait is not believed for long.
  const delay = attempt < RETRY_DELAYS_MS.length ? asked : Math.max(asked, backoff);
  return delay <= LONGEST_WAIT_MS ? delay : undefined;
}

export function recordDiscarded({ journal, model }: Agent, { stopReason, spend }: Reply, shown: Block[] = []): void {
  const content = shown.filter((block) => block.type === 'text');
  journal.append({ type: 'reply', model: model.id, content, stopReason, spend, kept: false });
}
