import * as z from 'zod';
import type { Store } from '../base/storage/store';
import type { Tracker } from '../linear/tracker';

const MINUTE = 60_000;
// Linear's clock may differ from ours, so each query overlaps the last.
const OVERLAP_MS = 10 * MINUTE;
// After a longer outage, issues older than this are skipped.
const LONGEST_CATCH_UP_MS = 7 * 24 * 60 * MINUTE;

/** For each team, the time before which every new issue has been dealt with. */
const cursorsSchema = z.object({ version: z.literal(1), teams: z.record(z.string(), z.number()) });

/** The new issues that a webhook server has yet to deal with. After a crash, `catchUp` finds them again. */
export interface Inbox {
  /** Starts following a team from now, unless it is followed already. */
  follow(teamId: string): Promise<void>;
  /** An issue that is delivered twice is dealt with once. */
  add(issueId: string): void;
  /** Adds the issues whose webhook never came. */
  catchUp(signal: AbortSignal): Promise<void>;
  /** Deals with each waiting issue. When `handle` throws, the rest stay, and that issue goes behind them. */
  drain(handle: (issueId: string) => Promise<void>): Promise<void>;
}

/** A team that was once followed is left alone unless it `isServed`. */
export function createInbox(
  store: Store,
  tracker: Tracker,
  userId: string,
  isServed: (teamId: string) => boolean,
): Inbox {
  const name = `webhook-server/${userId}`;
  const waiting = new Set<string>();
  const handled = new Set<string>();
  let nextCursors: Record<string, number> = {};

  async function changeCursors(change: (cursors: Record<string, number>) => Record<string, number>): Promise<void> {
    await store.update(name, cursorsSchema, (saved) => ({ version: 1 as const, teams: change(saved?.teams ?? {}) }));
  }

  function add(issueId: string): void {
    if (!handled.has(issueId)) waiting.add(issueId);
  }

  return {
    add,
    follow: (teamId) => changeCursors((cursors) => ({ [teamId]: Date.now(), ...cursors })),
    async catchUp(signal) {
      const cursors = (await store.read(name, cursorsSchema))?.teams ?? {};
      for (const { id, key } of await tracker.teams(signal)) {
        const cursor = cursors[id];
        if (cursor === undefined || !isServed(id)) continue;
        const now = Date.now();
        const since = new Date(Math.max(cursor, now - LONGEST_CATCH_UP_MS)).toISOString();
        const issues = await tracker.createdIssues(since, { teamKey: key }, signal);
        for (const issue of issues.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))) add(issue.id);
        nextCursors[id] = Math.max(cursor, now - OVERLAP_MS);
      }
    },
    async drain(handle) {
      for (const id of waiting) {
        try {
          await handle(id);
        } catch (error) {
          // The fault may be this issue's own, and must not hold up the others for ever.
          waiting.delete(id);
          waiting.add(id);
          throw error;
        }
        waiting.delete(id);
        handled.add(id);
      }
      if (Object.keys(nextCursors).length > 0) await changeCursors((cursors) => ({ ...cursors, ...nextCursors }));
      nextCursors = {};
    },
  };
}
