import { PLAIN_MODE } from '../base/file-state';
import type { FileEdit } from '../git/objects';
import type { ChangedFile } from '../git/project-git';
import type { Checker, Ran } from './checker';
import { type Check, recordOf, subjectOf, withChecksOn, withoutTheChange } from './checks';
import { declaresDependencies, INIT_SCRIPT } from './commands/find';
import { SetUpFailed } from './installs';
import type { CheckRecord } from './records';
import type { Parts } from './rules/change';

/** The shell's codes for a program that cannot be run or found. */
const NOT_STARTED = [126, 127];
const MISSING_PACKAGE =
  /(Cannot find (module|package)|Failed to (resolve import|load url)) ['"]?[@\w]|No module named|no required module provides|unresolved import|cannot load such file/;
const UNSTEADY = 'It gave another result when it was repeated, so it proves nothing.';

/** Runs `judge` unless the same has passed before. */
async function unlessPassed(
  checker: Checker,
  subject: string[],
  judge: () => Promise<CheckRecord>,
): Promise<CheckRecord> {
  const { evidence } = checker.host;
  const earlier = await evidence.pass(subject.join());
  const record = earlier ?? (await judge());
  if (!earlier && record.outcome === 'passed') await evidence.savePass(subject.join(), record);
  return record;
}

/** Passes if the proof does on the commit, as many `times` in a row. */
export async function passesWith(checker: Checker, commit: string, proof: Check, times: number): Promise<CheckRecord> {
  return unlessPassed(checker, [`passes ${times} times`, await subjectOf(checker, commit, proof)], () =>
    withChecksOn(checker, commit, async (run) => {
      let ran = await run(proof);
      for (let count = 1; count < times && ran.outcome === 'passed'; count++) {
        ran = await run(proof);
        if (ran.outcome === 'failed') return recordOf('proof', ran, { message: UNSTEADY });
      }
      return recordOf('proof', ran);
    }),
  );
}

export interface SplitChange extends Parts {
  base: string;
  commit: string;
  changes: ChangedFile[];
}

const isInstalledFrom = (path: string): boolean => path === INIT_SCRIPT || declaresDependencies(path);

const withText = (path: string, text: string): FileEdit => ({
  path,
  state: { bytes: Buffer.from(text), mode: PLAIN_MODE, isLink: false },
});

/** Passes if the proof fails twice on the base with only the work's tests added, the second time with its new source files too, but empty. */
export async function failsWithout(checker: Checker, work: SplitChange, proof: Check): Promise<CheckRecord> {
  const { base, commit, tests, changes } = work;
  const taken = tests.map(({ path, text }) => (text === undefined ? { path, from: commit } : withText(path, text)));
  const manifests = changes.flatMap(({ path, status }) =>
    status !== 'deleted' && isInstalledFrom(path) ? { path, from: commit } : [],
  );

  async function tryWith(edits: FileEdit[]): Promise<CheckRecord> {
    const bare = await checker.git.commitWith(base, edits);
    const empty = work.newSources.filter((path) => !isInstalledFrom(path)).map((path) => withText(path, ''));
    const files = empty.map(({ path }) => path).join(', ');
    const ifEmptyPasses = `It also passes with nothing in ${files}, so it tests nothing that is in there.`;
    return withChecksOn(withoutTheChange(checker), bare, async (run) => {
      const first = verdictOn(await run(proof), `It also passes on the base${added(tests)}, so it proves nothing.`);
      if (first.outcome !== 'passed') return first;
      const hollow = empty.length > 0 ? await checker.git.commitWith(bare, empty) : bare;
      const second = verdictOn(await run(proof, hollow), hollow === bare ? UNSTEADY : ifEmptyPasses);
      return second.outcome === 'passed' ? first : second;
    });
  }

  const subject = ['fails on', (await checker.filesAt(base)).id, ...tests.map(({ path }) => path)];
  return unlessPassed(checker, [...subject, await subjectOf(checker, commit, proof)], async () => {
    try {
      let record = await tryWith(taken);
      // Any test fails without a package that it imports, so the base gets the work's dependencies and another try.
      if (record.outcome === 'passed' && manifests.length > 0 && MISSING_PACKAGE.test(record.output ?? ''))
        record = await tryWith([...taken, ...manifests]);
      return record.outcome === 'passed' ? { ...record, output: undefined } : record;
    } catch (error) {
      if (!(error instanceof SetUpFailed)) throw error;
      const message = 'The base could not be set up.';
      return { ...error.check, kind: 'proof_on_base', outcome: 'not_run', message };
    }
  });
}

const added = (tests: SplitChange['tests']): string =>
  tests.length > 0 ? ` with only ${tests.map(({ path }) => path).join(', ')} added` : '';

function verdictOn(ran: Ran, ifItPasses: string): CheckRecord {
  const verdict = (outcome: CheckRecord['outcome'], message = ran.message): CheckRecord =>
    recordOf('proof_on_base', ran, { outcome, message, screenshot: undefined });
  if (ran.outcome === 'not_run') return verdict('not_run');
  if (ran.outcome === 'passed') return verdict('failed', ifItPasses);
  if (NOT_STARTED.includes(ran.exitCode ?? 0) || /^npm (ERR!|error) Missing script/m.test(ran.output ?? ''))
    return verdict('failed', 'Its command does not exist on the base, so no test ran there.');
  return verdict('passed');
}
