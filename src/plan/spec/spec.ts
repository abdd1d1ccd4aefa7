import { Failure } from '../../base/failure';
import { byteLength, oneLine } from '../../base/text';
import { derivedId } from '../../linear/writes';
import type { Feature } from '../feature';
import { checkSpecSize, type SpecSource } from '../project-file';
import { findFeatures } from './features';
import { type Element, outline } from './outline';
import { markdownOf, withoutComments } from './prose';

const MAX_FEATURES = 2000;

export interface Spec {
  /** The whole of it, with plain line ends and composed accents, and without secrets. */
  text: string;
  /** The same for specs that differ only in line ends, spacing or letter case. */
  fingerprint: string;
  isTagged: boolean;
  projectName: string | undefined;
  overview: string;
  features: Feature[];
  remarks: string[];
}

export function parseSpec(source: SpecSource, redact: (text: string) => string): Spec {
  checkReadable(source);
  const plain = source.text.replace(/^\ufeff/, '').replace(/\r\r?\n|\r/g, '\n');
  const text = redact(redact(plain).normalize()).toWellFormed();
  const elements = outline(text);
  const { features, leftOut, remarks } = findFeatures(text, elements);
  if (features.length === 0 && !/[\p{L}\p{N}]/u.test(withoutComments(text).replace(/<[^<>]*>/g, ''))) {
    throw new Failure(
      'refused',
      `${source.name} is empty${text.trim() ? ' but for tags and comments' : ''}. Describe what to build in it.`,
    );
  }
  if (features.length > MAX_FEATURES) {
    throw new Failure(
      'too_long',
      `${source.name} has over ${MAX_FEATURES} features. Split it, and plan one part at a time.`,
    );
  }

  const section = (name: string): string => {
    const element = findElement(elements, name);
    return element ? withoutComments(markdownOf(text, element)).trim() : '';
  };
  const heading = /^# +(.+)/.exec(
    withoutComments(text)
      .replace(/^---\n[^]*?\n---\n/, '')
      .trimStart(),
  )?.[1];
  // The model reads a spec without features whole, so nothing of that is left out.
  if (features.length > 0 && leftOut.length > 0) remarks.unshift(leftOutRemark(text, leftOut));
  return {
    text,
    fingerprint: fingerprintOf(plain),
    isTagged: features.length > 0 || findElement(elements, 'projectspecification') !== undefined,
    projectName: oneLine(section('projectname') || (heading ?? '')) || undefined,
    overview: section('overview'),
    features,
    remarks: features.length > 0 ? remarks : [],
  };
}

export const fingerprintOf = (text: string): string =>
  derivedId('spec', text.normalize().toLowerCase().replace(/\s+/g, '').toWellFormed());

function checkReadable({ name, text }: SpecSource): void {
  checkSpecSize(name, byteLength(text));
  if (text.includes('\0') || /^(?:%PDF-|\{\\rtf)/.test(text)) {
    throw new Failure('refused', `${name} is not plain text. Save the spec as text or Markdown, in UTF-8.`);
  }
  const garbled = text.indexOf('\ufffd');
  if (garbled >= 0) {
    const line = text.slice(0, garbled).split('\n').length;
    throw new Failure(
      'refused',
      `Line ${line} of ${name} has a character that cannot be read. Save the file as UTF-8.`,
    );
  }
}

/** The outermost one of that name, underscores aside. */
function findElement(elements: Element[], name: string): Element | undefined {
  if (elements.length === 0) return undefined;
  const here = elements.find((element) => element.name.replaceAll('_', '') === name);
  return (
    here ??
    findElement(
      elements.flatMap(({ children }) => children),
      name,
    )
  );
}

function leftOutRemark(text: string, leftOut: Element[]): string {
  let [line, counted] = [1, 0];
  const places = leftOut.map(({ name, start }) => {
    line += text.slice(counted, start).split('\n').length - 1;
    counted = start;
    return `<${name}> (line ${line})`;
  });
  return `Left out: ${places.join(', ')}. An issue needs a <feature> tag with a <title>.`;
}
