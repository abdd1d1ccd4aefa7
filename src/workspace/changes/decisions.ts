import { note } from '../../agent/journal/journal';
import { describeFailure, Failure } from '../../base/failure';
import { plural } from '../../base/text';
import { remainderOf, saveChange } from './change';
import { MOVE, partsOf, type Review, writeParts } from './review';
import type { StagingArea } from './staging-area';

/** The user's files have changed, and only the chat's record of that could not be saved. */
export class UnrecordedWrite extends Failure {}

/** Runs `record` after a write, so that its failure is not taken for that of the write. */
export function recordAfter(done: string, record: () => void): void {
  try {
    record();
  } catch (error) {
    const { kind, message } = describeFailure(error);
    throw new UnrecordedWrite(kind, `${done}, but the chat could not record that. ${message}`);
  }
}

const recordWrite = ({ name }: Review, record: () => void): void => recordAfter(`${name} was changed`, record);

/** Writes a file's chosen parts, and records how to undo them as part of `turn`. */
export async function applyParts(area: StagingArea, review: Review, parts: string[], turn: number): Promise<void> {
  const { journal, workspace } = area;
  await writeParts(review, parts, workspace, (undo) =>
    journal.append({ type: 'writing', turn, undo: saveChange(journal, undo) }),
  );
  recordWrite(review, () => unstage(area, review, parts, turn));
}

function unstage(area: StagingArea, review: Review, parts: string[], turn: number): void {
  const rest = remainderOf(
    review.change,
    partsOf(review).filter((id) => !parts.includes(id)),
  );
  if (review.move && parts.includes(MOVE)) {
    area.put({ ...rest, file: review.move.target, movedTo: undefined }, rest.file);
    area.put({ ...rest, hunks: [], movedTo: undefined });
  } else {
    area.put(rest);
  }
  area.journal.append({ type: 'reviewed', accepted: parts.length, rejected: 0, turn });
}

/** The parts that each turn made, earliest first. Those that no turn made count for `otherwise`. */
function byTurn(area: StagingArea, file: string, parts: string[], otherwise: number): [number, string[]][] {
  const turnOf = (part: string): number => area.turnThatMade(file, part) ?? otherwise;
  const turns = [...new Set(parts.map(turnOf))].sort((a, b) => a - b);
  return turns.map((turn) => [turn, parts.filter((part) => turnOf(part) === turn)]);
}

/**
 * The user accepts some of a file's hunks, or its move. What is out of date stays staged. Each part is undone with the
 * turn that made it, or with `turn` if none did.
 */
export function accept(area: StagingArea, file: string, chosen: readonly string[], turn: number): Promise<void> {
  const acceptable = (review: Review | undefined, among: readonly string[]): string[] =>
    review ? partsOf(review, false).filter((id) => among.includes(id)) : [];
  return area.exclusively(async () => {
    let review = await area.review(file);
    let path = file;
    for (const [made, ids] of byTurn(area, file, acceptable(review, chosen), turn)) {
      review ??= await area.review(path);
      const parts = acceptable(review, ids);
      if (!review || parts.length === 0) continue;
      await applyParts(area, review, parts, made);
      const told = note(`The user accepted ${describeParts(review, parts)}.`);
      recordWrite(review, () => area.journal.append(told));
      if (review.move && parts.includes(MOVE)) path = review.move.target;
      review = undefined;
    }
  });
}

/** The user rejects some of a file's hunks, or its move. Returns what that was, in words. */
export function reject(area: StagingArea, file: string, chosen: readonly string[]): Promise<string | undefined> {
  return area.exclusively(async () => {
    const review = await area.review(file);
    const parts = review ? partsOf(review).filter((id) => chosen.includes(id)) : [];
    if (!review || parts.length === 0) return undefined;
    const { change } = review;
    const turns = byTurn(area, file, parts, 0);
    const isLast = parts.length === partsOf(review).length;
    area.put({
      ...change,
      hunks: isLast ? [] : change.hunks.filter(({ id }) => !parts.includes(id)),
      movedTo: isLast || parts.includes(MOVE) ? undefined : change.movedTo,
    });
    const description = describeParts(review, parts);
    for (const [turn, { length }] of turns)
      area.journal.append({ type: 'reviewed', accepted: 0, rejected: length, ...(turn > 0 && { turn }) });
    area.journal.append(note(`The user rejected ${description}. It is no longer staged.`));
    return description;
  });
}

function describeParts({ change, name, hunks, move }: Review, parts: string[]): string {
  if (change.kind !== 'edit') return `${change.kind === 'create' ? 'creating' : 'deleting'} ${name}`;
  const chosen = hunks.filter(({ id }) => parts.includes(id));
  const [first] = chosen;
  const edits =
    chosen.length === 1 && first
      ? `the edit at ${name}:${first.start + 1}`
      : `${plural(chosen.length, 'edit')} in ${name}`;
  const moving = move && parts.includes(MOVE) ? [`moving ${name} to ${move.name}`] : [];
  return [...(first ? [edits] : []), ...moving].join(' and ');
}
