import { codeBlock, codeSpan } from '../../base/markdown';
import { shorten } from '../../base/text';
import type { Secrets } from '../../workspace/secrets/secrets';
import { MAX_TITLE_LENGTH } from '../issue';

const QUOTED_BYTES = 8_000;
const LONGEST_LINE = 1_000;
const MARK = String.raw`\s*@?(TODO|FIXME|HACK|XXX)(\([^)]*\))?(?:[\s:][\s:–—-]*|$)(.*)`;
const IN_COMMENT = new RegExp(String.raw`(?:^\s*[*;]+|\/\/+!?|\/\*+|#+|--|%+|"""|'{3})${MARK}`, 'di');
// Outside a comment's first line only capitals count, since `todo` is also a common name.
const ON_ITS_OWN = new RegExp(String.raw`^\s*(?:- (?:\[ \])?)?${MARK}`, 'd');

interface Todo {
  title: string;
  /** How to write the new issue's identifier into the line. */
  tag(identifier: string): { column: number; text: string };
}

export function findTodo(line: string): Todo | undefined {
  const start = line.slice(0, LONGEST_LINE);
  const match = IN_COMMENT.exec(start) ?? ON_ITS_OWN.exec(start);
  const [, , owner = '', rest = ''] = match ?? [];
  const end = match?.indices?.[1]?.[1];
  if (end === undefined) return undefined;
  const words = rest.replace(/\s*(\*\/\}?|-->|"""|''').*$/, '').trim();
  return {
    title: shorten(words.charAt(0).toUpperCase() + words.slice(1), MAX_TITLE_LENGTH - 1),
    tag: (identifier) =>
      owner
        ? { column: end + 1, text: owner === '()' ? identifier : `${identifier}, ` }
        : { column: end, text: `(${identifier})` },
  };
}

/** What a new issue starts with. */
export interface Seed {
  title: string;
  /** Markdown that quotes the code, and the place that it names. */
  code?: { quote: string; place: string };
}

interface Excerpt {
  file: string;
  name: string;
  language: string;
  /** The line on which the code starts, and its number from 1. */
  line: string;
  lineNumber: number;
  code: string;
}

/** A new issue's title and quote. It redacts first, since a secret that is cut or capitalised is not recognised. */
export async function seedFrom(excerpt: Excerpt, secrets: Secrets): Promise<Seed> {
  const { name, language, line, lineNumber, code } = excerpt;
  await secrets.refresh();
  const title = findTodo(secrets.redact(line))?.title ?? '';
  if (secrets.withholds(excerpt)) return { title };
  const place = `${name}:${lineNumber}`;
  return { title, code: { place, quote: quoteCode(place, language, secrets.redact(code)) } };
}

/** Markdown that says where the code is and quotes it. */
function quoteCode(place: string, language: string, code: string): string {
  const quoted = shorten(code.replaceAll('\r\n', '\n').trimEnd(), QUOTED_BYTES);
  return `In ${codeSpan(place)}:\n\n${codeBlock(quoted, language)}`;
}
