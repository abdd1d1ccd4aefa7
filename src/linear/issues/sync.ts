import type { FailureInfo } from '../../base/failure';
import { isClosed, type Issue } from '../issue';
import type { Tracker } from '../tracker';
import type { SyncedList } from './cache';
import { byPriority } from './groups';

const MINUTE = 60_000;
// With 1,000 issues and one of them open, an hour at this pace uses about 4% of an API key's requests and points.
const POLL_MS = MINUTE;
const RECONCILE_MS = 15 * MINUTE;
export const DETAIL_POLL_MS = 3 * MINUTE;
const RECONNECT_MS = MINUTE / 4;
/** A poll asks after this many issues by id, to notice that they were reassigned. For the rest, a full sync notices. */
const WATCHED = 250;

/** When to sync next. A rejected key waits for the user. A proxy or a certificate can change with the network. */
export function nextSyncAt(attemptedAt: number, failure: FailureInfo | undefined): number {
  if (failure?.kind === 'unauthorized' && !failure.fix) return Infinity;
  return failure?.retryAt ?? attemptedAt + (failure?.kind === 'offline' ? RECONNECT_MS : POLL_MS);
}

/** Brings the list up to date: by what changed, or in full when asked and from time to time. */
export async function syncList(
  tracker: Tracker,
  list: SyncedList | undefined,
  { now, full, signal }: { now: number; full: boolean; signal: AbortSignal },
): Promise<SyncedList> {
  if (list && !full && Math.abs(now - list.reconciledAt) < RECONCILE_MS) {
    const watched = list.issues.toSorted(byPriority).slice(0, WATCHED);
    const changed = await tracker.changedIssues(
      list.cursor,
      watched.map(({ id }) => id),
      signal,
    );
    return { ...withIssues(list, changed), cursor: newest(changed) ?? list.cursor, syncedAt: now };
  }
  const [viewer, issues] = await Promise.all([list?.viewer ?? tracker.viewer(signal), tracker.assignedIssues(signal)]);
  // With no issue to take Linear's time from, start a day back, in case this machine's clock is ahead.
  const cursor = newest(issues) ?? new Date(now - 24 * 60 * MINUTE).toISOString();
  return { viewer, issues, cursor, syncedAt: now, reconciledAt: now };
}

/** Takes in newer copies of issues, which join the list or leave it. */
export function withIssues(list: SyncedList, copies: Issue[]): SyncedList {
  if (!copies.length) return list;
  const issues = new Map(list.issues.map((issue) => [issue.id, issue]));
  for (const copy of copies) {
    if (copy.updatedAt < (issues.get(copy.id)?.updatedAt ?? '')) continue;
    if (belongsOnList(copy, list.viewer.id)) issues.set(copy.id, copy);
    else issues.delete(copy.id);
  }
  return { ...list, issues: [...issues.values()] };
}

export function belongsOnList(issue: Issue, viewerId: string): boolean {
  return issue.assignee?.id === viewerId && !issue.archivedAt && !isClosed(issue.state);
}

function newest(issues: Issue[]): string | undefined {
  return issues
    .map(({ updatedAt }) => updatedAt)
    .sort()
    .at(-1);
}
