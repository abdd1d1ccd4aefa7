import { CLOSES, OPENS } from './statements';
import type { Token } from './tokens';
import { type Step, wordOf } from './units';
import { MATCHER } from './words';

// What it means that one step of a test became another.

const LITERAL = /^(\d.*|true|false|True|False|null|nil|None|undefined)$/;
const CONSTANT = /^[A-Z](?!\w*(Error|Exception)$)(?!rror$|xception$)/;
const DATA_MARK = /^([[\]{},:-]|vec)$/;
const BOUND = /Greater|Less|Close|Almost|approx|above|below|[wW]ithin|Delta/;
const PARTIAL = /[cC]ontain|include|[mM]atch(?!Inline)|Throw|throws|raises|Regex|\bin\b|With\b/;

const isValue = ({ kind, text }: Token): boolean => kind !== 'other' || LITERAL.test(text);

/** An assertion without its expected values. What it gives to the code that it tries stays. */
function frameOf({ tokens }: Step): string {
  const places: ('input' | 'data' | 'other')[] = [];
  const frame = tokens.filter((token, index) => {
    const [last = '', next = ''] = [tokens[index - 1]?.text, tokens[index + 1]?.text];
    const isInput = places.includes('input') || /^[<>]=?$/.test(last);
    if (token.text === '(') places.push(/^[a-z_]/.test(last) && !MATCHER.test(last) ? 'input' : 'other');
    else if (OPENS.has(token.text)) places.push(/^([(,:[{]|===?)$/.test(last) ? 'data' : 'other');
    else if (CLOSES.has(token.text)) places.pop();
    const isItem = places.at(-1) === 'data' && /^[\w$]/.test(token.text) && /^[,\]}]$/.test(next) && last !== '.';
    const isConstant = CONSTANT.test(token.text) && next !== '(' && next !== '.';
    return isInput || !(isValue(token) || isConstant || isItem || DATA_MARK.test(token.text) || next === ':');
  });
  return frame.map(wordOf).join(' ');
}

export function keepsInOrder(old: string[], current: string[]): boolean {
  let found = 0;
  for (const item of current) if (item === old[found]) found++;
  return found >= old.length;
}

/** From 0 for nothing in common to 1 for the same items. */
export function likeness(a: string[], b: string[]): number {
  const [ofA, ofB] = [new Set(a), new Set(b)];
  return (2 * [...ofA].filter((item) => ofB.has(item)).length) / (ofA.size + ofB.size || 1);
}

export const differsInNames = (old: Step, current: Step, renames: (from: string, to: string) => boolean): boolean =>
  old.tokens.length === current.tokens.length &&
  old.tokens.every((from, index) => {
    const to = current.tokens[index] ?? from;
    return wordOf(from) === wordOf(to) || (!isValue(from) && !isValue(to) && renames(from.text, to.text));
  });

export function judgeStep(old: Step, current: Step): 'harmless' | 'expectation' | 'weakened' {
  const [oldWords, words] = [old.tokens.map(wordOf), current.tokens.map(wordOf)];
  if (old.role === 'other') {
    // Set-up may gain an argument, an item or a type, but no condition and no further call.
    const logic = (it: string[]): number =>
      it.filter((word) => /^(&&|\|\||and|or|if|!|not|\?|slice|filter|catch)$/.test(word)).length;
    return keepsInOrder(oldWords, words) && logic(oldWords) === logic(words) ? 'harmless' : 'weakened';
  }
  if (old.role !== 'assertion') return current.role === old.role ? 'expectation' : 'weakened';
  if (frameOf(old) !== frameOf(current) || BOUND.test(old.code)) return 'weakened';
  const valuesOf = ({ tokens }: Step): string[] => tokens.filter(isValue).map(wordOf);
  const [oldValues, values] = [valuesOf(old), valuesOf(current)];
  const isPartOfOld = (value: string): boolean =>
    oldValues.some((it) => it.includes(value.replace(/^["/]|["/]$/g, '')));
  const asksForLess = PARTIAL.test(old.code) && values.every(isPartOfOld);
  return asksForLess || (values.length === 0) !== (oldValues.length === 0) ? 'weakened' : 'expectation';
}
