import assert from 'node:assert/strict';
import { toolUse, webSearch } from '../../stand-ins/anthropic';
import { repositoryRoot } from '../../support/paths';
import { useCli } from './setup';

describe('npm run test:live, against the stand-ins', () => {
  const cli = useCli();
  const run = (env = {}) =>
    cli.launch([process.execPath, '--import', 'tsx', 'scripts/test-live.ts'], { cwd: repositoryRoot, env }).ended;

  it('passes, and writes nothing to Linear', async () => {
    cli.workspace.addIssue({ title: 'Add CSRF prevention' });
    cli.anthropic.script(toolUse('ping'), 'pong', toolUse('look'), 'Broken.', '391', '392', '392', [
      webSearch('zod', [{ url: 'https://zod.dev', title: 'Zod' }]),
      'Found.',
    ]);
    const { code, stdout } = await run();
    assert.match(stdout, /10 passed, 0 failed, 0 skipped\n$/);
    assert.equal(code, 0);
    assert.ok(cli.linear.requests.length > 0);
    assert.doesNotMatch(JSON.stringify(cli.linear.requests), /mutation/);
  });

  it('fails when a service behaves otherwise, and skips one that has no key', async () => {
    cli.anthropic.script('I will not call it.', 'Nor that.', '391', '392', '392', [
      webSearch('zod', 'unavailable'),
      'No luck.',
    ]);
    const { code, stdout } = await run({ LINEAR_API_KEY: '' });
    assert.match(stdout, /The tool was not called[^]*3 passed, 3 failed, 4 skipped\n$/);
    assert.equal(code, 1);
  });
});
