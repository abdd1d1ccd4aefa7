import * as z from 'zod';

const usageSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  /** The part of `cacheWrite` that is kept for an hour. */
  longCacheWrite: z.number().optional(),
  searches: z.number(),
  /** Pages that Anthropic fetched. They cost only their tokens. */
  fetches: z.number().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

/** `usd` is null when any part was spent on a model whose price is unknown. */
export const spendSchema = usageSchema.extend({ usd: z.number().nullable() });
export type Spend = z.infer<typeof spendSchema>;

export const NO_SPEND: Spend = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, searches: 0, usd: 0 };

/** US dollars per million tokens. */
export const priceSchema = z.object({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cacheRead: z.number().nonnegative().optional(),
  cacheWrite: z.number().nonnegative().optional(),
});
export type Price = z.infer<typeof priceSchema>;

// Anthropic's list prices on 2026-12-31. Cache reads cost at most a tenth of input, so a total errs on the high side.
const LIST_PRICES = new Map<string, Price & { longPrompt?: Price }>([
  ['claude-fable-5-2', { input: 8, output: 40 }],
  ['claude-opus-5-6', { input: 4, output: 20 }],
  ['claude-sonnet-5-6', { input: 2, output: 10 }],
  ['claude-haiku-5-5', { input: 0.1, output: 0.5, longPrompt: { input: 0.5, output: 2.5 } }],
]);
const LONG_PROMPT_TOKENS = 100_000;
const CACHE_READ_FACTOR = 0.1;
const CACHE_WRITE_FACTOR = 1.25;
const LONG_CACHE_WRITE_FACTOR = 2;
const USD_PER_SEARCH = 0.01;

export function priceOf(model: string, overrides: Record<string, Price>, promptTokens = 0): Price | undefined {
  if (Object.hasOwn(overrides, model)) return overrides[model];
  const listed = LIST_PRICES.get(model);
  return promptTokens > LONG_PROMPT_TOKENS ? (listed?.longPrompt ?? listed) : listed;
}

export const dearestListedModel = (): string => [...LIST_PRICES].reduce((a, b) => (b[1].input > a[1].input ? b : a))[0];

export function spendOf(usage: Usage, model: string, overrides: Record<string, Price>): Spend {
  const price = priceOf(model, overrides, totalTokens(usage) - usage.output);
  if (!price) return { ...usage, usd: null };
  const { longCacheWrite = 0 } = usage;
  const writePrice = price.cacheWrite ?? price.input * CACHE_WRITE_FACTOR;
  const microDollars =
    usage.input * price.input +
    usage.output * price.output +
    usage.cacheRead * (price.cacheRead ?? price.input * CACHE_READ_FACTOR) +
    (usage.cacheWrite - longCacheWrite) * writePrice +
    longCacheWrite * Math.max(writePrice, price.input * LONG_CACHE_WRITE_FACTOR);
  return { ...usage, usd: microDollars / 1_000_000 + usage.searches * USD_PER_SEARCH };
}

/** A generous size for one search's results, and the most that is read of a fetched page. */
export const TOKENS_PER_SEARCH = 20_000;

/**
 * The most that one request can use: nothing comes from the cache, and the reply is as long as it may be. After each
 * search the server reads everything again, and the reply's limit starts afresh.
 */
export function worstUsage(input: number, maxTokens: number, searches: number): Usage {
  const read = input + searches * TOKENS_PER_SEARCH;
  return { input: 0, cacheWrite: read, cacheRead: searches * read, output: (searches + 1) * maxTokens, searches };
}

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    searches: a.searches + b.searches,
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
  };
}

export function totalTokens(usage: Usage): number {
  return usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
}
