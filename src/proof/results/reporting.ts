import { shellWord } from '../../base/text';
import type { Tree } from '../tree';
import { JAVASCRIPT_RUNNERS } from './javascript';
import { LINTERS, readProblems } from './linters';
import { OTHER_RUNNERS } from './other-runners';
import { joined, type Places, type Runner, type TestResults } from './report';
import { stepsOf } from './steps';

const RUNNERS = [...JAVASCRIPT_RUNNERS, ...OTHER_RUNNERS];

/** How to run a command so that each test's result can be read afterwards. */
export interface Reporting {
  command: string;
  /** Call it when the command has failed. */
  read(output: string): TestResults;
}

export async function startsTestRunner(command: string, tree: Tree): Promise<boolean> {
  return (await stepsOf(command, tree)).some((step) => RUNNERS.some(({ starts }) => starts.test(step)));
}

/** Undefined for a command that starts no runner or linter that is known. */
export async function reportingFor(command: string, tree: Tree, places: Places): Promise<Reporting | undefined> {
  const steps = await stepsOf(command, tree);
  if (steps.length === 1 && LINTERS.test(steps[0] ?? '')) return { command, read: (it) => readProblems(it, places) };
  const started = steps.map((step) => RUNNERS.find(({ starts }) => starts.test(step)));
  const runners = [...new Set(started)].filter((it): it is Runner => it !== undefined);
  if (runners.length === 0) return undefined;

  const variables = runners.flatMap((runner) => Object.entries(runner.prepare?.(places, steps) ?? {}));
  const exports = variables.map(([name, value]) => `export ${name}="\${${name}:+$${name} }"${shellWord(value)}\n`);
  return {
    command: exports.join('') + command,
    read(output) {
      const reports = runners.flatMap((runner) => runner.read(output, places, steps));
      const { passed, failed, isComplete } = joined(reports);
      // A script stops at its first failure, so what comes after the failing runner has not been seen.
      const ranToItsEnd = started.at(-1) !== undefined && reports.length >= started.filter(Boolean).length;
      const named = (name: string): string => name.replaceAll(`${places.seenAt}/`, '');
      return {
        passed: passed.map(named),
        failed: failed.map(named),
        isComplete: isComplete && failed.length > 0 && ranToItsEnd,
      };
    },
  };
}
