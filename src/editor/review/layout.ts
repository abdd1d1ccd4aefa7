import { diffWordsWithSpace } from 'diff';
import { withoutEnding } from '../../workspace/changes/lines';
import { MOVE, type Review } from '../../workspace/changes/review';

const MAX_WORD_DIFF_LENGTH = 2_000;

/** Where one hunk, or the move, stands in the review document. Removed lines come first. */
export interface Span {
  part: string;
  /** Its first line in the file as it is now, counting from 0. */
  fileLine: number;
  start: number;
  addedStart: number;
  end: number;
  outOfDate: boolean;
}

export interface Layout {
  review: Review;
  text: string;
  spans: Span[];
}

/** The whole file, with each hunk's added lines put after the lines that it removes. */
export function layOut(review: Review): Layout {
  const { lines, hunks, move } = review;
  const pieces: string[][] = [];
  const spans: Span[] = [];
  let length = 0;
  let copied = 0;

  function add(part: string, fileLine: number, removed: string[], added: string[], outOfDate: boolean): void {
    const start = length;
    pieces.push(removed, added);
    length += removed.length + added.length;
    spans.push({ part, fileLine, start, addedStart: start + removed.length, end: length, outOfDate });
  }

  if (move) add(MOVE, 0, [review.name], [move.name], move.outOfDate);
  for (const { id, start, removed, added, outOfDate } of hunks) {
    const unchanged = lines.slice(copied, start);
    pieces.push(unchanged);
    length += unchanged.length;
    copied += unchanged.length + removed.length;
    add(id, start, removed, added, outOfDate);
  }
  pieces.push(lines.slice(copied));
  return {
    review,
    spans,
    text: pieces
      .flat()
      .map((line) => `${withoutEnding(line)}\n`)
      .join(''),
  };
}

/** The span that holds the line, else the next one, else the last. */
export function spanAt(spans: Span[], line: number): Span | undefined {
  return spans.find(({ start, end }) => line < end || line === start) ?? spans.at(-1);
}

/** The offsets of the words that differ, in each text. None when so much differs that marking it would not help. */
export function changedWords(removed: string, added: string): Record<'removed' | 'added', [number, number][]> {
  const words: ReturnType<typeof changedWords> = { removed: [], added: [] };
  if (!removed || !added || removed.length + added.length > MAX_WORD_DIFF_LENGTH) return words;
  const offsets = { removed: 0, added: 0 };
  let shared = 0;
  for (const part of diffWordsWithSpace(removed, added)) {
    const side = part.added ? 'added' : part.removed ? 'removed' : undefined;
    if (side) words[side].push([offsets[side], offsets[side] + part.value.length]);
    else shared += part.value.trim().length;
    if (!part.added) offsets.removed += part.value.length;
    if (!part.removed) offsets.added += part.value.length;
  }
  return shared >= Math.min(removed.trim().length, added.trim().length) / 2 ? words : { removed: [], added: [] };
}
