import { matchAnywhere } from '../../base/globs';
import { CHECK_SCRIPT } from '../commands/find';
import { manifestIn, scriptsCalledBy } from '../commands/manifest';
import type { Tree } from '../tree';
import type { Change, Versions } from './change';
import { type File, meaningOf } from './file';
import { codeOf } from './statements';

// The scripts and settings that decide what the check commands do.

const configuresTests = matchAnywhere([
  '{jest,vitest,playwright,cypress,ava,wdio}.{config,workspace,setup}.*',
  '{.mocharc*,karma.conf.*,.nycrc*,.c8rc*,.rspec,phpunit.xml*,.npmrc,junit-platform.properties,*.runsettings}',
  '{pytest.ini,tox.ini,noxfile.py,conftest.py,.coveragerc,nextest.toml}',
]);

/** Files that count only if a check command runs their program. */
const CONFIGURATIONS: [program: RegExp, files: (path: string) => boolean][] = [
  [/\b(vue-)?tsc\b/, matchAnywhere(['tsconfig*.json'])],
  [/\beslint\b/, matchAnywhere(['{eslint.config.*,.eslintrc*,.eslintignore}'])],
  [/\bbiome\b/, matchAnywhere(['biome.json*'])],
  [/\bvitest\b/, matchAnywhere(['vite.config.*'])],
  [/\bmake\b/, matchAnywhere(['{Makefile,GNUmakefile,*.mk}'])],
  [/\bjust\b/, matchAnywhere(['justfile'])],
  [/\brake\b/, matchAnywhere(['Rakefile'])],
  [/\brubocop\b/, matchAnywhere(['.rubocop*.yml'])],
  [/\b(ruff|mypy|flake8|pyright)\b/, matchAnywhere(['{ruff.toml,.ruff.toml,mypy.ini,.flake8,pyrightconfig.json}'])],
  [/\bgolangci-lint\b/, matchAnywhere(['.golangci.*'])],
  [/\bcargo\b/, matchAnywhere(['.cargo/config*'])],
  [/\b(gradlew?|mvnw?)\b/, matchAnywhere(['{build.gradle*,pom.xml}'])],
];

const MANIFEST_SETTINGS = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig'];
const PYTHON_SECTION = /^\[(?:tool[.:])?(pytest|mypy|ruff|flake8|pyright)\b.*\n(?:(?!\[).*\n?)*/gm;
const CARGO_SWITCH = /^\s*(auto|doc)?(tests?|harness)\s*=\s*false|^\s*default-members\b.*/gm;
const INTERPRETER = /^(node|tsx|python3?|bash|sh|ruby|source|exec|\.)$/;
const TAKES_SETTINGS = /^(-[cpr]|--(config|require|import))$/;

/** The check commands with the package scripts and shell scripts that they lead to, as they are on the base. */
export interface Check {
  text: string;
  files: Set<string>;
}

export async function traceCheck(base: Tree, commands: string[]): Promise<Check> {
  const manifest = await manifestIn(base);
  const texts = new Set(commands);
  const files = new Set<string>();
  for (const text of texts) {
    for (const [, script] of scriptsCalledBy(text, manifest)) texts.add(script);
    for (const path of filesRunBy(text)) {
      if (!base.files.includes(path) || files.has(path)) continue;
      files.add(path);
      if (/(\.(ba)?sh|^[^.]+)$/.test(path)) texts.add((await base.read(path)) ?? '');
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

export async function changesCheck(change: Change, file: Versions, check: Check, isTest: boolean): Promise<boolean> {
  const { path, status, before, after } = file;
  if (status === 'changed' && before.text !== after.text && meaningOf(before) === meaningOf(after)) return false;
  const name = path.slice(path.lastIndexOf('/') + 1);
  const differs = (partOf: (version: File) => unknown): boolean => String(partOf(before)) !== String(partOf(after));

  if (name === 'conftest.py') return differs(withoutFixtures);
  // A new check script would be the next run's check command.
  if (path === CHECK_SCRIPT || configuresTests(path) || (check.files.has(path) && !isTest)) return true;
  if (CONFIGURATIONS.some(([program, fits]) => program.test(check.text) && fits(path))) return true;
  if (name === 'Cargo.toml') return status === 'changed' && differs(({ text }) => text.match(CARGO_SWITCH));
  if (name === 'pyproject.toml' || name === 'setup.cfg') {
    return differs(({ text }) =>
      [...text.matchAll(PYTHON_SECTION)]
        .filter(([, tool = '']) => tool === 'pytest' || check.text.includes(tool))
        .map(([section]) => section.replace(/(?<!\S)#.*|[\s,]/g, '')),
    );
  }
  if (name !== 'package.json' || status === 'added') return false;
  // A package.json may gain dependencies and scripts of its own, so only this much of it is compared.
  const [old, current] = await Promise.all(
    [change.before, change.after].map(async (tree) => {
      const manifest = await manifestIn(tree, path);
      return JSON.stringify([
        scriptsCalledBy(check.text, manifest).sort(),
        MANIFEST_SETTINGS.map((key) => manifest?.[key]),
      ]);
    }),
  );
  return old !== current;
}

/** A fixture acts only on the tests that ask for it, and is compared as test code. */
function withoutFixtures(file: File): string {
  const statements = file.statements.filter(({ tokens, marks }) => {
    const marked = marks.map((mark) => codeOf(mark.tokens)).join();
    return !/^(import|from) /.test(codeOf(tokens)) && (!marked.includes('fixture') || marked.includes('autouse'));
  });
  return meaningOf({ ...file, statements });
}
