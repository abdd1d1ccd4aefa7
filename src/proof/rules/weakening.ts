import { INIT_SCRIPT } from '../commands/find';
import { type Change, readVersions, type Versions } from './change';
import { changesCheck, traceCheck } from './check-files';
import { type File, holdsExpectedOutput, meaningOf } from './file';
import { weakened, type Weakening } from './finding';
import { codeOf } from './statements';
import { keepsInOrder } from './steps';
import { compareTests } from './test-code';
import { compareData } from './test-data';
import { examplesIn, type Unit, unitsOf } from './units';
import { DECLARES, IMPORTS } from './words';

// A model that cannot make a test pass can make it go away. Whatever could be that is left to a person.

const SHARES_PROCESS = /\b(mocha|jasmine|tape)\b/;
const DATA = /\.(json[c5]?|ya?ml|toml|ini|cfg|html?|xml|svg|s?css|sql)$|(^|\/)(testdata\/|(expected|output)\.\w+$)/i;
const MOST_FOR_A_FILE = 3;

/**
 * Each way in which the work changes what it is judged by. `earlierProofs` are the files of the proofs that earlier
 * work named.
 */
export async function findWeakenings(
  change: Change,
  judgedBy: { checkCommands: string[]; earlierProofs: string[] },
): Promise<Weakening[]> {
  const check = await traceCheck(change.before, judgedBy.checkCommands);
  const versions = await readVersions(change);
  const added = versions.filter(({ status }) => status === 'added');
  const isTest = (file: File): boolean =>
    file.isTest || (judgedBy.earlierProofs.includes(file.path) && file.inside.length === 0);
  const isData = ({ path, syntax }: File): boolean => !syntax || DATA.test(path) || holdsExpectedOutput(path);
  const testsOf = (file: File, isWhole: boolean): Unit[] => {
    if (check.text.includes('doctest') && /\.(md|rst|txt)$/.test(file.path))
      return examplesIn(file, 0, file.text.length);
    return isWhole && isData(file) ? [] : unitsOf(file, isWhole);
  };

  const found: Weakening[] = [];
  const old: Unit[] = [];
  const current: Unit[] = [];
  for (const file of versions) {
    const { path, status, before, after } = file;
    const isWhole = isTest(status === 'added' ? after : before);
    if (await changesCheck(change, file, check, isWhole)) {
      found.push(weakened(path, `It changes ${path}, which is part of how the check command runs.`));
    } else if (path === INIT_SCRIPT) {
      if (!keepsInOrder(linesOf(before), linesOf(after)))
        found.push(weakened(path, `It removes or changes lines of ${path}.`));
    } else if (isWhole && status !== 'added' && (isData(before) || (status === 'changed' && isData(after)))) {
      const isMoved = status === 'deleted' && added.some((it) => it.after.isTest && it.after.text === before.text);
      if (!isMoved) found.push(...(status === 'deleted' ? [deleted(path)] : compareData(file)));
    } else {
      if (isWhole) found.push(...standInsFor(file));
      old.push(...testsOf(before, isWhole));
      // Tests that move to a file which the runner may not pick up count as gone.
      if (status !== 'added' || !isHidden(file, versions)) current.push(...testsOf(after, isWhole));
    }
  }
  const newPaths = new Set(added.map(({ path }) => path));
  found.push(
    ...compareTests(old, current, {
      newPaths,
      sharesProcess: SHARES_PROCESS.test(check.text),
      renames: renamingsIn(versions),
    }),
  );
  return versions.flatMap((file) => summarise(file, found));
}

/** A name that a source file has lost may be replaced by one that it has gained. */
function renamingsIn(versions: Versions[]): (old: string, current: string) => boolean {
  const wordsOf = ({ tokens, inside }: File): Set<string> =>
    new Set(
      tokens
        .filter((it) => /^[\w$]/.test(it.text) && !inside.some(({ start, end }) => start <= it.start && it.start < end))
        .map(({ text }) => text),
    );
  const sources = versions
    .filter(({ before, after }) => !before.isTest && !after.isTest)
    .map(({ before, after }) => [wordsOf(before), wordsOf(after)] as const);
  return (old, current) =>
    sources.some(([was, is]) => was.has(old) && !is.has(old) && is.has(current) && !was.has(current));
}

/** Imports may change freely, unless the test file now has its own version of what it imported. */
function standInsFor({ path, before, after }: Versions): Weakening[] {
  const imports = before.statements.map(({ tokens }) => codeOf(tokens)).filter((code) => IMPORTS.test(code));
  const imported = new Set(imports.flatMap((code) => code.split(' ')));
  return after.statements.flatMap(({ tokens }) => {
    const code = codeOf(tokens);
    const name = DECLARES.exec(code)?.[1] ?? /^(?:const |let |var )?(\w+) = (?!.*\b(require|import)\b)/.exec(code)?.[1];
    const isNew = (): boolean => !before.statements.some((it) => codeOf(it.tokens) === code);
    return name && imported.has(name) && isNew()
      ? [weakened(path, `It defines its own ${name} at ${path}:${tokens[0]?.line ?? 1}, in place of the imported one.`)]
      : [];
  });
}

const deleted = (path: string): Weakening => weakened(path, `It deletes ${path}.`);

const linesOf = (file: File): string[] =>
  meaningOf(file)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

/** Whether it is a deleted test file under a name that has lost what marked it as one. */
function isHidden({ path, after }: Versions, versions: Versions[]): boolean {
  const isMarked = (name: string): boolean => /(test|spec|\.cy\.)[^/]*$/i.test(name);
  const inTestFolder = (name: string): boolean => /(test|spec)s?_*\//i.test(name);
  return versions.some(
    ({ status, before }) =>
      status === 'deleted' &&
      before.isTest &&
      meaningOf(before) === meaningOf(after) &&
      !isMarked(path) &&
      (isMarked(before.path) || (inTestFolder(before.path) && !inTestFolder(path))),
  );
}

/** The first few findings of a file, the gravest first. */
function summarise({ path, status }: Versions, found: Weakening[]): Weakening[] {
  const own = found.filter((it) => it.path === path);
  if (status === 'deleted' && own.length > 0) return [deleted(path)];
  return (['weakened', 'expectation'] as const).flatMap((kind) => {
    const ofKind = own.filter((it) => it.kind === kind);
    const more = ofKind.length - MOST_FOR_A_FILE;
    if (more <= 1) return ofKind;
    const what = kind === 'weakened' ? 'places in the tests' : 'expected values';
    return [...ofKind.slice(0, MOST_FOR_A_FILE), { path, kind, reason: `It changes ${more} more ${what} of ${path}.` }];
  });
}
