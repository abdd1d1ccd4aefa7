import type { SerializedAXNode as AxNode } from 'puppeteer-core/internal/cdp/Accessibility.js';
import { escapeRegExp } from '../base/regexp';
import { oneLine } from '../base/text';

// Reading, finding an element and expecting text all use the accessibility tree, so they agree on what a page shows.

export interface Line {
  node: AxNode;
  depth: number;
  role: string;
  name: string;
  /** How a step names it: `button "Delete" (2)`. */
  label: string;
}

const SILENT_ROLES =
  /^(none|generic|RootWebArea|InlineTextBox|LineBreak|ListMarker|LabelText|MenuListPopup|paragraph|rowgroup|strong|emphasis|code|Layout\w+)$/;
const FIELD_ROLES = /^(textbox|searchbox|spinbutton|combobox|slider|Date|DateTime|InputTime|ColorWell)$/;
const STATES = ['checked', 'pressed', 'selected', 'expanded', 'disabled', 'invalid'] as const;

const tidy = (text = ''): string => oneLine(text.normalize());

const isField = ({ role }: AxNode): boolean => FIELD_ROLES.test(role);

export function linesOf(root: AxNode): Line[] {
  const found: Omit<Line, 'label'>[] = [];

  function visit(node: AxNode, depth: number, said: string): void {
    const isText = node.role === 'StaticText';
    const name = tidy(node.name);
    // Most elements take their name from their text, which would otherwise appear twice.
    const isShown = isText
      ? !said.includes(name)
      : !SILENT_ROLES.test(node.role) || (node.role === 'generic' && name !== '');
    if (isShown) found.push({ node, depth, role: isText ? 'text' : node.role, name });
    const saidHere = isField(node) ? tidy(String(node.value ?? '')) : isShown ? name : said;
    for (const child of node.children ?? []) visit(child, depth + Number(isShown), saidHere);
  }
  visit(root, 0, '');

  const labels = found.map(({ role, name }) => (name ? `${role} "${name}"` : role));
  const [totals, counts] = [new Map<string, number>(), new Map<string, number>()];
  for (const label of labels) totals.set(label, (totals.get(label) ?? 0) + 1);
  return found.map((line, index) => {
    const label = labels[index] ?? '';
    counts.set(label, (counts.get(label) ?? 0) + 1);
    return { ...line, label: totals.get(label) === 1 ? label : `${label} (${String(counts.get(label))})` };
  });
}

export function formatOutline(lines: Line[]): string {
  return lines
    .map(({ node, depth, label }) => {
      const states = STATES.filter((state) => node[state]).map((state) => ` [${state}]`);
      const value = node.value === undefined || node.value === '' ? '' : ` = ${tidy(String(node.value))}`;
      return `${'  '.repeat(depth)}${label}${states.join('')}${value}`;
    })
    .join('\n');
}

/** The elements that a target could mean. It is a label from the outline, or only the name in one. */
export function findLines(lines: Line[], target: string): Line[] {
  const wanted = tidy(target);
  const [, role, name, place] = /^(?:(\w+) ?)?(?:["'“‘](.*)["'”’])?(?: ?\((\d+)\))?$/.exec(wanted) ?? [];
  const named = lines.filter((line) => line.name === (name ?? wanted));
  const withRole = (name === undefined ? lines : named).filter((line) => line.role === role);
  // A label and its field share a name, and so do a cell and the button in it.
  const controls = named.filter(({ role }) => !/^(text|cell|row|heading|listitem|form|region|group)$/.test(role));
  const byName = controls.length > 0 ? controls : named;
  if (name !== undefined) return pick(role === undefined ? byName : withRole, place);
  if (byName.length > 0) return byName;
  const nameless = withRole.filter((line) => line.name === '');
  return pick(nameless.length > 0 ? nameless : withRole, place);
}

function pick(lines: Line[], place: string | undefined): Line[] {
  return place === undefined ? lines : lines.slice(Number(place) - 1, Number(place));
}

/** Marks where one piece of text ends and the next begins, which on the page may or may not be a gap. */
const SEAM = '\u2063';
const WORD = '[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\p{Nd}]';

function textOf(node: AxNode): string {
  if (node.role === 'StaticText') return node.name ?? '';
  // What was typed into a field is left out, or expecting it would pass even if the app ignored it.
  if (isField(node) || node.role === 'InlineTextBox') return '';
  return (node.children ?? []).map(textOf).join(SEAM);
}

/** Whole words and numbers only: "1 task" is not in "11 tasks", "valid" in "invalid", nor "5" in "-5" or "5.50". */
export function showsText(root: AxNode, text: string): boolean {
  const characters = Array.from(tidy(text));
  const isWord = (character = ''): boolean => new RegExp(WORD, 'u').test(character);
  const body = characters
    .map((character) => (character === ' ' ? `[ ${SEAM}]` : escapeRegExp(character)))
    .join(`${SEAM}?`);
  const before = isWord(characters[0]) ? `(?<!${WORD})` : '';
  const after = isWord(characters.at(-1)) ? `(?!${WORD})` : '';
  const sign = `(?<!\\d[.,])(?<!(?<!${WORD})[-−]\\p{Sc}?)`;
  const beforeNumber = /^\p{Sc}?\d/u.test(tidy(text)) ? sign : '';
  const afterNumber = /\d$/.test(tidy(text)) ? '(?![.,]\\d)' : '';
  const page = textOf(root)
    .normalize()
    .replace(new RegExp(`[\\s${SEAM}]+`, 'g'), (gap) => (/\s/.test(gap) ? ' ' : SEAM));
  return new RegExp(before + beforeNumber + body + after + afterNumber, 'u').test(page);
}
