import { matchAnywhere } from '../../base/globs';
import type { SavedCheck } from '../../browser/checks/check';
import type { ChangedFile } from '../../git/project-git';
import type { ActiveAttempt } from '../context';
import type { CheckRecord, Proof } from '../records';
import { allPassed, type Checkout, inCleanCheckout, pathOf, prepare, replay, runCommand } from './checks';
import { INIT_SCRIPT } from './commands';
import { looksLikeTest } from './weakening';

/** What is being proved. */
export interface Trial {
  base: string;
  commit: string;
  changes: ChangedFile[];
  checkCommand: string;
  proof: Proof | undefined;
}

/** The shell's codes for a program that cannot be run or found. */
const NOT_STARTED = [126, 127];
const MISSING_PACKAGE =
  /(Cannot find (module|package)|Failed to (resolve import|load url)) ['"]?[@\w]|No module named|no required module provides|unresolved import|cannot load such file/;

const declaresDependencies = matchAnywhere([
  INIT_SCRIPT,
  '{package.json,package-lock.json,pnpm-lock.yaml,*.lock}',
  '{requirements*.txt,pyproject.toml,go.mod,go.sum,Cargo.toml,Gemfile}',
]);

/**
 * A test would fail on the base just for lack of a helper, or of itself. So the files that the proof lists are joined by
 * the work's other test files, and by any that its command names.
 */
export function proofFiles(proof: Proof, { changes }: Trial, suite: SavedCheck[]): string[] {
  if ('browser_check' in proof) return suite.filter(({ name }) => name === proof.browser_check).map(pathOf);
  const words = proof.command.split(/[\s;&|<>()"'=]+/).map((word) => word.replace(/^\.\//, ''));
  const isPart = (path: string): boolean => looksLikeTest(path) || words.includes(path);
  const unlisted = changes.filter(({ path, status }) => status !== 'deleted' && isPart(path)).map(({ path }) => path);
  return [...new Set([...proof.files, ...unlisted])];
}

/** Passes if the proof fails on the base with only its own files added. */
export async function failsOnBase(
  active: ActiveAttempt,
  { base, commit, changes }: Trial,
  proof: Proof,
  files: string[],
): Promise<CheckRecord> {
  const name = 'command' in proof ? active.run.host.secrets.redact(proof.command) : proof.browser_check;
  const verdict = (outcome: CheckRecord['outcome'], message: string): CheckRecord => ({
    kind: 'proof_on_base',
    name,
    outcome,
    message,
  });

  const committed = await active.run.git.files(commit);
  if (files.length === 0 || !files.every((file) => committed.includes(file))) {
    return verdict('failed', 'Not all of its files are in the commit. Does .gitignore leave one out?');
  }

  async function runProof(checkout: Checkout, preparedAs: string): Promise<CheckRecord> {
    if (!allPassed(await prepare(active, checkout, preparedAs)))
      return verdict('not_run', 'The base could not be set up.');
    const saved = (await checkout.savedChecks()).find((it) => it.name === name);
    const result =
      'command' in proof
        ? await runCommand(active, checkout, 'proof', proof.command)
        : saved && (await replay(active, checkout, 'proof', saved));
    if (!result || result.outcome === 'not_run') return verdict('not_run', result?.message ?? 'It could not be read.');
    if (result.outcome === 'passed') {
      return verdict('failed', `It also passes on the base with only ${files.join(', ')} added, so it proves nothing.`);
    }
    const hasNoTest = 'exitCode' in result && NOT_STARTED.includes(Number(result.exitCode));
    if (hasNoTest || /^npm (ERR!|error) Missing script/m.test(result.output ?? '')) {
      return {
        ...verdict('failed', 'Its command does not exist on the base, so no test ran there.'),
        output: result.output,
      };
    }
    return { ...verdict('passed', result.message), output: result.output };
  }

  let check = await inCleanCheckout(active, base, (checkout) => runProof(checkout, base), { commit, files });
  // Any test fails without a package that it imports, so the base gets the work's dependencies and another try.
  const manifests = changes
    .filter(({ path, status }) => status !== 'deleted' && declaresDependencies(path))
    .map(({ path }) => path);
  if (check.outcome === 'passed' && manifests.length > 0 && MISSING_PACKAGE.test(check.output ?? '')) {
    check = await inCleanCheckout(active, base, (checkout) => runProof(checkout, commit), {
      commit,
      files: [...files, ...manifests],
    });
  }
  return check.outcome === 'passed' ? { ...check, output: undefined } : check;
}
