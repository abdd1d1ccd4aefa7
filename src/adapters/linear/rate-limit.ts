import { sleep } from '../../core/waiting';
import { linearFailure } from './failures';

const LONGEST_WAIT_MS = 90_000;
const UNSTATED_WAIT_MS = 10_000;
const EVERY_OPERATION = '*';

export interface RateLimit {
  /** Holds a request back while Linear wants none. Fails at once if that is too long to keep the caller waiting. */
  pass(operation: string, signal: AbortSignal): Promise<void>;
  /** Learns from a reply's headers. */
  note(operation: string, headers: Headers | undefined, wasLimited: boolean): void;
  failure(operation: string): Error;
  onWait(listener: (until: number | undefined) => void): () => void;
}

export function createRateLimit(): RateLimit {
  const closedUntil = new Map<string, number>();
  const waits = new Set<{ until: number }>();
  const listeners = new Set<(until: number | undefined) => void>();

  const opensAt = (operation: string): number =>
    Math.max(closedUntil.get(operation) ?? 0, closedUntil.get(EVERY_OPERATION) ?? 0);
  const failure = (operation: string): Error =>
    linearFailure('rate_limited', 'Linear’s rate limit was reached.', opensAt(operation));

  function announce(): void {
    const until = waits.size ? Math.max(...[...waits].map((wait) => wait.until)) : undefined;
    for (const listener of listeners) listener(until);
  }

  return {
    failure,
    async pass(operation, signal) {
      while (opensAt(operation) > Date.now()) {
        const wait = { until: opensAt(operation) };
        if (wait.until - Date.now() > LONGEST_WAIT_MS) throw failure(operation);
        waits.add(wait);
        announce();
        await sleep(wait.until - Date.now(), signal).finally(() => {
          waits.delete(wait);
          announce();
        });
      }
    },
    note(operation, headers, wasLimited) {
      const header = (name: string): number => parseFloat(headers?.get(name) ?? '');
      // A query is refused when it costs more points than are left, so that count may never reach zero.
      const pointsNeeded = (wasLimited && header('x-complexity')) || 1;
      const resetOf = (quota: string, needed = 1): number =>
        (header(`x-ratelimit-${quota}-remaining`) < needed && header(`x-ratelimit-${quota}-reset`)) || 0;
      const shared = Math.max(resetOf('requests'), resetOf('complexity', pointsNeeded));
      const own = resetOf('endpoint-requests');
      if (!wasLimited && !shared && !own) return;

      const now = Date.now();
      const reset = Math.max(shared, own);
      const byHeaders = now + header('retry-after') * 1000 || (reset > now ? reset : now + UNSTATED_WAIT_MS);
      // A search limit closes only that search.
      const scope = own && !shared ? operation : EVERY_OPERATION;
      closedUntil.set(scope, Math.max(closedUntil.get(scope) ?? 0, wasLimited ? byHeaders : reset));
    },
    onWait(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
