import type { ChangeRecord, Entry } from '../../agent/journal/entries';
import { note } from '../../agent/journal/journal';
import { transcriptOf } from '../../agent/journal/transcript';
import { loadChange } from './change';
import { recordAfter } from './decisions';
import { partsOf, reviewChange, writeParts } from './review';
import type { StagingArea } from './staging-area';

/** The writes of each turn that have not been undone, oldest first. */
function undoableWrites(entries: readonly Entry[]): Map<number, ChangeRecord[]> {
  const writes = new Map<number, ChangeRecord[]>();
  for (const entry of entries) {
    if (entry.type === 'undone') writes.delete(entry.turn);
    if (entry.type === 'writing')
      (writes.get(entry.turn) ?? writes.set(entry.turn, []).get(entry.turn))?.push(entry.undo);
  }
  return writes;
}

function commandsOnRealFiles(entries: readonly Entry[], turn: number): string[] {
  const { items } = transcriptOf(entries);
  const endOf = (wanted: number): number => items.findLastIndex((item) => item.kind === 'end' && item.turn === wanted);
  const within = items.slice(endOf(turn - 1) + 1, endOf(turn) < 0 ? undefined : endOf(turn));
  return within.flatMap((item) => (item.kind === 'tool' && item.line.isOnRealFiles ? (item.line.subject ?? []) : []));
}

export function latestUndoableTurn(entries: readonly Entry[]): number | undefined {
  return [...undoableWrites(entries).keys()].at(-1);
}

/**
 * Takes back what a turn wrote, as a change of its own merged into each file as it is now. Lines that have been
 * changed since are left alone, and their files are returned by name. It can be run again after a failure.
 */
export function undoTurn(area: StagingArea, turn: number): Promise<string[]> {
  const { journal, workspace } = area;
  return area.exclusively(async () => {
    const records = undoableWrites(journal.entries).get(turn) ?? [];
    if (records.length === 0) return [];
    const kept = new Set<string>();
    for (const record of records.toReversed()) {
      const change = loadChange(journal, record);
      const review = change && (await reviewChange(change, workspace));
      if (review) await writeParts(review, partsOf(review, false), workspace, () => undefined);
      for (const folder of change?.folders ?? []) await workspace.removeIfEmpty(folder);
      if (!review || partsOf(review, true).length > 0) kept.add(workspace.nameOf(record.file));
    }

    const names = [...new Set(records.map(({ file }) => workspace.nameOf(file)))];
    const commands = commandsOnRealFiles(journal.entries, turn);
    const limits = [
      kept.size > 0 && `Undo left the lines that have changed since in ${[...kept].join(', ')}`,
      commands.length > 0 && `Undo does not take back what ran on your files: ${commands.join(', ')}`,
    ];
    const label = limits.filter(Boolean).join('. ') || undefined;
    recordAfter('The changes were undone', () => {
      journal.append({ type: 'undone', turn });
      journal.append(
        note(`The user undid your accepted changes to ${names.join(', ')}. Read again before editing.`, { label }),
      );
    });
    return [...kept];
  });
}
