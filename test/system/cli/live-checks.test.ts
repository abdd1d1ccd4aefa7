import assert from 'node:assert/strict';
import { toolUse, webSearch } from '../../stand-ins/anthropic';
import { repositoryRoot } from '../../support/paths';
import { useGitHub } from '../github/setup';
import { useCli } from './setup';

describe('npm run test:live, against the stand-ins', () => {
  const cli = useCli();
  const hub = useGitHub();
  const run = (env = {}, ...args: string[]) =>
    cli.launch([process.execPath, '--import', 'tsx', 'scripts/test-live.ts', '--project-dir', cli.folder, ...args], {
      cwd: repositoryRoot,
      env,
    }).ended;

  /** The team and the repository that are named are not those that the variables name. */
  async function write(key = '') {
    const [, team] = [cli.workspace.addIssue({ title: 'Real work' }), cli.workspace.addTeam({ key: 'TMP' })];
    const [real, scratch] = ['acme/app', 'acme/scratch'].map((name) => hub.github.addRepository({ name }));
    const env = { ...hub.github.env, ANTHROPIC_API_KEY: key, GITHUB_REPOSITORY: real.name };
    const ended = await run(env, '--team', 'TMP', '--repository', scratch.name);
    const issues = cli.workspace.issues.map((it) => [it.team === team, it.trashed]);
    assert.deepEqual(
      issues,
      [
        [false, null],
        [true, true],
      ],
      ended.stdout + ended.stderr,
    );
    assert.deepEqual([real.pulls, scratch.pulls.map(({ state }) => state)], [[], ['closed']], ended.stdout);
    assert.equal(scratch.bare.git('for-each-ref', '--format=%(refname)', 'refs/heads'), 'refs/heads/main');
    return ended;
  }

  it('writes only to the scratch team and repository, cleans up, and skips a service that has no key', async () => {
    const { code, stdout } = await write();
    assert.match(stdout, /9 passed, 0 failed, 6 skipped\n$/);
    assert.equal(code, 0);
  });

  it('fails when a service behaves otherwise, and cleans up then too', async () => {
    const noSearch = [webSearch('zod', 'unavailable'), 'No luck.'];
    cli.anthropic.script('OK', 'I will not call it.', 'Nor that.', '391', '392', '392', noSearch);
    cli.linear.failNext('unauthorized', { on: 'commentCreate' });
    hub.github.failNext('server-error', { on: 'issues/create-comment', times: 2 });
    const { code, stdout } = await write(cli.anthropic.apiKey);
    assert.match(stdout, /The tool was not called[^]*10 passed, 5 failed, 0 skipped\n$/);
    assert.equal(code, 1);
  });

  it('passes, and writes nothing to Linear', async () => {
    cli.workspace.addIssue({ title: 'Add CSRF prevention' });
    cli.anthropic.script('OK', toolUse('ping'), 'pong', toolUse('look'), 'Broken.', '391', '392', '392', [
      webSearch('zod', [{ url: 'https://zod.dev', title: 'Zod' }]),
      'Found.',
    ]);
    const { code, stdout } = await run();
    assert.match(stdout, /^Passed +Draft/m);
    assert.match(stdout, /10 passed, 0 failed, 0 skipped\n$/);
    assert.equal(code, 0);
    assert.ok(cli.linear.requests.length > 0);
    assert.doesNotMatch(JSON.stringify(cli.linear.requests), /mutation/);
  });
});
