import * as z from 'zod';
import type { Store } from '../../base/storage/store';
import { type Grouping, groupingSchema } from '../issue';

const NAME = 'issue-list';
const schema = z.object({ version: z.literal(1), grouping: groupingSchema });

export async function readGrouping(store: Store): Promise<Grouping | undefined> {
  return (await store.read(NAME, schema))?.grouping;
}

export function saveGrouping(store: Store, grouping: Grouping): Promise<void> {
  return store.write(NAME, { version: 1, grouping });
}
