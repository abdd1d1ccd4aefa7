import * as z from 'zod';
import type { Store } from '../../base/storage/store';
import { type IssueDetail, issueDetailSchema, issueSchema, stateSchema, teamSchema, viewerSchema } from '../issue';

const ROOT = 'issue-cache';
const version = z.literal(1);

const listSchema = z.object({
  viewer: viewerSchema,
  issues: z.array(issueSchema),
  /** The newest `updatedAt` that a sync has seen, by Linear's clock. */
  cursor: z.string(),
  syncedAt: z.number(),
  reconciledAt: z.number(),
});
export type SyncedList = z.infer<typeof listSchema>;

const teamsSchema = z.array(teamSchema.extend({ isMine: z.boolean() }));

export interface Slot<T> {
  read(): Promise<T | undefined>;
  write(value: T): Promise<void>;
  remove(): Promise<void>;
}

export interface IssueCache {
  list: Slot<SyncedList>;
  teams: Slot<z.infer<typeof teamsSchema>>;
  states(teamId: string): Slot<z.infer<typeof stateSchema>[]>;
  detail(issueId: string): Slot<IssueDetail>;
}

export function clearIssueCache(store: Store): Promise<void> {
  return store.remove(ROOT);
}

/** Caches what was read with one API key. Opening it for another clears it. Nothing is written after `closed`. */
export async function openIssueCache(store: Store, account: string, closed: AbortSignal): Promise<IssueCache> {
  function slot<T>(name: string, schema: z.ZodType<T>): Slot<T> {
    const path = `${ROOT}/${account}/${name}`;
    return {
      read: async () => (await store.read(path, z.object({ version, value: schema })))?.value,
      async write(value) {
        if (!closed.aborted) await store.write(path, { version: 1, value });
        // Signing out may have cleared the cache while this was being written.
        if (closed.aborted) await store.remove(path);
      },
      remove: () => store.remove(path),
    };
  }

  const opened = slot('opened', z.literal(true));
  if (!(await opened.read())) {
    await clearIssueCache(store);
    await opened.write(true);
  }
  return {
    list: slot('list', listSchema),
    teams: slot('teams', teamsSchema),
    states: (teamId) => slot(`states/${teamId}`, z.array(stateSchema)),
    detail: (issueId) => slot(`details/${issueId}`, issueDetailSchema),
  };
}
