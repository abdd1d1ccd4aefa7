import type { ChangeRecord } from '../../agent/journal/entries';
import type { Journal } from '../../agent/journal/journal';
import { createQueue } from '../../base/waiting';
import type { Workspace } from '../workspace';
import { type Change, loadChange, saveChange } from './change';
import { isSettled, type Review, reviewChange } from './review';

/** A conversation's staged changes, each under the path that its file has on disk. The journal keeps them. */
export interface StagingArea {
  readonly journal: Journal;
  readonly workspace: Workspace;
  changes(): Change[];
  /** Undefined when nothing is left to decide for the file. */
  review(file: string): Promise<Review | undefined>;
  reviews(): Promise<Review[]>;
  /** A change with no hunks and no move clears the file's entry. */
  put(change: Change): void;
  /** The agent and the user both read a change, decide and put it back, so they take turns. */
  exclusively: <T>(task: () => Promise<T>) => Promise<T>;
}

export function stagedRecords({ entries }: Pick<Journal, 'entries'>): ChangeRecord[] {
  const records = new Map<string, ChangeRecord>();
  for (const entry of entries) {
    if (entry.type !== 'staged') continue;
    if (entry.change) records.set(entry.file, entry.change);
    else records.delete(entry.file);
  }
  return [...records.values()];
}

export function openStagingArea(journal: Journal, workspace: Workspace): StagingArea {
  const saved = stagedRecords(journal).flatMap((record) => loadChange(journal, record) ?? []);
  const changes = new Map(saved.map((change) => [change.file, change]));

  function hold(file: string, change: Change | undefined): void {
    if (change) changes.set(file, change);
    else changes.delete(file);
  }

  async function review(file: string): Promise<Review | undefined> {
    const change = changes.get(file);
    const result = change && (await reviewChange(change, workspace));
    return result && !isSettled(result) ? result : undefined;
  }

  return {
    journal,
    workspace,
    changes: () => [...changes.values()],
    review,
    reviews: async () => (await Promise.all([...changes.keys()].map(review))).filter((it) => it !== undefined),
    put(change) {
      const { file } = change;
      const isEmpty = change.hunks.length === 0 && change.movedTo === undefined;
      if (isEmpty && !changes.has(file)) return;
      const record = isEmpty ? null : saveChange(journal, change);
      const earlier = changes.get(file);
      // The journal's listeners look here, so this comes first.
      hold(file, isEmpty ? undefined : change);
      try {
        journal.append({ type: 'staged', file, change: record });
      } catch (error) {
        hold(file, earlier);
        throw error;
      }
    },
    exclusively: createQueue(),
  };
}

/** Forgets changes that the user has made by hand, which would otherwise come back if that were undone. Gives the rest. */
export async function dropSettled(area: StagingArea): Promise<Review[]> {
  const reviews = await area.reviews();
  const open = new Set(reviews.map(({ change }) => change));
  for (const change of area.changes()) if (!open.has(change)) area.put({ ...change, hunks: [], movedTo: undefined });
  return reviews;
}
