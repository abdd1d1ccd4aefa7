import { oneLine, shorten } from '../../base/text';

export interface Weakening {
  path: string;
  /**
   * `expectation`: an assertion is still there, as strict as it was, with another expected value (snapshots and golden
   * files too). `weakened`: anything else.
   */
  kind: 'expectation' | 'weakened';
  /** One sentence for a person, which points at the place, and for an expectation quotes the old and the new. */
  reason: string;
}

const QUOTE_BYTES = 120;

export const weakened = (path: string, reason: string): Weakening => ({ path, kind: 'weakened', reason });

export const quote = (text: string): string => `“${shorten(oneLine(text.slice(0, 100_000)), QUOTE_BYTES)}”`;

/** Long texts are quoted from just before their first difference. */
export function changed(kind: Weakening['kind'], path: string, line: number, old: string, current: string): Weakening {
  const [from, to] = [oneLine(old), oneLine(current)];
  let same = 0;
  while (same < from.length && from[same] === to[same]) same++;
  const part = (text: string): string => quote(same > QUOTE_BYTES - 30 ? `…${text.slice(same - 40)}` : text);
  const what = kind === 'expectation' ? 'an expected value' : 'a test';
  return { path, kind, reason: `It changes ${what} at ${path}:${line} from ${part(from)} to ${part(to)}.` };
}
