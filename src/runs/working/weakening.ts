import { matchAnywhere } from '../../base/globs';
import { CHECKS_FOLDER } from '../../browser/checks/check';
import type { ChangedFile, ProjectGit } from '../../git/project-git';
import { CHECK_SCRIPT, INIT_SCRIPT, type Manifest, manifestAt } from './commands';
import { trailersIn } from './commits';

// A model that cannot make a test pass can make it go away. Whatever could be that is left to a person.

export const looksLikeTest = matchAnywhere([
  '{test,tests,spec,specs,e2e,cypress,testdata,__tests__,__mocks__,__snapshots__}/**',
  '*[._-]{test,tests,spec,cy}.{js,jsx,mjs,cjs,ts,tsx,mts,cts,py,go,rb,rs,sh,php,exs,dart,c,cc,cpp}',
  '{test,tests,test[_-]*}.{js,mjs,cjs,ts,py,rb,rs,sh}',
  `${CHECKS_FOLDER}/**`,
]);

const configuresTests = matchAnywhere([
  '{jest,vitest,playwright,cypress,ava,wdio}.{config,workspace,setup}.*',
  '{.mocharc*,karma.conf.*,.nycrc*,.c8rc*,.rspec,phpunit.xml*,.npmrc}',
  '{pytest.ini,tox.ini,noxfile.py,conftest.py,.coveragerc}',
]);

/** Files that count only if the check command runs their program. */
const CONFIGURATIONS: [program: RegExp, files: (path: string) => boolean][] = [
  [/\b(vue-)?tsc\b/, matchAnywhere(['tsconfig*.json'])],
  [/\beslint\b/, matchAnywhere(['{eslint.config.*,.eslintrc*,.eslintignore}'])],
  [/\bvitest\b/, matchAnywhere(['vite.config.*'])],
  [/\bmake\b/, matchAnywhere(['{Makefile,GNUmakefile,*.mk}'])],
  [/\bjust\b/, matchAnywhere(['justfile'])],
  [/\bcargo\b/, matchAnywhere(['.cargo/config*'])],
  [/\b(gradlew?|mvnw?)\b/, matchAnywhere(['{build.gradle*,pom.xml}'])],
];

const MANIFEST_SETTINGS = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig'];
const PYTEST_SECTION = /^\[tool[.:]pytest.*\n(?:(?!\[).*\n?)*/gm;
const SILENCES_TESTS =
  /\.(only|skip|todo)\b|\b(skip|only|todo): |\b[xf](it|describe|test)\(|\b(Skip(Now|f)?|skipTest|skipif|xfail)\b|#\[ignore|@(Disabled|Ignore)\b|\b(process|sys|os)\._?exit\(|^\s*exit\b|^\s*return;?\s*$|^\s*\/\*(?!\*)(?!.*\*\/)/i;
/** These switch off the tests of other files too. An exit does so where all files share one process. */
const RUNS_ALONE = /\b(describe|context|suite|it|test)(\.\w+)?\.only\b|^\s*f(it|describe)\(/m;
const EXITS = { runners: /\b(mocha|jasmine|tape)\b/, call: /\bprocess\.exit\(/ };
const INTERPRETER = /^(node|tsx|python3?|bash|sh|ruby|source|exec|\.)$/;
const TAKES_SETTINGS = /^(-[cpr]|--(config|require|import))$/;

interface Comparison {
  git: ProjectGit;
  base: string;
  commit: string;
  checkCommand: string;
}

/** Each way in which the work changes what it is judged by. */
export async function findWeakenings(comparison: Comparison, changes: ChangedFile[]): Promise<string[]> {
  const { git, base, commit } = comparison;
  const check = await traceCheck(comparison);
  const proofFiles = (await trailersIn(git, base)).flatMap(({ proof }) =>
    proof && 'files' in proof ? proof.files : [],
  );

  async function weakeningOf({ path, status }: ChangedFile): Promise<string | undefined> {
    const ofCheck = `It changes ${path}, which is part of how the check command runs.`;
    const isTest = looksLikeTest(path) || proofFiles.includes(path);
    const isConfiguration = CONFIGURATIONS.some(([program, fits]) => program.test(check.text) && fits(path));
    // A new check script would be the next run's check command.
    if (path === CHECK_SCRIPT || configuresTests(path) || isConfiguration || (check.files.has(path) && !isTest))
      return ofCheck;
    if (/(^|\/)package\.json$/.test(path) && status !== 'added') {
      const [before, after] = await Promise.all([base, commit].map((it) => manifestAt(git, it, path)));
      return checkedPart(before, check.text) === checkedPart(after, check.text) ? undefined : ofCheck;
    }
    if (isTest && status === 'added') {
      const text = (await git.read(commit, path)) ?? '';
      const silences = RUNS_ALONE.test(text) || (EXITS.runners.test(check.text) && EXITS.call.test(text));
      return silences ? `It adds ${path}, which may keep other tests from running.` : undefined;
    }
    const isPythonSettings = /(^|\/)(pyproject\.toml|setup\.cfg)$/.test(path);
    if (!isPythonSettings && (status === 'added' || !(isTest || path === INIT_SCRIPT))) return undefined;
    if (status === 'deleted') return `It deletes ${path}.`;

    const [before = '', after = ''] = await Promise.all([base, commit].map((it) => git.read(it, path)));
    if (isPythonSettings)
      return String(before.match(PYTEST_SECTION)).trim() === String(after.match(PYTEST_SECTION)).trim()
        ? undefined
        : ofCheck;
    const added = addedLines(before, after);
    if (!added) return `It removes or changes lines of ${path}.`;
    return isTest && added.some((line) => SILENCES_TESTS.test(line))
      ? `It adds a line to ${path} that may keep tests from running.`
      : undefined;
  }

  const found: (string | undefined)[] = [];
  for (const change of changes) found.push(await weakeningOf(change));
  return found.filter((reason) => reason !== undefined);
}

/** Undefined unless every line that was there still is, in order. */
function addedLines(before: string, after: string): string[] | undefined {
  const linesOf = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.trim());
  const kept = linesOf(before);
  let found = 0;
  const added = linesOf(after).filter((line) => !(line === kept[found] && ++found));
  return found === kept.length ? added : undefined;
}

/** The check command with the package scripts and shell scripts that it leads to, as they are on the base. */
async function traceCheck({ git, base, checkCommand }: Comparison): Promise<{ text: string; files: Set<string> }> {
  const [manifest, existing] = await Promise.all([manifestAt(git, base), git.files(base)]);
  const texts = new Set([checkCommand]);
  const files = new Set<string>();
  for (const text of texts) {
    for (const [, script] of scriptsCalledBy(text, manifest)) texts.add(script);
    for (const path of filesRunBy(text)) {
      if (!existing.includes(path) || files.has(path)) continue;
      files.add(path);
      if (/(\.(ba)?sh|^[^.]+)$/.test(path)) texts.add((await git.read(base, path)) ?? '');
    }
  }
  return { text: [...texts].join('\n'), files };
}

/** What the commands run or take their settings from, as against what they only look at. */
function filesRunBy(text: string): string[] {
  return text.split(/[\n;&|()]/).flatMap((command) => {
    const words = command.split(/[\s="']+/).filter(Boolean);
    const operands = words.filter((word) => !word.startsWith('-'));
    return [
      ...operands.filter(
        (word, index) => index === 0 || word.endsWith('.sh') || INTERPRETER.test(operands[index - 1] ?? ''),
      ),
      ...words.filter((_, index) => TAKES_SETTINGS.test(words[index - 1] ?? '')),
    ].map((word) => word.replace(/^\.\//, ''));
  });
}

function scriptsCalledBy(text: string, manifest: Manifest | undefined): [name: string, script: string][] {
  const calls = text.match(/\b(npm|pnpm|yarn|bun|npm-run-all|run-[sp]|turbo|node --run)\b.*/g) ?? [];
  const words = calls.flatMap((call) => call.split(/[\s;&|"'()]+/));
  const isCalled = (name: string): boolean =>
    words.some((word) => word === name || (/.\*$/.test(word) && name.startsWith(word.replace(/\*+$/, ''))));
  return Object.entries(manifest?.scripts ?? {}).filter(
    ([name]) => isCalled(name) || isCalled(name.replace(/^(pre|post)/, '')),
  );
}

/** A package.json may gain dependencies and scripts of its own, so only this much of it is compared. */
function checkedPart(manifest: Manifest | undefined, checkText: string): string {
  return JSON.stringify([scriptsCalledBy(checkText, manifest).sort(), MANIFEST_SETTINGS.map((key) => manifest?.[key])]);
}
