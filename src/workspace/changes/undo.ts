import type { ChangeRecord, Entry } from '../../agent/journal/entries';
import { note } from '../../agent/journal/journal';
import { transcriptOf } from '../../agent/journal/transcript';
import { loadChange, remainderOf, saveChange } from './change';
import { recordAfter } from './decisions';
import { partsOf, reviewChange, writeParts } from './review';
import type { StagingArea } from './staging-area';

/** The writes of each turn that have not been undone, oldest first. */
function undoableWrites(entries: readonly Entry[]): Map<number, ChangeRecord[]> {
  const writes = new Map<number, ChangeRecord[]>();
  for (const entry of entries) {
    if (entry.type === 'undone' && entry.left) writes.set(entry.turn, [...entry.left]);
    else if (entry.type === 'undone') writes.delete(entry.turn);
    if (entry.type === 'writing')
      (writes.get(entry.turn) ?? writes.set(entry.turn, []).get(entry.turn))?.push(entry.undo);
  }
  return writes;
}

/** The commands that ran on the real files, from the start of one turn to the end of another. */
export function commandsOnRealFiles(entries: readonly Entry[], turn: number, lastTurn = turn): string[] {
  const { items } = transcriptOf(entries);
  const endOf = (wanted: number): number => items.findLastIndex((item) => item.kind === 'end' && item.turn === wanted);
  const within = items.slice(endOf(turn - 1) + 1, endOf(lastTurn) < 0 ? undefined : endOf(lastTurn));
  return within.flatMap((item) => (item.kind === 'tool' && item.line.isOnRealFiles ? (item.line.subject ?? []) : []));
}

/** Earliest first. */
export function undoableTurns(entries: readonly Entry[]): number[] {
  return [...undoableWrites(entries).keys()].sort((a, b) => a - b);
}

export function latestUndoableTurn(entries: readonly Entry[]): number | undefined {
  return undoableTurns(entries).at(-1);
}

/** The names of the files that undoing this turn and all later ones would change. */
export function filesToUndo({ journal, workspace }: StagingArea, turn: number): string[] {
  const records = [...undoableWrites(journal.entries)].flatMap(([made, writes]) => (made >= turn ? writes : []));
  return [...new Set(records.map(({ file }) => workspace.nameOf(file)))];
}

/** How taking back one write went. With neither flag, the file does not have that write now. */
interface Attempt {
  name: string;
  isReverted: boolean;
  hasConflict: boolean;
  /** What would take back the rest. */
  rest: ChangeRecord;
}

async function takeBack({ journal, workspace }: StagingArea, record: ChangeRecord): Promise<Attempt> {
  const name = workspace.nameOf(record.file);
  const change = loadChange(journal, record);
  if (!change) return { name, isReverted: false, hasConflict: true, rest: record };
  const review = await reviewChange(change, workspace);
  const [parts, conflicts] = [partsOf(review, false), partsOf(review, true)];
  await writeParts(review, parts, workspace, () => undefined);
  for (const folder of change.folders ?? []) await workspace.removeIfEmpty(folder);
  const [isReverted, hasConflict] = [parts.length > 0, conflicts.length > 0];
  const rest = isReverted && hasConflict ? saveChange(journal, remainderOf(change, conflicts)) : record;
  return { name, isReverted, hasConflict, rest };
}

const namesOf = (attempts: Attempt[]): string[] => [...new Set(attempts.map(({ name }) => name))];

/**
 * Takes back what a turn wrote, as a change of its own merged into each file as it is now. Lines that have been changed
 * since are left alone, and so are files that lack the changes just now, as after a stash. Those files are returned by
 * name, the chat says why, and they can be tried again.
 */
export function undoTurn(area: StagingArea, turn: number): Promise<string[]> {
  const { journal } = area;
  return area.exclusively(async () => {
    const attempts: Attempt[] = [];
    for (const record of undoableWrites(journal.entries).get(turn)?.toReversed() ?? [])
      attempts.unshift(await takeBack(area, record));
    if (attempts.length === 0) return [];

    const reverted = namesOf(attempts.filter(({ isReverted }) => isReverted));
    const changed = namesOf(attempts.filter(({ hasConflict }) => hasConflict));
    // A write that failed is journalled too, so one that is missing from a file that was reverted is no loss.
    const left = attempts.filter(({ name, hasConflict }) => hasConflict || !reverted.includes(name));
    const absent = namesOf(left).filter((name) => !changed.includes(name));
    const commands = commandsOnRealFiles(journal.entries, turn);
    const facts = [
      left.length > 0 && (reverted.length > 0 ? `Undid changes in ${reverted.join(', ')}` : 'Nothing was undone'),
      changed.length > 0 && `Undo left the lines that have changed since in ${changed.join(', ')}`,
      absent.length > 0 &&
        `The changes to ${absent.join(', ')} are not in your files now, as after a stash or on another branch`,
      left.length > 0 && 'Undo can be tried again',
      commands.length > 0 && `Undo does not take back what ran on your files: ${commands.join(', ')}`,
    ];
    const label = facts.filter(Boolean).join('. ') || undefined;
    if (reverted.length === 0) {
      journal.append({ type: 'note', content: [], label });
    } else {
      recordAfter('The changes were undone', () => {
        journal.append({ type: 'undone', turn, ...(left.length > 0 && { left: left.map(({ rest }) => rest) }) });
        const text = `The user undid your accepted changes to ${reverted.join(', ')}. Read again before editing.`;
        journal.append(note(text, { label }));
      });
    }
    return namesOf(left);
  });
}
