import { writeFileSync } from 'node:fs';
import { reporters, type MochaOptions, type Runner } from 'mocha';
import { saveEvidence } from '../editor/evidence';

export interface Counts {
  passes: number;
  failures: number;
  pending: number;
}

/** The spec reporter, which also saves a screenshot and logs of each open editor on a failure, and the totals. */
export default class Reporter extends reporters.Spec {
  constructor(runner: Runner, options: MochaOptions) {
    super(runner, options);
    const countsFile = process.env.THROUGHLINE_TEST_COUNTS;
    runner.on('fail', (test) => saveEvidence(test.fullTitle()));
    if (countsFile) runner.once('end', () => writeFileSync(countsFile, JSON.stringify(runner.stats)));
  }
}
