import * as z from 'zod';
import { type Price, spendOf, worstUsage } from '../base/cost';
import { Failure } from '../base/failure';
import type { Store } from '../base/storage/store';

const NAME = 'automatic-resources/spend';
const spentSchema = z.object({ version: z.literal(1), day: z.string(), usd: z.number() });

// Generous sizes for one issue's request.
const TOKENS = { task: 5_000, output: 4_000 };
/** The model may be asked to correct its answer twice. */
const MAX_REQUESTS = 3;

export interface Budget {
  store: Store;
  dailyUsd: number;
  /** The worst case of one request. With less room than that, no issue starts. */
  estimateUsd: number;
  now: () => Date;
}

export interface Reservation {
  /** The most that this issue may use. */
  usd: number;
  settle(spentUsd: number): Promise<void>;
}

export function estimateUsd(model: string, prices: Record<string, Price>, searches: number): number {
  const { usd } = spendOf(worstUsage(TOKENS.task, TOKENS.output, searches), model, prices);
  if (usd !== null) return usd;
  throw new Failure('refused', `The daily cap needs the price of ${model}. Add it to throughline.prices.`);
}

/**
 * Sets aside the most that one issue may cost, before the work starts, so that all windows share one cap and a crash
 * forgets no spending. Undefined when today has no room for another issue.
 */
export async function reserve({ store, dailyUsd, estimateUsd, now }: Budget): Promise<Reservation | undefined> {
  const day = now().toDateString();
  let reserved = 0;
  await store.update(NAME, spentSchema, (spent) => {
    const usd = spent?.day === day ? spent.usd : 0;
    reserved = dailyUsd - usd >= estimateUsd ? Math.min(dailyUsd - usd, estimateUsd * MAX_REQUESTS) : 0;
    return { version: 1 as const, day, usd: usd + reserved };
  });
  if (reserved === 0 && estimateUsd > 0) return undefined;
  return {
    usd: reserved,
    async settle(spentUsd) {
      await store.update(NAME, spentSchema, (spent = { version: 1 as const, day, usd: reserved }) =>
        spent.day === day ? { ...spent, usd: spent.usd - reserved + spentUsd } : spent,
      );
    },
  };
}
