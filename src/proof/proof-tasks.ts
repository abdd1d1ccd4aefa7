import type { Checker } from './checker';
import type { Check } from './checks';
import { failsWithout, passesWith, type SplitChange } from './proof';
import type { CheckRecord } from './records';

const REPEATS = 2;
/** A proof of a fix for an endless loop never ends on the base. */
const BASE_LIMIT = { times: 10, leastMs: 120_000 };

export type Add = (record: CheckRecord) => Promise<void>;
export type Task = (add: Add) => Promise<void>;

export interface ProofTasks {
  withChange?: Task;
  /** It may start before the other has ended. */
  withoutChange?: Task;
}

/** The two sides of a proof, as tasks that can run at once. `files` are the tests that it runs. */
export function proofTasks(
  checker: Checker,
  { check, files }: { check: Check; files: string[] },
  checkCommands: string[],
  work: SplitChange,
): ProofTasks {
  // As a check command, it is run once more anyway.
  const times = REPEATS - Number('command' in check && checkCommands.includes(check.command));
  /** Once the proof has failed with the change, it does not matter what it does without. */
  const needless = new AbortController();
  let passing: Promise<CheckRecord> | undefined;
  let limitMs: number | undefined;

  async function tryWithChange(): Promise<CheckRecord> {
    const { ids } = await checker.filesAt(work.commit);
    const missing = files.find((file) => !ids.has(file));
    const message = 'It is not in the commit. Does .gitignore leave it out?';
    if (missing !== undefined) return { kind: 'proof', name: missing, outcome: 'failed', message };
    const start = Date.now();
    const record = await passesWith(checker, work.commit, check, times);
    limitMs = Math.max(BASE_LIMIT.leastMs, BASE_LIMIT.times * (Date.now() - start));
    return record;
  }

  return {
    async withChange(add) {
      let record: CheckRecord | undefined;
      try {
        passing = tryWithChange();
        record = await passing;
        await add(record);
      } finally {
        if (record?.outcome !== 'passed') needless.abort();
      }
    },
    async withoutChange(add) {
      if (needless.signal.aborted || !work.changesBehaviour) return;
      const signal = AbortSignal.any([checker.signal, needless.signal]);
      const limited = 'command' in check ? { ...check, limitMs: () => limitMs } : check;
      const failing = failsWithout({ ...checker, signal }, work, limited);
      const [first] = await Promise.allSettled([passing, failing]);
      if (first.status === 'fulfilled' && first.value?.outcome === 'passed')
        await add({ ...(await failing), name: first.value.name });
    },
  };
}
