import { paragraphs } from '../../base/markdown';
import { oneLine, plural } from '../../base/text';
import { type Feature, parsePriority, remarkAbout } from '../feature';
import { aliasesOf, holdsFeatures, linesOf, valueOf } from './fields';
import { attributesOf, type Element, fieldOf } from './outline';
import { dedented, headingOf, markdownOf, textAround, unescaped, withoutComments } from './prose';
import { inside, type Surroundings, whyUnticked } from './surroundings';
import { isFeatureName } from './tags';

const isNumbered = (name: string): boolean => /^feature[_.:]?[\d_.]*$/.test(name);
/** The digit of a priority such as "P1". */
const levelOf = (priority: string): number => Number(/^\W*p-?(\d)(?!\d)/i.exec(priority)?.[1]);

interface Found extends Omit<Feature, 'priority'> {
  /** As it is written, since what "P1" means depends on the other features. */
  priority: string;
  /** Its tag, if it has no title of its own. */
  untitledTag: string | undefined;
  groupWaits: string[];
}

/** `leftOut` has the tags that look like features and are not taken as such. */
export function findFeatures(
  text: string,
  elements: Element[],
): { features: Feature[]; leftOut: Element[]; remarks: string[] } {
  const { found, leftOut } = search(text, elements, {});
  const startsAtZero = found.some(({ priority }) => levelOf(priority) === 0);
  const unranked: Found[] = [];
  const features = found.map((feature) => {
    const shifted = startsAtZero ? levelOf(feature.priority) + 1 : NaN;
    const priority = Math.min(shifted, 4) || parsePriority(feature.priority);
    if (priority === undefined) unranked.push(feature);
    const asWritten = priority === undefined || shifted > 4 ? [{ heading: 'Priority', body: feature.priority }] : [];
    return { ...feature, priority: priority ?? 0, sections: [...feature.sections, ...asWritten] };
  });
  const untitled = found.filter(({ untitledTag }) => untitledTag);
  const waits = remarkAbout(
    'Not linked, since only a feature can wait and a group cannot',
    found.flatMap((it) => it.groupWaits),
  );
  return { features, leftOut, remarks: [...untitledRemark(untitled), ...unrankedRemark(unranked), ...waits] };
}

function untitledRemark([first, ...others]: Found[]): string[] {
  if (!first) return [];
  return others.length === 0
    ? [`<${first.untitledTag ?? ''}> has no title, so it is called “${first.title}”.`]
    : [`${plural(others.length + 1, 'feature')} have no title, so each is named after its first line or its tag.`];
}

function unrankedRemark(unranked: Found[]): string[] {
  const [first] = unranked;
  if (!first) return [];
  const values = [...new Set(unranked.map(({ priority }) => `“${priority}”`))];
  const subject = unranked.length === 1 ? `“${first.title}” gets` : `${plural(unranked.length, 'feature')} get`;
  return [`${subject} no priority, since ${values.join(', ')} ${values.length > 1 ? 'are' : 'is'} not from 1 to 4.`];
}

function search(text: string, elements: Element[], around: Surroundings): { found: Found[]; leftOut: Element[] } {
  const results = elements.map((element) => {
    const mayBeOne = isFeatureName(element.name);
    const within = holdsFeatures(element) ? inside(text, element, around) : around;
    // What a field holds is its text, even if that is a sample feature. A category may be a group, though.
    const inner = element.children
      .filter(({ name }) => !mayBeOne || !fieldOf(name) || name === 'category')
      .map((child) => ({ child, ...search(text, [child], within) }));
    const nested = inner.filter(({ found }) => found.length > 0);
    const holders = new Set(nested.map(({ child }) => child));
    const own = mayBeOne ? readFeature(text, element, holders, around) : undefined;
    const fields = new Set(element.children.map(({ name }) => fieldOf(name)));
    const resemblesOne = fields.has('title') && (mayBeOne || fields.has('steps') || fields.has('priority'));
    const isLeftOut = !own && nested.length === 0 && (resemblesOne || /feature(?!d)/.test(element.name));

    const deeper = own || isLeftOut ? nested : inner;
    return {
      found: [...(own ? [own] : []), ...deeper.flatMap(({ found }) => found)],
      leftOut: [...(isLeftOut ? [element] : []), ...deeper.flatMap(({ leftOut }) => leftOut)],
    };
  });
  return { found: results.flatMap(({ found }) => found), leftOut: results.flatMap(({ leftOut }) => leftOut) };
}

function readFeature(text: string, element: Element, holders: Set<Element>, around: Surroundings): Found | undefined {
  const attributes = attributesOf(element);
  const fields = new Map<string, Element>();
  const extras: Element[] = [];
  const hasTitle = element.children.some(({ name }) => name === 'title');
  const isText = (child: Element): boolean => child.end === child.innerStart || isInSentence(text, child, element);
  const parts = element.children.filter((child) => fieldOf(child.name) || !isText(child));
  for (const child of parts.filter((part) => !holders.has(part))) {
    const field = child.name === 'name' && !hasTitle ? 'title' : fieldOf(child.name);
    if (field && !fields.has(field)) fields.set(field, child);
    else extras.push(child);
  }
  const block = (field: string): string => {
    const child = fields.get(field);
    const attribute = [...attributes].find(([name]) => fieldOf(name.replaceAll('-', '_')) === field)?.[1];
    return child ? markdownOf(text, child) : unescaped(attribute ?? '');
  };
  const line = (field: string): string => oneLine(withoutComments(block(field)));

  const loose = textAround(text, element, parts).map((gap) => dedented(unescaped(withoutComments(gap))));
  const description = paragraphs(block('description'), ...loose);
  const written = line('title') || oneLine(unescaped(attributes.get('name') ?? ''));
  const isListed = description !== '' && valueOf(text, element, /^(?:index|dependson)$/) !== '';
  const hasFields = isListed || fields.size >= (isNumbered(element.name) ? 1 : 2);
  const title = written || (hasFields ? standInTitle(element.name, description) : '');
  // With nothing but a title around other features, it is their heading.
  if (!title || (holders.size > 0 && !description && fields.size <= 1)) return undefined;

  const sections = [
    ...extras.map((child) => ({ heading: headingOf(child.name), body: markdownOf(text, child) })),
    { heading: headingOf(fields.get('blockers')?.name ?? 'depends_on'), body: block('blockers') },
    { heading: 'Blocks', body: block('blocks') },
  ];
  return {
    title,
    description,
    sections,
    priority: line('priority') || (around.priority ?? ''),
    category: line('category') || (around.category ?? around.heading ?? ''),
    steps: block('steps'),
    criteria: block('criteria'),
    aliases: aliasesOf(text, element, title),
    blockers: linesOf(text, element, 'blockers'),
    blocks: linesOf(text, element, 'blocks'),
    unticked: whyUnticked(text, element) ?? around.unticked,
    groupWaits: around.groupWaits ?? [],
    untitledTag: written ? undefined : element.name,
  };
}

/** Such as the `<b>` in "Make it <b>bold</b>", written straight into a feature. */
function isInSentence(text: string, { start }: Element, parent: Element): boolean {
  return /[^\s>][ \t]*$/.test(text.slice(Math.max(parent.innerStart, start - 40), start));
}

function standInTitle(name: string, description: string): string {
  if (!isNumbered(name)) return headingOf(name.replace(/^feature[_.:\d]*/, ''));
  return oneLine(description.split('\n', 1)[0] ?? '').replace(/[.:]$/, '') || headingOf(name);
}
