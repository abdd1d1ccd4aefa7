import type { ChangeRecord } from '../../agent/journal/entries';
import type { Journal } from '../../agent/journal/journal';
import { createQueue } from '../../base/waiting';
import type { Workspace } from '../workspace';
import { type Change, loadChange, saveChange } from './change';
import { reviewAfresh, reviewAll } from './known-reviews';
import { isSettled, type Review } from './review';

export function stagedRecords({ entries }: Pick<Journal, 'entries'>): ChangeRecord[] {
  const records = new Map<string, ChangeRecord>();
  for (const entry of entries) {
    if (entry.type !== 'staged') continue;
    if (entry.change) records.set(entry.file, entry.change);
    else records.delete(entry.file);
  }
  return [...records.values()];
}

/** A conversation's staged changes, each under the path that its file has on disk. The journal keeps them. */
export class StagingArea {
  /** The agent and the user both read a change, decide and put it back, so they take turns. */
  readonly exclusively = createQueue();
  private readonly byFile = new Map<string, Change>();

  constructor(
    readonly journal: Journal,
    readonly workspace: Workspace,
  ) {
    for (const record of stagedRecords(journal)) this.set(record.file, loadChange(journal, record));
  }

  changes(): Change[] {
    return [...this.byFile.values()];
  }

  /** Undefined when nothing is left to decide for the file. */
  async review(file: string): Promise<Review | undefined> {
    const change = this.byFile.get(file);
    const result = change && (await reviewAfresh(change, this.workspace));
    return result && !isSettled(result) ? result : undefined;
  }

  async reviews(): Promise<Review[]> {
    return (await reviewAll(this.changes(), this.workspace)).filter((it) => !isSettled(it));
  }

  /** A change with no hunks and no move clears the file's entry. */
  put(change: Change): void {
    const { file } = change;
    const earlier = this.byFile.get(file);
    const isEmpty = change.hunks.length === 0 && change.movedTo === undefined;
    if (isEmpty && !earlier) return;
    const record = isEmpty ? null : saveChange(this.journal, change);
    // The journal's listeners read the staged changes, so those are updated first.
    this.set(file, isEmpty ? undefined : change);
    try {
      this.journal.append({ type: 'staged', file, change: record });
    } catch (error) {
      this.set(file, earlier);
      throw error;
    }
  }

  private set(file: string, change: Change | undefined): void {
    if (change) this.byFile.set(file, change);
    else this.byFile.delete(file);
  }
}

export const openStagingArea = (journal: Journal, workspace: Workspace): StagingArea =>
  new StagingArea(journal, workspace);

/** Forgets changes that the user has made by hand, which would otherwise come back if that were undone. Gives the rest. */
export async function dropSettled(area: StagingArea): Promise<Review[]> {
  const reviews = await area.reviews();
  const open = new Set(reviews.map(({ change }) => change));
  for (const change of area.changes()) if (!open.has(change)) area.put({ ...change, hunks: [], movedTo: undefined });
  return reviews;
}
