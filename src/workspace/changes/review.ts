import { Failure } from '../../base/failure';
import { sameState } from '../../base/file-state';
import type { FileText, Workspace } from '../workspace';
import type { Change } from './change';
import { wholeChange } from './change';
import { applySplices, countLines, invert, type PlacedHunk, placeHunks, sameLines, type Splice } from './hunks';
import { splitLines } from './lines';
import { runsCode } from './runs-code';
import { type Whole } from './whole';

/** Stands for a file's move wherever a hunk's id is taken. */
export const MOVE = 'move';

/** A change, set against the file as it is now. */
export interface Review {
  change: Change;
  name: string;
  now: FileText | undefined;
  lines: string[];
  hunks: PlacedHunk[];
  /** With `isSameFile`, only the case changes, on a disk where both names find the file. */
  move: { name: string; target: string; outOfDate: boolean; isSameFile?: boolean } | undefined;
}

type Placed = Pick<Review, 'now' | 'lines' | 'hunks'>;

/** `justRead` is the file, for a caller that has it at hand. */
export async function reviewChange(change: Change, workspace: Workspace, justRead?: FileText): Promise<Review> {
  const { file, whole, movedTo } = change;
  return {
    change,
    name: workspace.nameOf(file),
    ...(await (whole ? reviewWhole(change, whole, workspace) : reviewLines(change, workspace, justRead))),
    move: movedTo === undefined ? undefined : await reviewMove(file, movedTo, workspace),
  };
}

async function reviewLines(change: Change, workspace: Workspace, justRead: FileText | undefined): Promise<Placed> {
  // A file that can no longer be read is as changed as a file can be.
  const now =
    change.hunks.length === 0 ? undefined : (justRead ?? (await workspace.read(change.file).catch(() => null)));
  // An unchanged file keeps the very lines that the hunks were made for, even where a CR has come to touch an LF.
  const lines = now?.text === change.base.join('') ? change.base : splitLines(now?.text ?? '');
  return { now: now ?? undefined, lines, hunks: now === null ? allOutOfDate(change) : place(change, now && lines) };
}

async function reviewWhole(change: Change, { before, after }: Whole, workspace: Workspace): Promise<Placed> {
  const state = await workspace.readState(change.file).catch(() => null);
  const shown = { now: undefined, lines: change.base };
  if (state !== null && sameState(state, after)) return { ...shown, hunks: [] };
  const isCurrent = state !== null && sameState(state, before) && !workspace.unsavedFiles().includes(change.file);
  return {
    ...shown,
    hunks: isCurrent ? change.hunks.map((it) => ({ ...it, outOfDate: false })) : allOutOfDate(change),
  };
}

function place(change: Change, lines: string[] | undefined): PlacedHunk[] {
  const asProposed = change.hunks.map((hunk) => ({ ...hunk, removed: lines ?? [], outOfDate: false }));
  switch (change.kind) {
    case 'edit':
      return lines ? placeHunks(change.base, change.hunks, lines) : allOutOfDate(change);
    case 'create':
      if (!lines) return asProposed;
      return sameLines(lines, applySplices([], change.hunks)) ? [] : allOutOfDate(change);
    case 'delete':
      if (!lines) return [];
      return sameLines(lines, change.base) ? asProposed : allOutOfDate(change);
  }
}

function allOutOfDate({ hunks }: Change): PlacedHunk[] {
  return hunks.map((hunk) => ({ ...hunk, start: 0, removed: [], outOfDate: true }));
}

async function reviewMove(file: string, target: string, workspace: Workspace): Promise<Review['move']> {
  const spelling = workspace.spellingOf(file, target);
  if (spelling === target) return undefined;
  if (spelling === file) return { name: workspace.nameOf(target), target, outOfDate: false, isSameFile: true };
  const kindOf = (path: string): Promise<string> =>
    workspace.resolve(path).then(
      ({ kind }) => kind,
      () => 'refused',
    );
  const [from, to] = await Promise.all([kindOf(file), kindOf(target)]);
  if (from === 'missing' && to === 'file') return undefined;
  return { name: workspace.nameOf(target), target, outOfDate: from !== 'file' || to !== 'missing' };
}

export function isSettled({ hunks, move }: Review): boolean {
  return hunks.length === 0 && !move;
}

export function currentHunks({ hunks }: Review): PlacedHunk[] {
  return hunks.filter((hunk) => !hunk.outOfDate);
}

/** The ids of the review's hunks and move, or of those among them that are, or are not, out of date. */
export function partsOf({ hunks, move }: Review, outOfDate?: boolean): string[] {
  const parts = move ? [...hunks, { ...move, id: MOVE }] : hunks;
  return parts.filter((part) => outOfDate === undefined || part.outOfDate === outOfDate).map(({ id }) => id);
}

/** The file's text with these hunks in it. Undefined means no file. */
export function textWith(review: Review, hunks: readonly Splice[] = currentHunks(review)): string | undefined {
  if (hunks.length === 0) return review.now?.text;
  return review.change.kind === 'delete' ? undefined : applySplices(review.lines, hunks).join('');
}

const MASS_DELETION_LINES = 30;

/** Models sometimes write "the rest is unchanged" in place of the rest. */
export function isMassDeletion(splices: readonly Splice[], lineCount: number): boolean {
  const { added, removed } = countLines(splices);
  return removed - added >= Math.max(MASS_DELETION_LINES, lineCount / 2);
}

export function deletesMost(review: Review): boolean {
  return review.change.kind === 'edit' && isMassDeletion(currentHunks(review), review.lines.length);
}

export function changesCodeThatRuns({ name, move }: Review): boolean {
  return runsCode(name) || (move !== undefined && runsCode(move.name));
}

const OPPOSITE = { edit: 'edit', create: 'delete', delete: 'create' } as const;

/** Writes the chosen parts that are up to date. `beforeWrite` first gets the change that would take each write back. */
export async function writeParts(
  review: Review,
  parts: readonly string[],
  workspace: Workspace,
  beforeWrite: (undo: Change) => void,
): Promise<void> {
  const { change, now, lines, move } = review;
  const hunks = currentHunks(review).filter(({ id }) => parts.includes(id));
  if (hunks.length > 0 && change.whole) {
    const { before, after } = change.whole;
    const folders = await workspace.missingFolders(change.file);
    const undo = { ...wholeChange(change.file, { before: after, after: before }), folders };
    await workspace.writeState(change.file, before, after, () => beforeWrite(undo));
  } else if (hunks.length > 0) {
    const folders = now?.saved ? [] : await workspace.missingFolders(change.file);
    const undo: Change = {
      file: change.file,
      kind: OPPOSITE[change.kind],
      base: applySplices(lines, hunks),
      hunks: invert(hunks),
      format: now?.format,
      folders,
    };
    const onReady = (): void => beforeWrite(undo);
    await workspace.write(change.file, now?.text, textWith(review, hunks), { format: change.format, onReady });
  }
  if (move && parts.includes(MOVE)) {
    if (move.outOfDate) throw new Failure('conflict', `${review.name} can no longer move to ${move.name}.`);
    const folders = await workspace.missingFolders(move.target);
    beforeWrite({ file: move.target, kind: 'edit', base: [], hunks: [], movedTo: change.file, folders });
    await workspace.move(change.file, move.target);
  }
}
