import { isFeatureName, scanTags, type Tag } from './tags';

const MAX_DEPTH = 40;

/** What each of a feature's tags is for, by its name without underscores. */
const FIELDS = new Map(
  Object.entries({
    title: ['title'],
    description: ['description'],
    priority: ['priority'],
    category: ['category'],
    steps: ['teststeps', 'testingsteps'],
    criteria: ['acceptancecriteria'],
    blockers: ['blockedby', 'blockers', 'dependson', 'depends', 'dependencies', 'dependency', 'requires'],
    blocks: ['blocks'],
  } as const).flatMap(([field, names]) => names.map((name): [string, string] => [name, field])),
);

export const fieldOf = (name: string): string | undefined => FIELDS.get(name.replaceAll('_', ''));

export interface Element {
  name: string;
  attributes: string;
  /** Offsets in the text, with the element's own tags. */
  start: number;
  end: number;
  /** The same without them. */
  innerStart: number;
  innerEnd: number;
  children: Element[];
}

/** The spec's elements. A feature or field that is never closed ends where the next one starts. Any other is text. */
export function outline(text: string): Element[] {
  const isStructure = (name: string): boolean => isFeatureName(name) || fieldOf(name) !== undefined;
  const tags = scanTags(text, isStructure);

  /** The index of the first tag that is no longer part of an element that was left open, or of its own closing tag. */
  function endOfUnclosed(open: Tag, from: number, to: number): { index: number; closes: boolean } {
    const ends = isFeatureName(open.name) ? isFeatureName : isStructure;
    const isShort = ['title', 'priority', 'category'].includes(open.name);
    for (let index = from; index < to; index++) {
      const tag = tags[index] as Tag;
      if (tag.kind !== 'open') continue;
      // A sentence inside it mentions the same tag, and that mention was paired with its closing tag.
      if (tag.name === open.name && tag.closedBy && !tag.standsFirst) return { index: tag.closedBy, closes: true };
      if ((tag.standsFirst || isShort) && ends(tag.name)) return { index, closes: false };
      index = tag.closedBy ?? index;
    }
    return { index: to, closes: false };
  }

  function between(from: number, to: number, depth: number): Element[] {
    const elements: Element[] = [];
    for (let index = from; index < to && depth < MAX_DEPTH; index++) {
      const tag = tags[index] as Tag;
      const { name, attributes, start, closedBy } = tag;
      if (tag.kind === 'empty' && (isStructure(name) || (tag.standsFirst && attributes.includes('=')))) {
        elements.push({ name, attributes, start, end: tag.end, innerStart: tag.end, innerEnd: tag.end, children: [] });
      }
      const isClosed = closedBy !== undefined && closedBy < to;
      if (tag.kind !== 'open' || !(isClosed || (tag.standsFirst && isStructure(name)))) continue;
      const last = isClosed ? { index: closedBy, closes: true } : endOfUnclosed(tag, index + 1, to);
      const innerEnd = tags[last.index]?.start ?? text.length;
      const end = last.closes ? (tags[last.index] as Tag).end : innerEnd;
      const children = between(index + 1, last.index, depth + 1);
      elements.push({ name, attributes, start, end, innerStart: tag.end, innerEnd, children });
      index = last.closes ? last.index : last.index - 1;
    }
    return elements;
  }

  return between(0, tags.length, 0);
}

export function attributesOf({ attributes }: Element): Map<string, string> {
  const found = attributes.matchAll(
    /(?<![\w-])([\w-]+)\s*=\s*(?:"([^"=]*)"|["“”]([^"“”]*)["“”]|['‘’]([^'‘’]*)['‘’]|([^\s/]+))/g,
  );
  return new Map([...found].map(([, name = '', a, b, c, d]) => [name.toLowerCase(), a ?? b ?? c ?? d ?? '']));
}
