const MAX_NAMED = 6;
const MIN_LIKENESS = 0.6;
const UNUSUAL = /[^\n -~]/gu;

/** The line that looks most like `wanted` or holds what does, where either has a character outside plain ASCII. */
export function lineThatLooksLike(lines: string[], wanted: string): number | undefined {
  const looks = looksOf(wanted.trim());
  const pairs = Array.from({ length: looks.length - 1 }, (_, at) => looks.slice(at, at + 2)).slice(0, 200);
  const isPlain = (text: string): boolean => !/[^\t -~]/.test(text);
  let best: { likeness: number; number?: number } = { likeness: MIN_LIKENESS };
  for (const [number, line] of lines.entries()) {
    if (isPlain(line) && isPlain(wanted)) continue;
    const own = looksOf(line);
    const likeness = pairs.filter((pair) => own.includes(pair)).length / pairs.length;
    if (likeness > best.likeness) best = { likeness, number };
  }
  return best.number;
}

const looksOf = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/[\p{P}\p{S}]/gu, '.');

/** Names the characters that only one side has and that the eye may miss. `found` starts at line index `start`. */
export function nameLookAlikes(wanted: string[], found: string[], start: number): string[] {
  const named = wanted.flatMap((line, index) => {
    const other = found[index];
    if (other === undefined || other.includes(line)) return [];
    const number = start + index + 1;
    return [
      ...onlyIn(other, line).map((it) => `Line ${number} has ${describe(it)} at column ${other.indexOf(it) + 1}.`),
      ...onlyIn(line, other).map((it) => `old_content has ${describe(it)}, which line ${number} does not.`),
    ];
  });
  return named.slice(0, MAX_NAMED);
}

function onlyIn(text: string, other: string): string[] {
  return [...new Set(text.match(UNUSUAL))].filter((it) => text.split(it).length > other.split(it).length);
}

function describe(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return character === '\t' ? 'a tab' : `U+${code} (${character})`;
}
