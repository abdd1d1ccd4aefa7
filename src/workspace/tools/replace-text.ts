import { Failure } from '../../base/failure';
import { withLf } from '../changes/lines';
import { hasLineNumbers } from './line-numbers';
import { lineThatLooksLike, nameLookAlikes } from './look-alikes';

const MAX_LISTED = 10;
const MAX_EXCERPT_LINES = 40;

/** Replaces literally, whatever the line endings. A miss says enough for the next try to succeed. */
export function replaceText(fileText: string, oldText: string, newText: string, everywhere: boolean): string {
  const [text, target] = [withLf(fileText), withLf(oldText)];
  const offsets: number[] = [];
  for (let at = text.indexOf(target); at >= 0 && offsets.length <= MAX_LISTED; at = text.indexOf(target, at + 1)) {
    offsets.push(at);
  }
  if (offsets.length === 0) throw new Failure('not_found', `old_content is not in the file. ${nearest(text, target)}`);
  if (offsets.length > 1 && !everywhere) {
    const lines = offsets.slice(0, MAX_LISTED).map((at) => text.slice(0, at).split('\n').length);
    const where = `lines ${lines.join(', ')}${offsets.length > MAX_LISTED ? ' and more' : ''}`;
    throw new Failure(
      'refused',
      `old_content occurs at ${where}. Add nearby lines to make it unique, or set replace_all.`,
    );
  }
  return text.split(target).join(withLf(newText));
}

function nearest(text: string, target: string): string {
  const lines = text.split('\n');
  const wanted = target.replace(/\n$/, '').split('\n');
  const longest = wanted.reduce((best, line) => (line.length > best.length ? line : best));
  const startOf = (line: number | undefined): number | undefined => line && Math.max(0, line - wanted.indexOf(longest));
  const start =
    startByEqualLines(lines, wanted) ?? startOf(lineThatLooksLike(lines, longest) ?? lineBySharedWords(lines, longest));
  const numbers = hasLineNumbers(target) ? ['Leave out the line numbers that read_file shows.'] : [];
  if (start === undefined) return [...numbers, 'Nothing is close to it. Read the file again.'].join(' ');
  const excerpt = lines.slice(start, start + Math.min(wanted.length + 1, MAX_EXCERPT_LINES));
  const causes =
    numbers.length > 0 ? numbers : nameLookAlikes(wanted, lines.slice(start, start + wanted.length), start);
  const advice = [...causes, 'The nearest text is below. Copy it exactly, spaces included.'].join(' ');
  return [advice, ...excerpt.map((line, index) => `${start + index + 1}\t${line}`)].join('\n');
}

/** Each line that is equal but for its spaces votes for where the whole would start. */
function startByEqualLines(lines: string[], wanted: string[]): number | undefined {
  const squeeze = (line: string): string => line.replace(/\s+/g, '');
  const positions = new Map(wanted.map((line, index) => [squeeze(line), index]));
  const votes = new Map<number, number>();
  for (const [number, line] of lines.entries()) {
    const key = squeeze(line);
    const index = positions.get(key);
    if (index === undefined || !/\w/.test(key)) continue;
    const start = Math.max(0, number - index);
    votes.set(start, (votes.get(start) ?? 0) + key.length);
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function lineBySharedWords(lines: string[], wanted: string): number | undefined {
  const wordsOf = (line: string): Set<string> => new Set(line.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const words = wordsOf(wanted);
  let best: { score: number; number?: number } = { score: 0.3 };
  for (const [number, line] of lines.entries()) {
    const own = wordsOf(line);
    const score = (2 * [...own].filter((word) => words.has(word)).length) / (own.size + words.size);
    if (score > best.score) best = { score, number };
  }
  return best.number;
}
