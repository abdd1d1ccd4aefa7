import { matchAnywhere } from '../../base/globs';
import { CHECKS_FOLDER } from '../../browser/checks/check';
import type { Tree } from '../tree';
import { codeOf, type Statement, statementsOf, withBodies } from './statements';
import { endingOf, scan, type Syntax, syntaxOf, type Token } from './tokens';
import { ASSERTS, IMPORTS, TEST_MARK, TITLED } from './words';

/** A stretch of a source file that is there for tests: a statement, or documentation with examples that are run. */
export interface Inside {
  start: number;
  end: number;
  statement?: Statement;
  isTopLevel: boolean;
}

/** One version of a file, read as far as the rules need. */
export interface File {
  path: string;
  /** With plain line ends. Empty where there is no file. */
  text: string;
  syntax: Syntax | undefined;
  tokens: Token[];
  statements: Statement[];
  /** Whether all of it is there for tests. */
  isTest: boolean;
  inside: Inside[];
}

export const holdsExpectedOutput = matchAnywhere([
  '{__snapshots__,__file_snapshots__,*-snapshots,golden,goldens}/**',
  '*.{snap,snapshot,golden,ambr,expected,approved.*,verified.*}',
]);
const inTestPlace = matchAnywhere([
  '{test,tests,spec,specs,e2e,cypress,testdata,test[-_]data,fixtures,testFixtures,*.tests,__tests__,__mocks__,__fixtures__}/**',
  '*[._-]{test,tests,spec,cy,test-d}.{js,jsx,mjs,cjs,ts,tsx,mts,cts,py,go,rb,rs,sh,php,exs,dart,c,cc,cpp}',
  '{test,tests,test[_-]*}.{js,mjs,cjs,ts,py,rb,rs,sh}',
  '{conftest.py,*.bats}',
  `${CHECKS_FOLDER}/**`,
]);
const onlyDescribes = matchAnywhere(['README*', '{spec,specs}/*.md', '.gitignore']);
const TEST_CLASS_FILE = /[a-z\d](Tests?|IT)\.(java|kt|scala|groovy|cs|swift|php)$/;

const looksLikeTest = (path: string): boolean =>
  holdsExpectedOutput(path) || TEST_CLASS_FILE.test(path) || (inTestPlace(path) && !onlyDescribes(path));

export async function readFile(tree: Tree, path: string): Promise<File> {
  const text = ((await tree.read(path)) ?? '').replace(/^\ufeff/, '');
  return parseFile(path, text.includes('\0') ? text : text.replaceAll('\r\n', '\n'));
}

export function parseFile(path: string, text: string): File {
  const syntax = syntaxOf(path, text);
  const tokens = syntax ? scan(text, syntax) : [];
  const statements = syntax ? statementsOf(tokens, syntax) : [];
  const file = { path, text, syntax, tokens, statements };
  if (looksLikeTest(path) || isTestByContents(path, statements)) return { ...file, isTest: true, inside: [] };
  const inside = [...testsAmong(statements, true), ...examplesIn(file)].sort((a, b) => a.start - b.start);
  const outermost = inside.filter((it) => !inside.some(({ start, end }) => start < it.start && it.end <= end));
  return { ...file, isTest: false, inside: outermost };
}

const asserts = (statements: Statement[]): boolean =>
  withBodies(statements).some(({ tokens }) => ASSERTS.test(codeOf(tokens)));

function isTestByContents(path: string, statements: Statement[]): boolean {
  const codes = statements.map(({ tokens }) => codeOf(tokens));
  if (statements.some((it, index) => TITLED.test(codes[index] ?? '') && asserts([it]))) return true;
  if (codes.some((code) => code.startsWith('# ! [ cfg ( test )'))) return true;
  // Rust is the one language in which marked tests share a file with source.
  if (endingOf(path) !== 'rs' && withBodies(statements).some(isMarked)) return true;
  const offersCode = codes.some((code) => /^(export|module \. exports|exports|def|class)\b/.test(code));
  return !offersCode && codes.some((code) => /^assert\b/.test(code));
}

const isMarked = ({ marks }: Statement): boolean => marks.some(({ tokens }) => TEST_MARK.test(codeOf(tokens)));

function testsAmong(statements: Statement[], isTopLevel: boolean): Inside[] {
  const isTest = (statement: Statement): boolean => {
    const code = codeOf(statement.tokens);
    if (isMarked(statement) || /^if \( import \. meta \. vitest\b|^class .*TestCase\b|^test "" \{/.test(code))
      return true;
    return isTopLevel && /^((async )?def test|class Test)/.test(code) && asserts(statement.body);
  };
  const servesTests = (statement: Statement): boolean =>
    (IMPORTS.test(codeOf(statement.tokens)) || statement.tokens[1]?.text === '__name__') &&
    withBodies([statement]).some(({ tokens }) => /\b(unittest|pytest|doctest)\b/.test(codeOf(tokens)));
  const hasTests = isTopLevel && statements.some(isTest);
  return statements.flatMap((statement) =>
    isTest(statement) || (hasTests && servesTests(statement))
      ? [{ start: statement.start, end: statement.end, statement, isTopLevel }]
      : testsAmong(statement.body, false),
  );
}

export const isDocstring = ({ tokens }: Statement): boolean =>
  /^([ru] )?""$/.test(codeOf(tokens.slice(0, 3))) && /^("""|''')/.test(tokens.at(-1)?.text ?? '');

function examplesIn({ path, text, statements }: Pick<File, 'path' | 'text' | 'statements'>): Inside[] {
  if (statements.length === 0) return [];
  if (endingOf(path) === 'rs') {
    return [...text.matchAll(/(?<=^[ \t]*)\/\/[/!].*(?:\n[ \t]*\/\/[/!].*)*/gm)]
      .filter(([comment]) => comment.includes('```'))
      .map(({ 0: comment, index }) => ({ start: index, end: index + comment.length, isTopLevel: false }));
  }
  return withBodies(statements)
    .filter((it) => isDocstring(it) && text.slice(it.start, it.end).includes('>>> '))
    .map(({ start, end }) => ({ start, end, isTopLevel: false }));
}

/** Equal for two versions that differ only in comments, white space and the tests inside. */
export function meaningOf({ text, syntax, statements, inside }: File): string {
  if (!syntax) return text.trim() && text;
  const tests = new Set(inside.map(({ statement }) => statement));
  const wordsOf = (statement: Statement): string[] => {
    if (tests.has(statement) || isDocstring(statement)) return [];
    const own = statement.tokens.filter(
      (it, index, all) => it.text !== ',' || !/^[\]}]$/.test(all[index + 1]?.text ?? ''),
    );
    const parts = [...statement.marks, ...own, ...statement.body].sort((a, b) => a.start - b.start);
    return [...parts.flatMap((it) => ('text' in it ? it.text : wordsOf(it))), '\n'];
  };
  return statements.flatMap(wordsOf).join(' ');
}
