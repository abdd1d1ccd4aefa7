import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { repositoryRoot } from '../support/paths';

type Job = { steps: { uses?: string; run?: string; with?: Record<string, unknown> }[] };

function jobsIn(folder: string): Job[] {
  const path = join(repositoryRoot, folder);
  return readdirSync(path)
    .filter((name) => name.endsWith('.yml'))
    .flatMap((name) => Object.values<Job>(parse(readFileSync(join(path, name), 'utf8')).jobs));
}
const scriptOf = ({ steps }: Job) => steps.map(({ run }) => run).join('\n');

describe('The GitHub workflows', () => {
  const examples = jobsIn('docs/examples');

  it('work in a repository that uses pnpm or Yarn', () => {
    assert.ok(examples.length > 0);
    for (const job of examples) {
      const setUp = job.steps.find(({ uses }) => uses?.startsWith('actions/setup-node'));
      assert.equal(setUp?.with?.['package-manager-cache'], false);
      if (scriptOf(job).includes('run --issue')) assert.match(scriptOf(job), /corepack enable/);
    }
  });

  it('say which issues belong to the repository', () => {
    const listing = examples.map(scriptOf).find((script) => script.includes('run --list'));
    assert.match(listing!, /--team "\$TEAM".*--project "\$PROJECT".*--label "\$LABEL"/);
  });

  it('let the sandbox start on a current Ubuntu', () => {
    for (const job of [...examples, ...jobsIn('.github/workflows')]) {
      assert.doesNotMatch(JSON.stringify(job), /ubuntu-22/);
      if (scriptOf(job).includes('bubblewrap')) assert.match(scriptOf(job), /apparmor_restrict_unprivileged_userns=0/);
    }
  });
});
