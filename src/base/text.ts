const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return /[\u0080-\uffff]/.test(text) ? encoder.encode(text).length : text.length;
}

/** The longest start of the text that fits in `bytes` of UTF-8, never splitting a character. */
export function clipToBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes)).read);
}

/** Shortens for display, marking the cut. */
export function shorten(text: string, bytes: number): string {
  const start = clipToBytes(text, bytes);
  return start.length === text.length ? text : `${start}…`;
}

/** Turns each run of white space into one space, and trims the ends. */
export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** "a, b and 3 more", when `most` is 2. */
export function namesUpTo(names: string[], most: number): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** "$1.50". Less than a cent is "$0.0042", or, `inCents`, the nearest cent or "<$0.01". */
export function dollars(usd: number, { inCents = false } = {}): string {
  if (inCents && usd > 0 && usd < 0.005) return '<$0.01';
  return `$${usd.toFixed(!inCents && usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** A whole number, such as 12,000. `toLocaleString` would take 15 ms to load its data. */
export const withCommas = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${withCommas(count)} ${count === 1 ? noun : nouns}`;
}

/** The text as one word of a POSIX shell's command. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
