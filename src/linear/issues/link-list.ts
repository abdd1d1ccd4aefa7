import { withoutPercentEscapes } from '../../base/addresses';
import { inlineReader, type Token } from './markdown';

// Updates the links that we posted in a comment, and keeps what the user has added to it in Linear. Linear reformats
// Markdown when it stores it, so lines are compared by their link's address and their text without punctuation.

const BULLET = /^ ?(?:[-*+]|\d+[.)])\s+/;

interface Line {
  text: string;
  letters: string;
  /** Set on a list item that starts with a link. */
  address?: string;
  /** Whether the link is followed by a colon and a description. */
  isDescribed: boolean;
}

/** A comment in Linear, beside the text that we would post now. */
interface Comparison {
  lines: Line[];
  wanted: Line[];
  /** The items that we posted, and that nobody has edited or written under. */
  ours: Set<Line>;
}

/** The comment with our items replaced by those of `body`, and all else as it was. `earlier` is what we posted before. */
export async function withLinkList(comment: string, body: string, earlier: string[]): Promise<string> {
  const { lines, wanted, ours } = await compare(comment, body, earlier);
  const items = wanted.filter(({ address }) => address);
  const theirs = lines.filter((line) => !ours.has(line));
  const isUntouched = theirs.every((line) => !line.text.trim() || (!line.address && indexIn(wanted, line) >= 0));
  if (items.length === 0 || isUntouched) return body;

  const first = lines.findIndex((line) => ours.has(line));
  const at = first >= 0 ? first : lines.findIndex(({ address }) => address);
  if (at < 0) return `${body}\n\n${linesOutside(lines, wanted)}`;
  // Another kind of bullet would start another list.
  const bullet = BULLET.exec(lines[at]?.text ?? '')?.[0] ?? '';
  const added = items
    .filter(({ address }) => !theirs.some((line) => line.address === address))
    .map(({ text }) => text.replace(BULLET, bullet));
  return theirs
    .map(({ text }) => text)
    .toSpliced(at, 0, ...added)
    .join('\n');
}

/** Whether the comment lists each link of `body`, and no other link of ours. */
export async function hasLinkList(comment: string, body: string, earlier: string[]): Promise<boolean> {
  const { lines, wanted, ours } = await compare(comment, body, earlier);
  const isIn = (list: Line[], { address }: Line): boolean => !address || list.some((it) => it.address === address);
  return wanted.every((line) => isIn(lines, line)) && [...ours].every((line) => isIn(wanted, line));
}

const indexIn = (lines: Line[], line: Line | undefined): number =>
  lines.findIndex(({ letters }) => letters !== '' && letters === line?.letters);

function linesOutside(lines: Line[], wanted: Line[]): string {
  const others = lines.filter((line) => indexIn(wanted, line) < 0).map(({ text }) => text);
  return others.join('\n').replace(/^\n+|\n+$/g, '');
}

async function compare(comment: string, body: string, earlier: string[]): Promise<Comparison> {
  const tokensOf = await inlineReader();
  const read = (text: string): Line[] => text.split(/\r?\n/).map((line) => readLine(line, tokensOf));
  const [lines, wanted, posted] = [read(comment), read(body), earlier.flatMap(read)];
  const versions = (list: Line[], { address }: Line): Line[] => list.filter((it) => address && it.address === address);
  // Without a record of this comment, as when another machine posted it, only an item's shape and place can tell.
  const isOnRecord = lines.some((line) => versions(posted, line).length > 0);
  const [heading, footer] = [indexIn(lines, wanted[0]), indexIn(lines, wanted.at(-1))];

  const ours = lines.filter((line, index) => {
    if (!line.address || hasNoteUnder(lines, index)) return false;
    const known = versions([...posted, ...wanted], line);
    if (known.some(({ letters }) => letters === line.letters)) return true;
    if (isOnRecord || known.some(({ letters }) => line.letters.includes(letters))) return false;
    return line.isDescribed && index > heading && (footer < 0 || index < footer);
  });
  return { lines, wanted, ours: new Set(ours) };
}

function hasNoteUnder(lines: Line[], index: number): boolean {
  const next = lines.slice(index + 1).find(({ text }) => text.trim());
  return next !== undefined && !BULLET.test(next.text) && (next === lines[index + 1] || /^\s/.test(next.text));
}

function readLine(text: string, tokensOf: (text: string) => Token[]): Line {
  const tokens = tokensOf(text.replace(BULLET, ''));
  const wordsOf = (part: Token[]): string => part.map(({ content }) => content).join('');
  const link = BULLET.test(text) && tokens[0]?.type === 'link_open' ? String(tokens[0].attrGet('href')) : undefined;
  return {
    text,
    letters: wordsOf(tokens).replace(/[\s!-/:-@[-`{-~]/g, ''),
    address: link && withoutPercentEscapes(link).replace(/\/$/, ''),
    isDescribed: wordsOf(tokens.slice(tokens.findIndex(({ type }) => type === 'link_close'))).startsWith(': '),
  };
}
