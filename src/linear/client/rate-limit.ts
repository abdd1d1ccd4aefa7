import { sleep } from '../../base/waiting';
import { linearFailure } from './failures';

const LONGEST_WAIT_MS = 90_000;
const SHORTEST_WAIT_MS = 1000;
const UNSTATED_WAIT_MS = 10_000;
/** Linear's quotas refill steadily over this time. Their `reset` is only when they are full again. */
const REFILL_MS = 3_600_000;
const LONGEST_REFILL_WAIT_MS = 50_000;
const EVERY_OPERATION = '*';

export interface RateLimit {
  /** Waits until the rate limit allows the request. Fails at once if that is too long to keep the caller waiting. */
  pass(operation: string, signal: AbortSignal): Promise<void>;
  /** Works out from a reply's headers how long the next requests must wait. */
  note(operation: string, headers: Headers | undefined, wasLimited: boolean): void;
  failure(operation: string): Error;
  /** Reports when a wait will end, then undefined once it has. Returns a function that stops the reports. */
  onWait: (listener: (until: number | undefined) => void) => () => void;
}

export function createRateLimit(): RateLimit {
  const closedUntil = new Map<string, number>();
  /** How many times in a row a wait was not enough, as when another program shares the quota. */
  const refusals = new Map<string, number>();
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
      const now = Date.now();
      const header = (name: string): number => parseFloat(headers?.get(name) ?? '');
      /** How long until the quota has what is `needed`, or 0 if it has now. */
      function refillOf(quota: string, needed = 1): number {
        const lack = needed - header(`x-ratelimit-${quota}-remaining`);
        if (!(lack > 0)) return 0;
        const refill = Math.ceil((lack * REFILL_MS) / header(`x-ratelimit-${quota}-limit`)) || UNSTATED_WAIT_MS;
        const untilReset = header(`x-ratelimit-${quota}-reset`) - now;
        return Math.min(Math.max(refill, SHORTEST_WAIT_MS), untilReset > 0 ? untilReset : Infinity);
      }
      // A query is refused when it costs more points than are left, so that count may never reach zero.
      const pointsNeeded = (wasLimited && header('x-complexity')) || 1;
      const shared = Math.max(refillOf('requests'), refillOf('complexity', pointsNeeded));
      const own = refillOf('endpoint-requests');
      if (!wasLimited) for (const scope of [operation, EVERY_OPERATION]) refusals.delete(scope);
      if (!wasLimited && !shared && !own) return;

      // An endpoint's own limit, such as that of search, holds up only that operation.
      const scope = own && !shared ? operation : EVERY_OPERATION;
      const closed = closedUntil.get(scope) ?? 0;
      const earlier = refusals.get(scope) ?? 0;
      // Requests that were on their way together count once.
      if (wasLimited && closed <= now) refusals.set(scope, earlier + 1);
      const asked = (wasLimited && header('retry-after') * 1000) || 0;
      const refill = Math.max(shared, own);
      const wait = refill
        ? Math.min(asked || refill * 2 ** earlier, LONGEST_REFILL_WAIT_MS)
        : asked || UNSTATED_WAIT_MS;
      closedUntil.set(scope, Math.max(closed, now + wait));
    },
    onWait(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
