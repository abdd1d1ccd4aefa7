import { plural } from '../../base/text';
import type { PlacedHunk } from '../../workspace/changes/hunks';
import { endingOf, withoutEnding } from '../../workspace/changes/lines';
import type { Review } from '../../workspace/changes/review';
import type { Paint, Style } from '../terminal/screen';
import { spelledOut } from '../terminal/text';

const CONTEXT_LINES = 3;
const MAX_REMOVED_LINES = 40;

/** One hunk among its neighbouring lines. Every added line is shown in full, since accepting writes it. */
export function showHunk({ lines }: Review, hunk: PlacedHunk, paint: Paint): string {
  const { start, removed, added } = hunk;
  const end = start + removed.length;
  const first = Math.max(0, start - CONTEXT_LINES);
  const width = String(end + added.length + CONTEXT_LINES).length + 1;
  const rows = (texts: string[], from: number, sign: string, style: Style): string[] =>
    texts.map((text, index) => {
      const number = paint('dim', String(from + index + 1).padStart(width));
      const remark = sign !== ' ' && !endingOf(text) ? paint('dim', '  (no final newline)') : '';
      return `${number} ${paint(style, `${sign} ${spelledOut(withoutEnding(text))}`)}${remark}`;
    });
  const unshown = removed.length - MAX_REMOVED_LINES;

  return [
    ...rows(lines.slice(first, start), first, ' ', 'dim'),
    ...rows(removed.slice(0, MAX_REMOVED_LINES), start, '-', 'red'),
    ...(unshown > 0 ? [paint(['red', 'bold'], `${' '.repeat(width)} - … and ${plural(unshown, 'more line')}`)] : []),
    ...rows(added, start, '+', 'green'),
    ...rows(lines.slice(end, end + CONTEXT_LINES), start + added.length, ' ', 'dim'),
  ].join('\n');
}
