import * as z from 'zod';
import type { Store } from '../base/storage/store';
import type { Tracker } from '../linear/tracker';

const MINUTE = 60_000;
// Linear's clock is not ours, so each look overlaps the last.
const OVERLAP_MS = 10 * MINUTE;
// What was created during a longer outage is backlog by now.
const LONGEST_CATCH_UP_MS = 7 * 24 * 60 * MINUTE;

/** For each team, the time before which every new issue has been dealt with. */
const marksSchema = z.object({ version: z.literal(1), teams: z.record(z.string(), z.number()) });

/** The new issues that a webhook server has yet to deal with. Only a time is stored, so a crash loses none of them. */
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

/** With `onlyTeam`, other teams that were once followed are left alone. */
export function createInbox(store: Store, tracker: Tracker, userId: string, onlyTeam: string | undefined): Inbox {
  const name = `webhook-server/${userId}`;
  const waiting = new Set<string>();
  const handled = new Set<string>();
  let looked: Record<string, number> = {};

  async function changeMarks(change: (marks: Record<string, number>) => Record<string, number>): Promise<void> {
    await store.update(name, marksSchema, (saved) => ({ version: 1 as const, teams: change(saved?.teams ?? {}) }));
  }

  function add(issueId: string): void {
    if (!handled.has(issueId)) waiting.add(issueId);
  }

  return {
    add,
    follow: (teamId) => changeMarks((marks) => ({ [teamId]: Date.now(), ...marks })),
    async catchUp(signal) {
      const marks = (await store.read(name, marksSchema))?.teams ?? {};
      for (const { id, key } of await tracker.teams(signal)) {
        const mark = marks[id];
        if (mark === undefined || (onlyTeam ?? id) !== id) continue;
        const now = Date.now();
        const since = new Date(Math.max(mark, now - LONGEST_CATCH_UP_MS)).toISOString();
        const issues = await tracker.createdIssues(since, { teamKey: key }, signal);
        for (const issue of issues.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))) add(issue.id);
        looked[id] = Math.max(mark, now - OVERLAP_MS);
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
      if (Object.keys(looked).length > 0) await changeMarks((marks) => ({ ...marks, ...looked }));
      looked = {};
    },
  };
}
