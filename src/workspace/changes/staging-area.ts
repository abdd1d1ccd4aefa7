import type { ChangeRecord } from '../../agent/journal/entries';
import type { Journal } from '../../agent/journal/journal';
import { turnsOf } from '../../agent/journal/turns';
import { createQueue } from '../../base/waiting';
import type { Workspace } from '../workspace';
import { type Change, loadChange, saveChange } from './change';
import { checkedOutAt } from './checked-out';
import { reviewAfresh, reviewAll } from './known-reviews';
import { isSettled, MOVE, type Review } from './review';

export function stagedRecords({ entries }: Pick<Journal, 'entries'>): ChangeRecord[] {
  const records = new Map<string, ChangeRecord>();
  for (const entry of entries) {
    if (entry.type !== 'staged') continue;
    if (entry.change) records.set(entry.file, entry.change);
    else records.delete(entry.file);
  }
  return [...records.values()];
}

/** Where a file's staged change came from. */
interface Origin {
  /** The turn that made each of its parts. */
  turns: Record<string, number>;
  head: string | undefined;
}

const partIds = ({ hunks, movedTo }: Change): string[] => [...hunks.map(({ id }) => id), ...(movedTo ? [MOVE] : [])];

const turnsFor = (change: Change, known: Origin['turns'] | undefined, turn: number): Origin['turns'] =>
  Object.fromEntries(partIds(change).map((id) => [id, known?.[id] ?? turn]));

/** A conversation's staged changes, each under the path that its file has on disk. The journal keeps them. */
export class StagingArea {
  /** The agent and the user both read a change, decide and put it back, so they take turns. */
  readonly exclusively = createQueue();
  private readonly byFile = new Map<string, Change>();
  private readonly origins = new Map<string, Origin>();

  constructor(
    readonly journal: Journal,
    readonly workspace: Workspace,
  ) {
    for (const record of stagedRecords(journal)) this.set(record.file, loadChange(journal, record));
    const turns = turnsOf(journal.entries);
    for (const [index, entry] of journal.entries.entries()) {
      const change = entry.type === 'staged' && this.byFile.get(entry.file);
      if (change)
        this.origins.set(entry.file, { turns: turnsFor(change, entry.turns, turns[index] ?? 0), head: entry.head });
    }
  }

  /** Undefined for a part that was staged outside any turn. */
  turnThatMade(file: string, part: string): number | undefined {
    const turn = this.origins.get(file)?.turns[part];
    return turn === 0 ? undefined : turn;
  }

  /** Whether git still has checked out what it had when the file's change was staged. */
  isOnItsBranch(file: string): boolean {
    const head = this.origins.get(file)?.head;
    return head !== undefined && head === checkedOutAt(file);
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

  /** A change with no hunks and no move clears the file's entry. `from` is where its parts were staged until now. */
  put(change: Change, from = change.file): void {
    const { file } = change;
    const earlier = this.byFile.get(file);
    const isEmpty = change.hunks.length === 0 && change.movedTo === undefined;
    if (isEmpty && !earlier) return;
    const record = isEmpty ? null : saveChange(this.journal, change);
    const turn = turnsOf(this.journal.entries).at(-1) ?? 0;
    const known = this.byFile.has(from) ? this.origins.get(from) : undefined;
    const origin = { turns: turnsFor(change, known?.turns, turn), head: known ? known.head : checkedOutAt(file) };
    const older = Object.entries(origin.turns).filter(([, made]) => made !== turn);
    const stored = { head: origin.head, ...(older.length > 0 && { turns: Object.fromEntries(older) }) };
    // The journal's listeners read the staged changes, so those are updated first.
    this.set(file, isEmpty ? undefined : change);
    try {
      this.journal.append({ type: 'staged', file, change: record, ...(record && stored) });
      this.origins.set(file, origin);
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

/**
 * Forgets changes that the user has made by hand, which would otherwise come back if that were undone. Those that only
 * another branch already has are kept for their own. Gives the ones that are left to decide.
 */
export async function dropSettled(area: StagingArea): Promise<Review[]> {
  const reviews = await area.reviews();
  const open = new Set(reviews.map(({ change }) => change));
  for (const change of area.changes())
    if (!open.has(change) && area.isOnItsBranch(change.file)) area.put({ ...change, hunks: [], movedTo: undefined });
  return reviews;
}
