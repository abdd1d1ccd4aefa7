import * as z from 'zod';
import type { Store } from './storage/store';

const spentSchema = z.object({ version: z.literal(1), day: z.string(), usd: z.number() });

export interface DailyCap {
  store: Store;
  /** Of the document that holds what has been spent today. */
  name: string;
  dailyUsd: number;
  now: () => Date;
}

export interface Reservation {
  /** The most that the work may use. */
  usd: number;
  settle(spentUsd: number): Promise<void>;
}

/**
 * Sets aside the most that a piece of work may cost, before it starts, so that all processes share one cap and a crash
 * forgets no spending. Undefined when today has less left than the `least` that it needs.
 */
export async function reserveToday(
  { store, name, dailyUsd, now }: DailyCap,
  { least, most }: { least: number; most: number },
): Promise<Reservation | undefined> {
  const day = now().toDateString();
  let reserved = 0;
  await store.update(name, spentSchema, (spent) => {
    const usd = spent?.day === day ? spent.usd : 0;
    reserved = dailyUsd - usd >= least ? Math.min(dailyUsd - usd, most) : 0;
    return { version: 1 as const, day, usd: usd + reserved };
  });
  if (reserved === 0 && least > 0) return undefined;
  return {
    usd: reserved,
    async settle(spentUsd) {
      await store.update(name, spentSchema, (spent = { version: 1 as const, day, usd: reserved }) =>
        spent.day === day ? { ...spent, usd: spent.usd - reserved + spentUsd } : spent,
      );
    },
  };
}
