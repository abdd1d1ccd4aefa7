import * as z from 'zod';
import type { Store } from '../../base/storage/store';
import { factsSchema, type ModelFacts } from './catalog';

const FRESH_MS = 24 * 60 * 60 * 1000;

// Facts that lack a field are out of date, not damaged.
const savedSchema = z.object({ version: z.literal(1), url: z.string(), at: z.number(), facts: z.unknown() });

/** A model's limits from the store, if they are recent. Asking for them would delay each command's first request. */
export async function savedFactsOr(
  lookUp: () => Promise<ModelFacts>,
  store: Store,
  { url, id }: { url: string; id: string },
): Promise<ModelFacts> {
  const name = `models/${id}`;
  const saved = await store.read(name, savedSchema).catch(() => undefined);
  const known = factsSchema.safeParse(saved?.facts).data;
  if (known && saved?.url === url && Math.abs(Date.now() - saved.at) < FRESH_MS) return known;
  const facts = await lookUp();
  await store.write(name, { version: 1, url, at: Date.now(), facts }).catch(() => undefined);
  return facts;
}
