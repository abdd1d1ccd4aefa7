import * as z from 'zod';
import type { Store } from '../base/storage/store';

// Automatic mode is offered once, and the offer stands in every window until it is answered.

const NAME = 'automatic-resources/offer';
const schema = z.object({ version: z.literal(1), answered: z.boolean() });

export async function makeOffer(store: Store): Promise<void> {
  await store.update(NAME, schema, (offer) => offer ?? { version: 1 as const, answered: false });
}

export async function isOfferOpen(store: Store): Promise<boolean> {
  return (await store.read(NAME, schema))?.answered === false;
}

export function closeOffer(store: Store): Promise<void> {
  return store.write(NAME, { version: 1, answered: true });
}
