import { addSpend, NO_SPEND, type Spend, totalTokens, worstUsage } from '../base/cost';
import { untilAborted } from '../base/waiting';
import type { Model } from './model';

/** A shorter reply would go on thinking alone. One that searches needs room for that too. */
const USEFUL_TOKENS = { plain: 2_000, searching: 4_000 };
/** Few replies fetch, so room for that is not bought with one that is too short to write a file. */
const TOKENS_BESIDE_FETCHES = 16_000;

/** `tokens` stands in for `usd` when the model's price is unknown. */
export interface Allowance {
  usd: number;
  tokens: number;
}

/** A ceiling on what one agent, or several at once, may spend. */
export interface Cap {
  readonly allowance: Allowance;
  spent: Spend;
  /** It has ended an agent's work, so no more should be begun under it. */
  isReached: boolean;
  /** The worst case of each request that is under way. */
  readonly reserved: Set<{ worst: Spend; settled: Promise<void> }>;
}

export const createCap = (allowance: Allowance): Cap => ({
  allowance,
  spent: NO_SPEND,
  isReached: false,
  reserved: new Set(),
});

/** No useful reply fits under the cap any more. */
export class CapReached extends Error {
  constructor(
    readonly cap: Cap,
    readonly unit: keyof Allowance,
  ) {
    super('The spending limit was reached.');
  }
}

/** What a request may use. Its worst case is set aside under every cap until it is settled. */
interface Reservation {
  maxTokens: number;
  searches: number;
  /** Set if a cap allows less than was wanted. It is the ending for a reply that needs more. */
  shortfall: CapReached | undefined;
  /** Without a figure, the worst case counts as spent. */
  settle(spent?: Spend): void;
}

interface Wanted {
  inputTokens: number;
  maxTokens: number;
  /** A fetch counts as one, which errs by the fee. */
  searches: number;
  /** How many of those are fetches. */
  fetches?: number;
  cachesLong?: boolean;
}

/**
 * Sets a request's worst case aside. If all of it does not fit, it waits for the requests under way, most of which use
 * far less than theirs. With none left it settles for a shorter reply and fewer searches, or throws `CapReached`.
 */
export async function reserve(
  caps: readonly Cap[],
  model: Model,
  wanted: Wanted,
  signal: AbortSignal,
): Promise<Reservation> {
  const unit = model.costOf(NO_SPEND).usd === null ? 'tokens' : 'usd';
  const amountOf = (spend: Spend): number => (unit === 'usd' ? (spend.usd ?? 0) : totalTokens(spend));
  const roomUnder = ({ allowance, spent, reserved }: Cap): number =>
    [...reserved].reduce((room, { worst }) => room - amountOf(worst), allowance[unit] - amountOf(spent));

  function worstOf(maxTokens: number, searches: number): Spend {
    // A search too many can only be cut off as it starts, and may be billed.
    const billed = Math.min(wanted.searches, searches + 1);
    const usage = worstUsage(wanted.inputTokens, maxTokens, searches);
    return model.costOf({ ...usage, searches: billed, longCacheWrite: wanted.cachesLong ? usage.cacheWrite : 0 });
  }

  function take(maxTokens: number, searches: number, shortfall?: CapReached): Reservation {
    let release = (): void => undefined;
    const held = { worst: worstOf(maxTokens, searches), settled: new Promise<void>((resolve) => (release = resolve)) };
    for (const cap of caps) cap.reserved.add(held);
    return {
      maxTokens,
      searches,
      shortfall,
      settle(spent = held.worst) {
        for (const cap of caps) if (cap.reserved.delete(held)) cap.spent = addSpend(cap.spent, spent);
        release();
      },
    };
  }

  for (;;) {
    signal.throwIfAborted();
    const [tightest] = caps.toSorted((a, b) => roomUnder(a) - roomUnder(b));
    if (!tightest || amountOf(worstOf(wanted.maxTokens, wanted.searches)) <= roomUnder(tightest))
      return take(wanted.maxTokens, wanted.searches);
    if (tightest.reserved.size > 0) {
      await untilAborted(Promise.race([...tightest.reserved].map(({ settled }) => settled)), signal);
      continue;
    }

    const shortfall = new CapReached(tightest, unit);
    for (let searches = wanted.searches; searches >= 0; searches--) {
      const [least = 0, most = 0] = [0, wanted.maxTokens].map((tokens) => amountOf(worstOf(tokens, searches)));
      const share = Math.min(1, (roomUnder(tightest) - least) / (most - least));
      const maxTokens = Math.floor(share * wanted.maxTokens);
      const hasFetches = searches > wanted.searches - (wanted.fetches ?? 0);
      const useful = hasFetches ? TOKENS_BESIDE_FETCHES : USEFUL_TOKENS[searches > 0 ? 'searching' : 'plain'];
      if (maxTokens >= Math.min(wanted.maxTokens, useful)) return take(maxTokens, searches, shortfall);
    }
    throw shortfall;
  }
}
