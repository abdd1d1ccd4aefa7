import { type Price, spendOf, worstUsage } from '../base/cost';
import { type DailyCap, type Reservation, reserveToday } from '../base/daily-cap';
import { Failure } from '../base/failure';

const NAME = 'automatic-resources/spend';

// Generous sizes for one issue's request.
const TOKENS = { task: 5_000, output: 4_000 };
/** The model may be asked to correct its answer twice. */
const MAX_REQUESTS = 3;

export interface Budget extends Omit<DailyCap, 'name'> {
  /** The worst case of one request. With less room than that, no issue starts. */
  estimateUsd: number;
}

export function estimateUsd(model: string, prices: Record<string, Price>, searches: number): number {
  const { usd } = spendOf(worstUsage(TOKENS.task, TOKENS.output, searches), model, prices);
  if (usd !== null) return usd;
  throw new Failure('refused', `The daily cap needs the price of ${model}. Add it to throughline.prices.`);
}

/** Sets aside the most that one issue may cost. Undefined when today has no room for another issue. */
export const reserve = ({ estimateUsd, ...cap }: Budget): Promise<Reservation | undefined> =>
  reserveToday({ ...cap, name: NAME }, { least: estimateUsd, most: estimateUsd * MAX_REQUESTS });
