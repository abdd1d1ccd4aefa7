import { plural, shorten } from '../base/text';
import type { Ran } from './checker';
import type { CheckRecord } from './records';

const MAX_NAMED = 5;

type Result = Pick<Ran, 'outcome' | 'message' | 'results'>;
type Verdict = Pick<CheckRecord, 'outcome' | 'message'>;

function named(tests: string[]): string {
  const names = tests.slice(0, MAX_NAMED).map((name) => shorten(name, 200));
  return names.join('; ') + (tests.length > MAX_NAMED ? `; and ${tests.length - MAX_NAMED} more` : '');
}

/** The names, less one for each that is among the `others`, since two tests can have one name. */
function without(names: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of others) counts.set(name, (counts.get(name) ?? 0) + 1);
  return names.filter((name) => {
    counts.set(name, (counts.get(name) ?? 0) - 1);
    return (counts.get(name) ?? 0) < 0;
  });
}

/** The tests that failed in every run that got as far as them. */
function alwaysFailing(runs: Result[]): string[] {
  const failed = runs.at(-1)?.results?.failed ?? [];
  const passedIn = ({ results }: Result): string[] =>
    results?.isComplete ? without(failed, results.failed) : without(results?.passed ?? [], results?.failed ?? []);
  return runs.slice(0, -1).reduce((left, run) => without(left, passedIn(run)), failed);
}

/**
 * Judges a check by its runs on the commit, oldest first, and on the base. Only a failure that comes every time, and
 * that the base does not have, is the work's. With no runs on the base, it is taken to pass there.
 */
export function compare(runs: Result[], onBase: Result[]): Verdict {
  const last = runs.at(-1);
  if (!last || last.outcome === 'not_run') return { outcome: 'not_run', message: last?.message ?? '' };
  const failing = last.outcome === 'passed' ? [] : alwaysFailing(runs);
  const flaky = [...new Set(runs.flatMap(({ results }) => without(results?.failed ?? [], failing)))];
  const flakyText = flaky.length > 0 ? ` Flaky, since it did not fail every time: ${named(flaky)}.` : '';
  if (last.outcome === 'passed')
    return { outcome: 'passed', message: runs.length > 1 ? `It passed when run again.${flakyText}` : last.message };

  const base = onBase.findLast(({ outcome }) => outcome === 'failed');
  const added = without(failing, base?.results?.failed ?? []);
  const isBaseKnown = !base || base.results?.isComplete;
  const blamed = isBaseKnown ? added : added.filter((name) => base.results?.passed.includes(name));
  const count = last.results?.areProblems
    ? plural(blamed.length, 'problem')
    : plural(blamed.length, 'test fails', 'tests fail');
  if (blamed.length > 0) return { outcome: 'failed', message: `${count}: ${named(blamed)}.` };
  if (last.results?.isComplete && added.length === 0) {
    const old = failing.length > 0 ? ` Already failing without the change: ${named(failing)}.` : '';
    return { outcome: 'passed', message: `No new failures.${old}${flakyText}` };
  }
  if (!base) return { outcome: 'failed', message: last.message };
  const message = `It fails without the change too, and the two results cannot be compared test by test. ${last.message}`;
  return { outcome: 'not_run', message };
}
