import { oneLine } from '../../base/text';
import { attributesOf, type Element, fieldOf } from './outline';
import { markdownOf, textAround, unescaped, withoutComments } from './prose';
import { isFeatureName } from './tags';

const ID_NAMES = /^(?:feature|req|requirement)?(?:id|uid|key|ref|slug)$/;
const NUMBER_NAMES = /^(?:feature)?(?:index|idx|number|num|no|n)$/;
const POINTER_NAMES = /^(?:feature|on|target|name|title)$/;

export const holdsFeatures = ({ children }: Element): boolean =>
  children.some((child) => isFeatureName(child.name) || holdsFeatures(child));

const compact = (name: string): string => name.replace(/[_-]/g, '');

/** The first value that an element has under such a name, as a tag or else as an attribute. Empty if it has none. */
export function valueOf(text: string, element: Element, names: RegExp): string {
  const child = element.children.find((it) => names.test(compact(it.name)) && !holdsFeatures(it));
  const attribute = [...attributesOf(element)].find(([name]) => names.test(compact(name)))?.[1];
  return oneLine(child ? withoutComments(markdownOf(text, child)) : unescaped(attribute ?? ''));
}

/** What other features may call this one, the most specific first. */
export function aliasesOf(text: string, element: Element, title: string): (string | undefined)[] {
  const id = valueOf(text, element, ID_NAMES);
  const name = valueOf(text, element, /^name$/);
  const [, inTitle, rest] = /^\W?((?:[a-z]+[-_ ]|f)?\d+(?:\.\d+)*)(?:[.:)\]]| [-–—]) (.+)/i.exec(title) ?? [];
  return [
    id,
    valueOf(text, element, NUMBER_NAMES),
    element.name,
    // `feature_6_themes` also goes by "6".
    /^feature[_.:]?(\d+(?:[_.]\d+)*)/.exec(element.name)?.[1],
    name === title ? undefined : name,
    inTitle,
    // The title without its number.
    rest,
    /^\D+(\d+(?:\.\d+)*)$/.exec(id)?.[1],
  ];
}

/** The lines of all the tags and attributes in which an element lists other features for that `field`. */
export function linesOf(text: string, element: Element, field: 'blockers' | 'blocks'): string[] {
  const attributes = [...attributesOf(element)].filter(([name]) => fieldOf(compact(name)) === field);
  return [
    ...attributes.map(([, value]) => oneLine(unescaped(value))),
    ...element.children.filter(({ name }) => fieldOf(name) === field).flatMap((child) => listedIn(text, child)),
  ];
}

function listedIn(text: string, element: Element): string[] {
  const pointer = [ID_NAMES, NUMBER_NAMES, POINTER_NAMES]
    .map((names) => [...attributesOf(element)].find(([name]) => names.test(compact(name)))?.[1])
    .find(Boolean);
  // Beside a pointer, as in `<dependency ref="2">for the login</dependency>`, the text is only a note.
  if (pointer) return [unescaped(pointer)];
  return [
    ...textAround(text, element, element.children).flatMap((gap) => unescaped(withoutComments(gap)).split('\n')),
    ...element.children.flatMap((child) => listedIn(text, child)),
  ];
}
