import { join } from 'node:path';
import { readText } from '../../base/storage/read-text';
import { statsOf } from '../../base/storage/signature';
import { isInFolders } from '../../shell/draft/tree';

const MAX_BYTES = 100_000_000;

/** Tests by name. A name is the same in every checkout, and two tests can share one. */
export interface TestResults {
  passed: string[];
  failed: string[];
  /** Every test was run, and those that failed are the whole reason that the command did. */
  isComplete: boolean;
  /** They are a linter's problems. */
  areProblems?: boolean;
}

/** Where one run of a command leaves its reports. */
export interface Places {
  /** The project's folder in the checkout. */
  folder: string;
  /** The path at which commands see that folder. */
  seenAt: string;
  /** An empty folder, which commands see at the same path. */
  reports: string;
}

/** What is known of one kind of test runner. */
export interface Runner {
  /** Matches a step of a script that starts it. */
  starts: RegExp;
  /** Asks for its report. Each value is added to what that variable already holds, and changes no test's result. */
  prepare?(places: Places, steps: string[]): Record<string, string>;
  /** One report for each time that it was started. */
  read(output: string, places: Places, steps: string[]): TestResults[];
}

/** Reads a file that a command wrote. A link could lead out of the sandbox, so it counts as empty. */
export function readReport(root: string, name: string): string {
  const stats = isInFolders(root, name) ? statsOf(join(root, name)) : undefined;
  return stats?.isFile() && stats.size < MAX_BYTES ? readText(join(root, name)) : '';
}

export const joined = (reports: TestResults[]): TestResults => ({
  passed: reports.flatMap(({ passed }) => passed),
  failed: reports.flatMap(({ failed }) => failed),
  isComplete: reports.every(({ isComplete }) => isComplete),
});

export const BROKEN: TestResults = { passed: [], failed: [], isComplete: false };

export const testName = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(' > ');
