/*
 * Specs look like XML but are prose: `a <b`, `Array<string>` and `<?php` are all text. An XML or HTML parser reads
 * each as the start of markup and swallows the real tags after it. So this only finds what is shaped like a whole tag
 * and pairs those up, and all text is sliced from the source.
 */

export interface Tag {
  /** In lower case, with `_` for `-`. */
  name: string;
  attributes: string;
  kind: 'open' | 'close' | 'empty';
  start: number;
  end: number;
  /** It stands first on its line or right after another tag, as markup does and a mention in a sentence does not. */
  standsFirst: boolean;
  /** The index of the tag that closes it. */
  closedBy?: number;
}

/** In quotes, an attribute may hold a `>`, or a `<` that starts no tag. */
const QUOTED = String.raw`"(?:[^"<]|<[\s\d=]){0,5000}"`;
const TAG = String.raw`<([ \t]?\/|)([ \t]{0,8})(\p{L}[\p{L}\p{M}\p{N}_.:-]*)(\s(?:[^<>=]|=${QUOTED}|=(?!${QUOTED})){0,5000}|\/)?>`;
export const COMMENT = String.raw`<!--(?:(?!<!--)[^]){0,100000}?-->`;
export const CDATA = String.raw`<!\[CDATA\[(?:(?!<!\[CDATA\[)[^]){0,100000}?\]\]>`;
export const CODE = '(?<![`~])(?:```(?!`)[^]*?```|~~~(?!~)[^]*?~~~|````(?!`)[^]*?````|`[^`\\n]+`)';

export const isFeatureName = (name: string): boolean => /^feature(?:[_.:\d]|$)/.test(name);

/** `isStructure` names the tags that a spec is built from. */
export function scanTags(text: string, isStructure: (name: string) => boolean): Tag[] {
  const tags: Tag[] = [];
  const pattern = new RegExp([TAG, COMMENT, CDATA, CODE].join('|'), 'gu');
  for (let match; (match = pattern.exec(text));) {
    const tag = toTag(match);
    if (tag) {
      const gap = text.slice(tags.at(-1)?.end ?? 0, tag.start);
      tags.push({ ...tag, standsFirst: !gap.slice(gap.lastIndexOf('\n') + 1).trim() });
    } else if (!isQuotation(match[0], tags.length === 0, isStructure)) {
      pattern.lastIndex = match.index + 1;
    }
  }
  pair(tags);
  return tags;
}

function toTag({ 0: whole, 1: slash, 2: space, 3: name, 4: rest = '', index }: RegExpExecArray): Tag | undefined {
  // "a < b and c > d" is a comparison.
  if (name === undefined || (space && rest.trim())) return undefined;
  return {
    name: name.toLowerCase().replaceAll('-', '_'),
    attributes: rest,
    kind: slash ? 'close' : rest.endsWith('/') ? 'empty' : 'open',
    start: index,
    end: index + whole.length,
    standsFirst: false,
  };
}

/** Whether a span is really code or a comment. One from a stray backtick or `<!--` runs on into the next field. */
function isQuotation(span: string, isFirst: boolean, isStructure: (name: string) => boolean): boolean {
  if (span.startsWith('<![')) return true;
  // A whole spec is often pasted with the fence around it.
  if (isFirst && /^[`~]{3,}\w*\s*(?:<\?xml[^>]*>\s*)?<project_spec/i.test(span)) return false;
  const opened = new Set<string>();
  let hasLeft = false;
  for (const match of span.matchAll(new RegExp(TAG, 'gu'))) {
    const tag = toTag(match);
    if (!tag || !isStructure(tag.name)) continue;
    if (hasLeft) return false;
    if (tag.kind === 'open') opened.add(tag.name);
    else if (tag.kind === 'close') hasLeft = !opened.has(tag.name);
  }
  return true;
}

function pair(tags: Tag[]): void {
  const open: Tag[] = [];
  const depths = new Map<string, number[]>();
  const namesOf = ({ name }: Tag): string[] => (isFeatureName(name) ? [name, 'any feature'] : [name]);

  for (const [index, tag] of tags.entries()) {
    if (tag.kind === 'open') {
      for (const name of namesOf(tag)) {
        if (!depths.has(name)) depths.set(name, []);
        depths.get(name)?.push(open.length);
      }
      open.push(tag);
    } else if (tag.kind === 'close') {
      // A feature that was copied and renumbered often keeps its old closing tag.
      const depth = namesOf(tag)
        .slice(0, tag.standsFirst ? 2 : 1)
        .map((name) => depths.get(name)?.at(-1))
        .find((found) => found !== undefined);
      const ended = open.splice(depth ?? open.length);
      for (const name of ended.flatMap(namesOf)) depths.get(name)?.pop();
      if (ended[0]) ended[0].closedBy = index;
    }
  }
}
