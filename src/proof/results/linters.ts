import { type Places, testName, type TestResults } from './report';

/** Those that go through every file, so that a problem which was there before hides no new one. */
export const LINTERS =
  /^(npx |(pnpm|bundle) exec |yarn |uv run (--no-sync )?)?(\S*python3? -m )?(eslint|standard|(vue-)?tsc|tsgo|go vet|ruff check|flake8|mypy|rubocop)(\s|$)/;

const WITH_FILE = /^\s*(\S[^:(]*\.\w+)(?::\d+(?::\d+)?|\(\d+,\d+\)):(?: error:?)? (?!note:)(.+)/;
/** ESLint names a file once, above its problems. */
const UNDER_FILE = /^\s+\d+:\d+\s+(error|warning)\s+(.+)/;
/** Types are not checked in a program that cannot be read. */
const STOPPED_EARLY = /\bTS1\d{3}:|^error TS|errors prevented further checking|^vet: /m;

/** A problem is named by its file and its text, since its line moves. */
export function readProblems(printed: string, { seenAt }: Places): TestResults {
  const output = printed.replaceAll(`${seenAt}/`, '');
  const warningsCount = output.includes('too many warnings');
  const failed: string[] = [];
  let heading = '';
  for (const line of output.split(/\r?\n/)) {
    const [, level, below] = UNDER_FILE.exec(line) ?? [];
    const [, file = heading, text = below] = (level ? undefined : WITH_FILE.exec(line)) ?? [];
    if (text && (level !== 'warning' || warningsCount)) failed.push(testName(file, text.replaceAll(/\s+/g, ' ')));
    else if (/^\S/.test(line)) heading = line;
  }
  return { passed: [], failed, isComplete: failed.length > 0 && !STOPPED_EARLY.test(output), areProblems: true };
}
