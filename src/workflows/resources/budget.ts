import * as z from 'zod';
import { type Price, spendOf } from '../../core/cost';
import { Failure } from '../../core/failure';
import type { Store } from '../../core/store';

const NAME = 'automatic-resources/spend';
const spentSchema = z.object({ version: z.literal(1), day: z.string(), usd: z.number() });

// Generous sizes for one issue. A search's results are most of what the model reads.
const TOKENS = { task: 5_000, perSearch: 20_000, output: 4_000 };

export interface Budget {
  store: Store;
  dailyUsd: number;
  /** What to set aside while one issue is researched. */
  estimateUsd: number;
  now: () => Date;
}

export interface Reservation {
  /** The most that this issue may use. */
  usd: number;
  settle(spentUsd: number): Promise<void>;
}

export function estimateUsd(model: string, prices: Record<string, Price>, searches: number): number {
  const cacheWrite = TOKENS.task + searches * TOKENS.perSearch;
  const { usd } = spendOf({ input: 0, cacheRead: 0, cacheWrite, output: TOKENS.output, searches }, model, prices);
  if (usd !== null) return usd;
  throw new Failure('refused', `The daily cap needs the price of ${model}. Add it to throughline.prices.`);
}

/**
 * Counts the estimate before the work starts, so that windows working at once share one cap and a crash forgets no
 * spending. Undefined when today has no room for another issue.
 */
export async function reserve({ store, dailyUsd, estimateUsd, now }: Budget): Promise<Reservation | undefined> {
  const day = now().toDateString();
  let room = 0;
  await store.update(NAME, spentSchema, (spent) => {
    const usd = spent?.day === day ? spent.usd : 0;
    room = dailyUsd - usd;
    return { version: 1 as const, day, usd: room >= estimateUsd ? usd + estimateUsd : usd };
  });
  if (room < estimateUsd) return undefined;
  return {
    usd: room,
    async settle(spentUsd) {
      await store.update(NAME, spentSchema, (spent = { version: 1 as const, day, usd: estimateUsd }) =>
        spent.day === day ? { ...spent, usd: spent.usd - estimateUsd + spentUsd } : spent,
      );
    },
  };
}
