import { oneLine } from '../../base/text';
import type { Element } from './outline';
import { CDATA, CODE, COMMENT } from './tags';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const ESCAPED = new RegExp(`${CDATA}|${CODE}|&(amp|lt|gt|quot|apos|#\\d{1,6}|#x[\\da-fA-F]{1,5});`, 'g');
const LIST_ITEM = /^(?:test_?)?(?:step|item|li|criterion|criteria|test)(?:_?\d+)?$/;
// An `<item>` with tags in it may be a sample of XML, which a step is not.
const isStep = ({ name }: Element): boolean => name.includes('step');

/** XML's escapes, undone. Code is left as it was typed. */
export function unescaped(text: string): string {
  return text.replace(ESCAPED, (found, entity: string | undefined) => {
    if (entity === undefined) return found.startsWith('<') ? found.slice('<![CDATA['.length, -']]>'.length) : found;
    return ENTITIES[entity] ?? String.fromCodePoint(Number(entity.replace('#', '0')) || 0xfffd).toWellFormed();
  });
}

export function withoutComments(text: string): string {
  return text.replace(new RegExp(`${CDATA}|${CODE}|(${COMMENT})`, 'g'), (found, comment) => (comment ? '' : found));
}

/** Without the spec's own indentation, which Markdown would show as code. The first line follows a tag, so has none. */
export function dedented(text: string): string {
  const [first = '', ...rest] = text.split('\n').map((line) => line.trimEnd().replace(/^\s+/, spaces));
  const indent = rest.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return [first, ...rest.map((line) => line.slice(indent))].join('\n').trim();
}

const spaces = (indent: string): string => indent.replaceAll('\t', '    ').replace(/\s/g, ' ');

/** The stretches of an element's text that lie outside the given children. */
export function textAround(text: string, element: Element, children: Element[]): string[] {
  const starts = [element.innerStart, ...children.map(({ end }) => end)];
  return starts.map((start, index) => text.slice(start, children[index]?.start ?? element.innerEnd));
}

/** An element's text as Markdown. It stays as written, except that a run of `<step>` or `<item>` becomes a list. */
export function markdownOf(text: string, element: Element): string {
  const { children, innerStart, innerEnd } = element;
  const isList =
    children.length > 0 &&
    children.every((child) => LIST_ITEM.test(child.name) && (child.children.length === 0 || isStep(child))) &&
    textAround(text, element, children).every((gap) => !withoutComments(gap).trim());
  if (!isList) return dedented(unescaped(text.slice(innerStart, innerEnd)));
  const items = children.map((child) => markdownOf(text, child));
  return listOf(items, children.some(isStep) ? (index) => `${index + 1}. ` : () => '- ');
}

export function listOf(items: string[], marker: (index: number) => string): string {
  return items
    .map((item, index) => marker(index) + item.replaceAll('\n', `\n${' '.repeat(marker(index).length)}`))
    .join('\n');
}

/** "Implementation approach" for `implementation_approach`. */
export function headingOf(name: string): string {
  return oneLine(name.replace(/[_.:]/g, ' ')).replace(/^./, (letter) => letter.toUpperCase());
}
