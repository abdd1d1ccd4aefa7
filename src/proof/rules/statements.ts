import type { Syntax, Token } from './tokens';

// Groups tokens by brackets, line ends and indentation, so that the layout of code no longer matters.

export interface Statement {
  /** Without those of its blocks. */
  tokens: Token[];
  /** The statements of its blocks, callbacks included. */
  body: Statement[];
  /** The attributes or decorators before it. */
  marks: Statement[];
  start: number;
  end: number;
}

export const OPENS = new Set(['(', '[', '{']);
export const CLOSES = new Set([')', ']', '}']);
const GOES_ON = /^([,.=+|&?\\]|&&|\|\||=>|[=!]==?|:=)$/;
const CARRIES_ON = /^([.?:+|]|&&|\|\||=>|->|[=!]==?|where|throws)$/;
const BEFORE_BLOCK = /^(\)|=>|->|\|\|?|else|try|do|finally)$/;
const BEFORE_DATA = /^([([{,:=?<]|:=|[=!]==?|&&|return|in|of|struct)$/;
const HAS_BLOCK =
  /^(fn|func|function|fun|void|throws|mod|class|impl|trait|namespace|if|for|while|loop|match|switch|test)$/;
const MOST_DEPTH = 200;

/** The tokens, parted by single spaces, with every string as `""`: what patterns are tried on. */
export const codeOf = (tokens: Token[]): string =>
  tokens.map(({ kind, text }) => (kind === 'string' ? '""' : text)).join(' ');

export const withBodies = (statements: Statement[]): Statement[] =>
  statements.flatMap((it) => [...it.marks, it, ...withBodies(it.body)]);

export function statementsOf(all: Token[], { blocks }: Syntax): Statement[] {
  const tokens = all.filter(({ kind }) => kind !== 'comment');
  const hasBraces = blocks === 'braces';
  let next = 0;

  function opensBlock(own: Token[], brace: Token): boolean {
    const last = own.at(-1);
    if (!last) return true;
    if (BEFORE_BLOCK.test(last.text)) return true;
    if (BEFORE_DATA.test(last.text) || last.end === brace.start) return false;
    return own.slice(-60).some(({ text }) => HAS_BLOCK.test(text));
  }

  function endsBefore(own: Token[], token: Token): boolean {
    const last = own.at(-1);
    if (!last) return false;
    // In Go, the head of an `if` or a `for` can have several parts.
    if (last.text === ';' && token.indent === undefined && /^(if|for|switch) [^(]/.test(codeOf(own.slice(0, 2))))
      return false;
    if (last.text === ';' || last.kind === 'directive' || token.kind === 'directive') return true;
    if (token.indent === undefined) return last.text === ']' && own[0]?.text === '#';
    if (blocks === 'lines') return true;
    if (token.text === '{' && hasBraces && !GOES_ON.test(last.text))
      return last.text === '}' || !opensBlock(own, token);
    const isOperator = GOES_ON.test(last.text) && !(last.text === '|' && !hasBraces);
    return !isOperator && !(hasBraces ? CARRIES_ON.test(token.text) : token.text === '.');
  }

  function readStatement(depth: number): Statement {
    const statement: Statement = { tokens: [], body: [], marks: [], start: tokens[next]?.start ?? 0, end: 0 };
    const own = statement.tokens;
    let open = 0;
    for (let token; (token = tokens[next]);) {
      if (open === 0 && (endsBefore(own, token) || (hasBraces && depth > 0 && token.text === '}'))) break;
      const isBlock = hasBraces && token.text === '{' && depth < MOST_DEPTH && opensBlock(own, token);
      own.push(token);
      next++;
      if (OPENS.has(token.text) && blocks !== 'lines') open++;
      if (CLOSES.has(token.text) && open > 0) open--;
      if (isBlock) statement.body.push(...readBlock(depth + 1, ({ text }) => text !== '}'));
    }
    const indent = own[0]?.indent;
    if (!hasBraces && indent !== undefined && depth < MOST_DEPTH)
      statement.body = readBlock(depth + 1, (token) => (token.indent ?? Infinity) > indent);
    statement.end = tokens[next - 1]?.end ?? 0;
    return statement;
  }

  function readBlock(depth: number, belongs: (token: Token) => boolean): Statement[] {
    const statements: Statement[] = [];
    let marks: Statement[] = [];
    for (let token; (token = tokens[next]) && belongs(token);) {
      const statement = readStatement(depth);
      if (isMark(statement)) marks.push(statement);
      else {
        statements.push({ ...statement, marks, start: marks[0]?.start ?? statement.start });
        marks = [];
      }
    }
    return [...statements, ...marks];
  }

  return readBlock(0, () => true);
}

const isMark = ({ tokens, body }: Statement): boolean =>
  body.length === 0 && /^(# \[|@ \w+( [.(]|$)|\[ [A-Z]\w+ [(\],])/.test(codeOf(tokens.slice(0, 3)));
