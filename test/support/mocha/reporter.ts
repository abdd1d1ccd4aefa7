import { type MochaOptions, reporters, type Runner } from 'mocha';
import { writeFileSync } from 'node:fs';
import { saveEvidence } from '../editor/evidence';

export interface Results {
  passes: number;
  pending: number;
  /** Each failed test's title and error. */
  failures: string[];
}

function excerpt({ message, stack = '' }: Error) {
  const places = stack.split('\n').filter((line) => /^\s+at .*\btests?[\\/.]/.test(line));
  const lines = [...message.split('\n').slice(0, 12), ...places.slice(0, 3)];
  return lines.map((line) => `  ${line.slice(0, 300)}`).join('\n');
}

/** The spec reporter, which also saves a screenshot and logs of each open editor on a failure, and the results. */
export default class Reporter extends reporters.Spec {
  constructor(runner: Runner, options: MochaOptions) {
    super(runner, options);
    const resultsFile = process.env.THROUGHLINE_TEST_RESULTS;
    const failures: string[] = [];
    runner.on('fail', (test, error: Error) => {
      failures.push(`${test.fullTitle()}\n${excerpt(error)}`);
      saveEvidence(test.fullTitle());
    });
    if (!resultsFile) return;
    runner.once('end', () => writeFileSync(resultsFile, JSON.stringify({ ...runner.stats, failures })));
  }
}
