import { diffChars } from 'diff';

const PREFIX = 'throughline';
const MAX_TYPOS = 3;

/** The characters to add and remove to make one text of the other, letter case aside. */
const distance = (a: string, b: string): number =>
  diffChars(a.toLowerCase(), b.toLowerCase())
    .filter(({ added, removed }) => added || removed)
    .reduce((sum, { value }) => sum + value.length, 0);

/** The one of `names` that was probably meant: it is a typo away, or is the same with parts left out. */
export function likelyName(written: string, names: string[]): string | undefined {
  const [closest] = names.toSorted((a, b) => distance(written, a) - distance(written, b));
  if (closest && distance(written, closest) <= MAX_TYPOS) return closest;
  const ending = `.${written.replace(`${PREFIX}.`, '')}`.toLowerCase();
  return names.find((name) => name.toLowerCase().endsWith(ending));
}

/** The file may be the editor's, so any other name is some other extension's. */
export function isMeantForUs(written: string, names: string[]): boolean {
  const [first = ''] = written.split('.');
  return (
    distance(first, PREFIX) <= MAX_TYPOS ||
    names.some((name) => name.toLowerCase() === `${PREFIX}.${written}`.toLowerCase())
  );
}
