import { Failure } from '../../base/failure';

const NUMBERED = /^ *\d+\t/m;
const TABLE = /\.(tsv|tab|csv|dat|bed)$/i;

/** Whether the text looks copied from `read_file`, numbers and all: most of its lines, or two that count up. */
export function hasLineNumbers(text: string): boolean {
  if (!NUMBERED.test(text)) return false;
  const lines = text.split('\n').filter((line) => line.trim());
  // An editor trims the tab of an empty line, which leaves its number alone.
  const numbers = lines.map((line) => Number(/^ *(\d+)(?:\t|\r?$)/.exec(line)?.[1]));
  const countsUp = numbers.some((number, index) => numbers[index + 1] === number + 1);
  return countsUp || numbers.filter((number) => number > 0).length > lines.length / 2;
}

/** A table may really start each row with a number and a tab, and so may a file that already does. */
export function refuseLineNumbers(name: string, before: string | undefined, added: string): void {
  if (TABLE.test(name) || !hasLineNumbers(added) || NUMBERED.test(before ?? '')) return;
  throw new Failure(
    'refused',
    'The new text starts its lines with a number and a tab, as read_file shows them. Those are not part of the file, ' +
      'so leave them out. If you do mean them, write the file with a command.',
  );
}
