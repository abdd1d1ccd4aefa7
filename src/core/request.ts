import type { Agent } from './agent';
import { totalTokens } from './cost';
import { Failure, type FailureInfo } from './failure';
import type { Block, Delta, ModelRequest, Reply } from './model';
import { sleep } from './waiting';

const RETRY_DELAYS_MS = [1_000, 2_000, 4_000];
const LONGEST_WAIT_MS = 120_000;
const PASSING_FAULTS: FailureInfo['kind'][] = ['offline', 'rate_limited', 'unavailable'];

/** Sends until a whole reply arrives. Attempts that broke off are journalled, since they cost money. */
export async function sendWithRetries(
  agent: Agent,
  request: ModelRequest,
  purpose: 'requesting' | 'compacting',
  signal: AbortSignal,
): Promise<Reply> {
  const onDelta = (delta: Delta): void => {
    if (purpose === 'requesting') agent.onProgress?.(delta);
  };
  for (let attempt = 0; ; attempt++) {
    agent.onProgress?.({ type: purpose });
    const reply = await agent.model.send(request, onDelta, signal);
    if (reply.stopReason !== null) return reply;

    // What the user watched arrive stays on screen after Stop.
    const shown = signal.aborted && purpose === 'requesting' ? reply.content : [];
    if (totalTokens(reply.spend) > 0) recordDiscarded(agent, reply, shown);
    signal.throwIfAborted();

    const failure = reply.failure ?? { kind: 'unavailable', message: 'The reply broke off.', service: 'anthropic' };
    const delay = retryDelay(failure, attempt);
    if (delay === undefined) throw new Failure(failure.kind, failure.message, failure);
    agent.onProgress?.({ type: 'retrying', failure, at: Date.now() + delay });
    await sleep(delay, signal);
  }
}

function retryDelay(failure: FailureInfo, attempt: number): number | undefined {
  const backoff = RETRY_DELAYS_MS[attempt];
  if (backoff === undefined || !PASSING_FAULTS.includes(failure.kind)) return undefined;
  const delay = failure.retryAt === undefined ? backoff : Math.max(0, failure.retryAt - Date.now());
  return delay <= LONGEST_WAIT_MS ? delay : undefined;
}

export function recordDiscarded({ journal, model }: Agent, { stopReason, spend }: Reply, shown: Block[] = []): void {
  const content = shown.filter((block) => block.type === 'text');
  journal.append({ type: 'reply', model: model.id, content, stopReason, spend, kept: false });
}
