import { type File, isDocstring, parseFile } from './file';
import { CLOSES, codeOf, OPENS, type Statement } from './statements';
import type { Token } from './tokens';
import { ASSERTS, CONDITION, DECLARES, EXPECTED, FAILS, IMPORTS, SKIPS, TEST_MARK, TEST_NAME, TITLED } from './words';

/** A statement of a test, or a row of its table. */
export interface Step {
  role: 'assertion' | 'expected' | 'row' | 'other';
  tokens: Token[];
  code: string;
  /** Equal for steps that differ only in layout. */
  key: string;
  line: number;
  source: string;
  /** How many conditions and skips it lies under. */
  guards: number;
  inCallback: boolean;
}

/** A test, a group without its tests, a helper, or the top level of a file. */
export interface Unit {
  path: string;
  name: string;
  isTest: boolean;
  steps: Step[];
}

interface Place {
  unit: Unit;
  guards: number;
  inCallback: boolean;
}

const CONTROL = /^(if|else|elif|unless|for|while|loop|try|with|switch|match|begin)\b/;
const REPORTS_FAILURE = /^[tb] \. (Error|Fatal|Log)f? \(/;

export const wordOf = ({ kind, text }: Token): string =>
  kind === 'other'
    ? text.replace(/^(let|var)$/, 'const')
    : text.replace(/^['"`]|['"`]$/g, '"').replace(/\\(?=['"])|(?<=\n)[ \t]+/g, '');

function closerOf(tokens: Token[], open: number): number {
  let depth = 0;
  return tokens.findIndex(
    ({ text }, index) => index >= open && (depth += Number(OPENS.has(text)) - Number(CLOSES.has(text))) === 0,
  );
}

/** Without what is a matter of style: semicolons, last commas, needless brackets, casts and the form of a callback. */
function withoutLayout(tokens: Token[]): Token[] {
  const at = (index: number): string => tokens[index]?.text ?? '';
  const isLoneParameter = (open: number): boolean => at(open) === '(' && at(open + 2) === ')' && at(open + 3) === '=>';
  const wrapped = tokens.findIndex(({ text }, index) => text === '(' && /^(assert|return|==?)$/.test(at(index - 1)));
  const isWrapped = wrapped >= 0 && closerOf(tokens, wrapped) === tokens.findLastIndex(({ text }) => text !== ';');
  const isCast = (index: number): boolean => at(index) === 'as' && /^[a-zA-Z]/.test(at(index + 1));
  return tokens.filter(({ text }, index) => {
    if (isWrapped && (index === wrapped || (text === ')' && /^;?$/.test(at(index + 1)) && !at(index + 2))))
      return false;
    if (isCast(index) || isCast(index - 1) || /^(=> \{|function \(|[!?] \.)$/.test(`${text} ${at(index + 1)}`))
      return false;
    const isLastComma = text === ',' && (CLOSES.has(at(index + 1)) || index === tokens.length - 1);
    return !(text === ';' || text === '\\' || isLastComma || isLoneParameter(index) || isLoneParameter(index - 2));
  });
}

/** Takes out the rows of tables: the items of a list that end in a bracket. */
function takeRows(tokens: Token[]): { rest: Token[]; rows: Token[][] } {
  const rest: Token[] = [];
  const rows: Token[][] = [];
  for (let index = 0, token; (token = tokens[index++]);) {
    const isCall = token.text === '(' && /[\w)\]!]$/.test(rest.at(-1)?.text ?? '') && rest.at(-1)?.text !== 'in';
    rest.push(token);
    if (!OPENS.has(token.text) || isCall) continue;
    let item: Token[] = [];
    for (let depth = 0, next; (next = tokens[index]); index++) {
      if (depth === 0 && (next.text === ',' || CLOSES.has(next.text))) {
        if (CLOSES.has(item.at(-1)?.text ?? '')) rows.push(item);
        else for (const part of item) rest.push(part);
        item = [];
        if (next.text !== ',') break;
        continue;
      }
      depth += Number(OPENS.has(next.text)) - Number(CLOSES.has(next.text));
      item.push(next);
    }
  }
  return { rest, rows };
}

function roleOf({ tokens, body }: Statement, code: string): Step['role'] {
  if (ASSERTS.test(code) || (code.startsWith('if ') && body.some((it) => FAILS.test(codeOf(it.tokens)))))
    return 'assertion';
  const isOutput = tokens[0]?.kind === 'directive' && code.includes('utput:');
  return isOutput || EXPECTED.test(/^[\w :.]*?(?= :?= )/.exec(code)?.[0] ?? '') ? 'expected' : 'other';
}

/** The tests of a file, or of the whole of it if it `isTest`. */
export function unitsOf(file: File, isTest: boolean): Unit[] {
  const units: Unit[] = [];
  const start = (name: string, isTest: boolean): Unit => {
    const unit = { path: file.path, name, isTest, steps: [] };
    units.push(unit);
    return unit;
  };

  function add({ unit, guards, inCallback }: Place, role: Step['role'], tokens: Token[], whole = tokens): void {
    const [first, last] = [whole[0], whole.at(-1)];
    if (!first || !last || tokens.length === 0) return;
    const source = file.text.slice(first.start, last.end);
    const key = tokens.map(wordOf).join(' ');
    unit.steps.push({ role, tokens, code: codeOf(tokens), key, line: first.line, source, guards, inCallback });
  }

  function walk(statement: Statement, outer: Place): void {
    const { marks, body } = statement;
    let tokens = withoutLayout(statement.tokens);
    const code = codeOf(tokens);
    const isImport =
      IMPORTS.test(codeOf(statement.tokens)) || (file.path.endsWith('.go') && code.startsWith('import '));
    if (
      isImport ||
      isDocstring(statement) ||
      /^(end$|pass$|console \. log \(|\w+ \. (plan|assertions) \( \d+ \)$)/.test(code)
    )
      return;
    const declared = DECLARES.exec(code)?.[1];
    const title = TITLED.test(code) ? tokens.find(isTitle(tokens)) : undefined;
    const name = title ?? tokens.find(({ text }) => text === declared);
    const isMarked = marks.some((mark) => TEST_MARK.test(codeOf(mark.tokens)));
    const isTest = !!title || isMarked || TEST_NAME.test(declared ?? '');
    const place = name ? { ...outer, unit: start(wordOf(name), isTest), inCallback: false } : outer;
    // Neither the name of a test nor the wording of its failure decides anything.
    const wording = isTest ? name : REPORTS_FAILURE.test(code) && tokens.find(({ kind }) => kind === 'string');
    tokens = tokens.map((it) => (it === wording ? { ...it, text: it.kind === 'string' ? '""' : 'test' } : it));

    for (const mark of marks) walk(mark, place);
    const role = name && body.length > 0 ? 'other' : roleOf(statement, code);
    const { rest, rows } = role === 'other' && !SKIPS.test(code) ? takeRows(tokens) : { rest: tokens, rows: [] };
    const lastOfHead = statement.tokens.findLastIndex((it) => it.start < (body[0]?.start ?? Infinity));
    add(place, role, rest, statement.tokens.slice(0, lastOfHead + 1));
    for (const row of rows) add(place, 'row', row);

    const isGuard = CONDITION.test(code) || [statement, ...marks].some((it) => SKIPS.test(codeOf(it.tokens)));
    const inCallback = place.inCallback || (!name && !CONTROL.test(code));
    for (const it of body) walk(it, { unit: place.unit, guards: place.guards + Number(isGuard), inCallback });
  }

  const top = { unit: start('', false), guards: 0, inCallback: false };
  if (isTest) for (const statement of file.statements) walk(statement, top);
  for (const { statement, start: from, end } of isTest ? [] : file.inside) {
    if (statement) walk(statement, top);
    else units.push(...examplesIn(file, from, end));
  }
  return units.filter(({ steps }) => steps.length > 0);
}

/** The first string, or in `it.each(table)('title')` the first after the table. */
const isTitle =
  (tokens: Token[]) =>
  ({ kind }: Token, index: number): boolean =>
    kind === 'string' && (tokens[2]?.text !== 'each' || codeOf(tokens.slice(index - 2, index)) === ') (');

/** Each example in documentation is turned into code, and read as a test file. */
export function examplesIn({ path, text }: File, start: number, end: number): Unit[] {
  const comment = text.slice(start, end);
  const isRust = path.endsWith('.rs');
  const plain = isRust ? comment.replace(/^[ \t]*\/\/[/!] ?(# )?/gm, '') : comment.replace(/("""|''')$/, '');
  const examples = isRust
    ? [...plain.matchAll(/^ *```(.*)([^]*?)^ *```/gm)]
        .filter(([, kind = '']) => /^(rust|should_panic|compile_fail|edition\d+|[, ])*$/.test(kind))
        .map(({ 2: code = '', index }) => ({ code, index }))
    : [
        {
          code: plain.replace(/^ *>>> (.*(?:\n *\.\.\..*)*)((?:\n(?! *>>>| *```) *\S.*)*)|^.*/gm, asAssertion),
          index: 0,
        },
      ];
  return examples.flatMap(({ code, index }) => {
    const linesBefore = `${text.slice(0, start)}${plain.slice(0, index)}`.split('\n').length - 1;
    return unitsOf(parseFile(isRust ? path : 'example.py', code), true).map((unit) => ({
      ...unit,
      path,
      steps: unit.steps.map((step) => ({ ...step, line: step.line + linesBefore })),
    }));
  });
}

function asAssertion(whole: string, call?: string, output?: string): string {
  const breaks = whole.replace(/.+/g, '');
  if (call === undefined || call.includes('+SKIP')) return breaks;
  const code = call.replace(/\s+#.*/g, '').replace(/\n *\.\.\./g, '');
  return (output ? `assert ${code} == ${JSON.stringify(output.trim().replace(/\n\s*/g, '\n'))}` : code) + breaks;
}
