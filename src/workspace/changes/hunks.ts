import { diffArrays } from 'diff';
import { endingOf, withLf, withoutEnding } from './lines';

/** Replaces `removed`, found at line index `start`, with `added`. */
export interface Splice {
  start: number;
  removed: string[];
  added: string[];
}

/** Its id lasts only while its lines do, so a click cannot accept something that the user has not seen. */
export interface Hunk extends Splice {
  id: string;
}

export interface PlacedHunk extends Hunk {
  outOfDate: boolean;
}

// Diffing takes time in the square of this. Past it, lines are compared by their place, or not at all.
const MAX_EDIT_LENGTH = 2_000;

const endOf = (splice: Splice): number => splice.start + splice.removed.length;
export const growthOf = (splices: readonly Splice[]): number =>
  splices.reduce((sum, { added, removed }) => sum + added.length - removed.length, 0);

export function sameLines(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((line, index) => sameLine(line, b[index]));
}

function sameLine(a: string | undefined, b: string | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && withLf(a) === withLf(b));
}

/** The differences, taking all kinds of line ending as equal. */
export function splicesBetween(before: readonly string[], after: readonly string[]): Splice[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && sameLine(before[head], after[head])) head++;
  while (head + tail < shorter && sameLine(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);

  const splices: Splice[] = [];
  let [from, to] = [0, 0];
  const end: Pair = [removed.length, added.length];
  for (const [old, fresh] of [...keptLines(removed.map(withLf), added.map(withLf)), end]) {
    if (old > from || fresh > to)
      splices.push({ start: head + from, removed: removed.slice(from, old), added: added.slice(to, fresh) });
    [from, to] = [old + 1, fresh + 1];
  }
  return splices.map((splice, index) => slideDown(splice, before, splices[index + 1]));
}

/** A line's index before and after. */
type Pair = [number, number];

/** The lines that stay, in order. As in git, one that only one side has is set aside first, since it cannot stay. */
function keptLines(before: string[], after: string[]): Pair[] {
  const sharedOf = (lines: string[], other: Set<string>): number[] =>
    [...lines.keys()].filter((at) => other.has(lines[at] ?? ''));
  const [old, fresh] = [sharedOf(before, new Set(after)), sharedOf(after, new Set(before))];
  const parts = diffArrays(
    old.map((at) => before[at]),
    fresh.map((at) => after[at]),
    { maxEditLength: MAX_EDIT_LENGTH },
  );
  if (!parts)
    return before.flatMap((line, at): Pair[] =>
      before.length === after.length && line === after[at] ? [[at, at]] : [],
    );

  const kept: Pair[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (!added && !removed) for (let at = 0; at < count; at++) kept.push([old[from + at] ?? 0, fresh[to + at] ?? 0]);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return kept;
}

/** A new function can be read as starting with the closing brace of the one before. Like git, take the last reading. */
function slideDown(splice: Splice, before: readonly string[], next: Splice | undefined): Splice {
  const { start, added, removed } = splice;
  if (added.length > 0 && removed.length > 0) return splice;
  const lines = added.length > 0 ? added : removed;
  const room = (next ? next.start - 1 : before.length) - endOf(splice);
  let steps = 0;
  while (steps < Math.min(room, lines.length) && sameLine(lines[steps], before[endOf(splice) + steps])) steps++;
  const slid = [...lines.slice(steps), ...before.slice(endOf(splice), endOf(splice) + steps)];
  return { start: start + steps, added: added.length > 0 ? slid : [], removed: removed.length > 0 ? slid : [] };
}

/** Gives each added line the ending of the line that it replaces, or else of its neighbour. */
export function withLocalEndings<S extends Splice>(splice: S, lines: readonly string[]): S {
  const { start, removed } = splice;
  const neighbour = endingOf(removed.at(-1)) || endingOf(lines[start - 1]) || endingOf(lines[start]);
  const added = splice.added.map((line, index) => {
    const ending = endingOf(removed[index]) || neighbour;
    return ending && endingOf(line) ? withoutEnding(line) + ending : line;
  });
  return { ...splice, added };
}

/** `splices` are in order and do not overlap. */
export function applySplices(lines: readonly string[], splices: readonly Splice[]): string[] {
  const pieces = splices.flatMap((splice, index) => {
    const previous = splices[index - 1];
    return [lines.slice(previous ? endOf(previous) : 0, splice.start), splice.added];
  });
  const last = splices.at(-1);
  return [...pieces, lines.slice(last ? endOf(last) : 0)].flat();
}

/** Where `others` stand once `applied` are in the text. */
export function shiftPast<S extends Splice>(others: readonly S[], applied: readonly Splice[]): S[] {
  return others.map((other) => {
    const earlier = applied.filter((splice) => splice !== other && endOf(splice) <= other.start);
    return { ...other, start: other.start + growthOf(earlier) };
  });
}

/** The hunks that take the applied ones back. */
export function invert(applied: readonly Hunk[]): Hunk[] {
  return shiftPast(applied, applied).map(({ id, start, added, removed }) => ({
    id,
    start,
    added: removed,
    removed: added,
  }));
}

/**
 * Finds hunks made against `base` in the file as it is now: a three-way merge that never resolves an overlap.
 * A hunk that the file already has is left out. An out-of-date one removes nothing, and stands after the overlap.
 */
export function placeHunks(base: readonly string[], hunks: readonly Hunk[], now: readonly string[]): PlacedHunk[] {
  const theirs = splicesBetween(base, now);
  if (theirs.length > 0 && sameLines(applySplices(base, hunks), now)) return [];

  return hunks.flatMap((hunk): PlacedHunk[] => {
    const touching = theirs.filter((splice) => overlap(splice, hunk));
    if (touching.some((splice) => isSame(splice, hunk))) return [];

    const earlier = theirs.filter((splice) => endOf(splice) <= hunk.start && !touching.includes(splice));
    const start = hunk.start + growthOf(earlier);
    const last = touching.at(-1);
    if (last)
      return [{ ...hunk, start: endOf(last) + growthOf([...earlier, ...touching]), removed: [], outOfDate: true }];

    const placed = { ...hunk, start, removed: now.slice(start, start + hunk.removed.length), outOfDate: false };
    if (joinsLines(placed, now)) return [{ ...placed, removed: [], outOfDate: true }];
    return [endingsChanged(hunk, base, start, now) ? withLocalEndings(placed, now) : placed];
  });
}

function overlap(a: Splice, b: Splice): boolean {
  const insertAtOnePlace = a.start === b.start && a.removed.length === 0 && b.removed.length === 0;
  return insertAtOnePlace || (a.start < endOf(b) && b.start < endOf(a));
}

function isSame(a: Splice, b: Splice): boolean {
  return a.start === b.start && a.removed.length === b.removed.length && sameLines(a.added, b.added);
}

/** One side dropped the final newline while the other added lines after it. */
function joinsLines(hunk: Splice, lines: readonly string[]): boolean {
  const followsOpenLine = hunk.start > 0 && !endingOf(lines[hunk.start - 1]);
  const leavesOpenLine = hunk.added.length > 0 && !endingOf(hunk.added.at(-1)) && endOf(hunk) < lines.length;
  return followsOpenLine || leavesOpenLine;
}

/** The user converted the file, or began typing in a buffer, which has only one kind of ending. */
function endingsChanged(hunk: Splice, base: readonly string[], start: number, now: readonly string[]): boolean {
  const offset = hunk.removed.length > 0 || hunk.start === 0 ? 0 : -1;
  const [was, is] = [base[hunk.start + offset], now[start + offset]];
  return sameLine(was, is) && was !== is;
}

export function countLines(splices: readonly Splice[]): { added: number; removed: number } {
  return {
    added: splices.reduce((sum, splice) => sum + splice.added.length, 0),
    removed: splices.reduce((sum, splice) => sum + splice.removed.length, 0),
  };
}
