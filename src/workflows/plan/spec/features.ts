import { type Feature, parsePriority } from '../feature';
import { attributesOf, type Element, fieldOf } from './outline';
import { dedented, headingOf, markdownOf, oneLine, textAround, unescaped, withoutComments } from './prose';
import { isFeatureName } from './tags';

const isNumbered = (name: string): boolean => /^feature[_.:]?[\d_.]*$/.test(name);

export interface Tagged {
  features: Feature[];
  /** Tags that look like features and are not taken as such. */
  leftOut: Element[];
  remarks: string[];
}

export function findFeatures(text: string, elements: Element[]): Tagged {
  const all: Tagged = { features: [], leftOut: [], remarks: [] };
  for (const element of elements) {
    const mayBeOne = isFeatureName(element.name);
    // What a field holds is its text, even if that is a sample feature.
    const inner = element.children
      .filter(({ name }) => !mayBeOne || !fieldOf(name))
      .map((child) => ({ child, found: findFeatures(text, [child]) }));
    const nested = inner.filter(({ found }) => found.features.length > 0);
    const holders = new Set(nested.map(({ child }) => child));
    const own = mayBeOne ? readFeature(text, element, holders) : undefined;
    const fields = new Set(element.children.map(({ name }) => fieldOf(name)));
    const resemblesOne = fields.has('title') && (mayBeOne || fields.has('steps') || fields.has('priority'));

    if (own) all.features.push(own.feature);
    else if (resemblesOne || (nested.length === 0 && /feature(?!d)/.test(element.name))) all.leftOut.push(element);
    all.remarks.push(...(own?.remarks ?? []));
    for (const { found } of all.leftOut.at(-1) === element || own ? nested : inner) {
      for (const feature of found.features) all.features.push(feature);
      for (const left of found.leftOut) all.leftOut.push(left);
      for (const remark of found.remarks) all.remarks.push(remark);
    }
  }
  return all;
}

function readFeature(
  text: string,
  element: Element,
  holders: Set<Element>,
): { feature: Feature; remarks: string[] } | undefined {
  const attributes = attributesOf(element);
  const fields = new Map<string, Element>();
  const extras: Element[] = [];
  const hasTitle = element.children.some(({ name }) => name === 'title');
  const parts = element.children.filter((child) => fieldOf(child.name) || !isInSentence(text, child, element));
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
  const description = [block('description'), ...loose].filter(Boolean).join('\n\n');
  const written = line('title') || oneLine(unescaped(attributes.get('name') ?? ''));
  const hasFields = fields.size >= (isNumbered(element.name) ? 1 : 2);
  const title = written || (hasFields ? standInTitle(element.name, description) : '');
  // With nothing but a title around other features, it is their heading.
  if (!title || (holders.size > 0 && !description && fields.size <= 1)) return undefined;

  const priority = parsePriority(line('priority'));
  const sections = extras.map((child) => ({ heading: headingOf(child.name), body: markdownOf(text, child) }));
  if (priority === undefined) sections.push({ heading: 'Priority', body: line('priority') });
  const blockers = fields.get('blockers');
  sections.push({ heading: headingOf(blockers?.name ?? 'depends_on'), body: block('blockers') });

  const tagged = blockers?.children.map((child) => markdownOf(text, child)) ?? [];
  const id = extras.find(({ name }) => name === 'id');
  return {
    feature: {
      title,
      description,
      sections,
      priority: priority ?? 0,
      category: line('category'),
      steps: block('steps'),
      criteria: block('criteria'),
      aliases: [element.name, attributes.get('id'), id && markdownOf(text, id)].filter((it) => it !== undefined),
      blockers: tagged.length > 0 ? tagged : withoutComments(block('blockers')).split('\n'),
      // These are as often packages as other features.
      blockersMayBeOther: blockers?.name === 'dependencies',
    },
    remarks: [
      !written && `<${element.name}> has no title, so it is called “${title}”.`,
      priority === undefined && `“${title}” gets no priority, since “${line('priority')}” is not one from 1 to 4.`,
    ].filter((remark) => remark !== false),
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
