import { normalised } from './titles';

const MAX_RANGE = 200;
/** The most commas and "and"s that one title is looked for across. */
const MAX_JOINED = 8;

const SEPARATOR = /([,;|，、；]|\s(?:and|[&+/])\s)(?![^()]{0,200}\))/;
const LIST_MARKER = /^\s*(?:\d+[.)]|[-*+•])\s+(?:\[[ x]\]\s+)?/;
const NOTHING = /^(?:none|n a|nothing|null|no dependenc(?:y|ies))$/;
const RANGE = /^(.{0,40}?)(\d+) ?(?:[-–—]|\.\.|to|through) ?(\S{0,40}?|feature )(\d+)$/i;
/** What is an id even in a sentence, as a bare number is not: `REQ-1.1`, `#2`, `feature 2`. */
const ID_IN_TEXT = /(?:\bfeatures? #?|#|\b[a-z]{1,20}(?:[-_][a-z]{1,20}){0,3}[-_]?)\d+(?:[._-]\d+)*[a-z]?\b/gi;

export interface Named {
  key: string;
  title: string;
  /** Its other names, such as an id or a number, the most specific kind first. A kind that it lacks is empty. */
  aliases: (string | undefined)[];
  /** Its category. Numbers often start again in each. */
  group: string;
}

/** One name in a list of dependencies. It has no key if it matches no feature, or several. */
interface Reference {
  name: string;
  key: string | undefined;
}

/** The same for `F-002`, `feature_2`, `#2` and `2`, but not for `1.2`, `1-2` and `12`. */
function idKey(id: string): string {
  const joined = id.normalize('NFKC').replace(/(?<=\d)(?:[._]|([-–])|(\s+))(?=\d)/g, (_, dash, space) => {
    return dash ? '~' : space ? '|' : '^';
  });
  return normalised(joined)
    .replace(/[#\s]/g, '')
    .replace(/^(?:features?|(?:feat|f|index|id|no)(?=\d))/, '')
    .replace(/(?<!\d)0+(?=\d)/g, '');
}

/** Gives a function that finds the features, or the `known` titles, that one line of dependencies names. */
export function referenceFinder(features: Named[], known: string[]): (line: string, from: Named) => Reference[] {
  const titles = new Map([
    ...known.map((title) => [normalised(title), normalised(title)] as const),
    ...features.toReversed().map(({ title, key }) => [normalised(title), key] as const),
  ]);
  const ids = new Map<string, { rank: number; owners: Named[] }>();
  for (const feature of features) {
    for (const [rank, alias] of feature.aliases.entries()) {
      const id = idKey(alias ?? '');
      const best = ids.get(id);
      if (best?.rank === rank) best.owners.push(feature);
      else if (id && rank < (best?.rank ?? Infinity)) ids.set(id, { rank, owners: [feature] });
    }
  }
  // If the spec numbers no feature itself, a number means a position in the list.
  if (![...ids.keys()].some((id) => /\d/.test(id))) {
    features.forEach((feature, index) => ids.set(String(index + 1), { rank: 0, owners: [feature] }));
  }

  const byTitle = (name: string): string | undefined => titles.get(normalised(name));

  function byId(name: string, from: Named): string | undefined {
    const owners = ids.get(idKey(name))?.owners ?? [];
    const meant = owners.length > 1 ? owners.filter(({ group }) => group === from.group) : owners;
    return meant.length === 1 ? meant[0]?.key : undefined;
  }

  function exactly(name: string, from: Named): string | undefined {
    const bare = name.replace(LIST_MARKER, '');
    return byTitle(name) ?? byTitle(bare) ?? byId(bare, from);
  }

  /** For a name with more to it: a note, a range, several ids, or a sentence around them. */
  function loosely(written: string, from: Named): Reference[] {
    const name = written.replace(LIST_MARKER, '').trim();
    const [head = '', note = ''] = name.split(/\s?\(|:\s|\s[-–—]\s(?!\d)/, 2);
    if (!/[\p{L}\p{N}]/u.test(name) || NOTHING.test(normalised(head))) return [];
    const each = (names: string[]): Reference[] => names.map((it) => ({ name: it, key: exactly(it, from) }));

    // In "2 (Cart)" the title counts for more than the number, and in "React (18)" the number is no id.
    const halves = /^\W*\d+$/.test(head) ? [byTitle(note), byId(head, from)] : [exactly(head, from), byTitle(note)];
    const key = halves.find(Boolean);
    if (key) return [{ name, key }];
    const lists = [rangeIn(head), head.split(/[\s/]+/)].map(each);
    const list = lists.find((it) => it.length > 0 && it.every((reference) => reference.key));
    const found = list ?? [lists[0] ?? [], each(name.match(ID_IN_TEXT) ?? [])].find((it) => it.some((r) => r.key));
    return found ?? [{ name, key: undefined }];
  }

  return (line, from) => {
    const whole = byTitle(line) ?? byTitle(line.replace(LIST_MARKER, ''));
    if (whole) return [{ name: line.trim(), key: whole }];
    // Names are at the even places, with what separates them in between.
    const pieces = line.split(SEPARATOR);
    const references: Reference[] = [];
    for (let start = 0; start < pieces.length; start += 2) {
      const upTo = (end: number): string => pieces.slice(start, end + 1).join('');
      let end = Math.min(pieces.length - 1, start + 2 * MAX_JOINED);
      while (end > start && !byTitle(upTo(end).replace(LIST_MARKER, ''))) end -= 2;
      const name = upTo(end);
      const key = exactly(name, from);
      references.push(...(key ? [{ name: name.trim(), key }] : loosely(name, from)));
      start = end;
    }
    return references;
  };
}

/** `REQ-1`, `REQ-2` and `REQ-3` for "REQ-1 to REQ-3". */
function rangeIn(text: string): string[] {
  const [, prefix = '', first, again = '', last] = RANGE.exec(text) ?? [];
  const length = Number(last) - Number(first) + 1;
  if (!(length > 1 && length <= MAX_RANGE && prefix.toLowerCase().endsWith(again.toLowerCase()))) return [];
  return Array.from({ length }, (_, index) => `${prefix}${Number(first) + index}`);
}
