import assert from 'node:assert/strict';
import { eventually } from '../../support/eventually';
import { times } from '../../unit/linear/client/setup';
import { assertHarmless, program, TRICKS, useCli } from './setup';

describe('throughline issues', () => {
  const cli = useCli();

  it('lists my open issues in the sidebar’s order, with no Anthropic key', async () => {
    const { workspace } = cli;
    workspace.addIssue({ title: 'Unranked', priority: 0 });
    workspace.addIssue({ title: 'Low', priority: 4 });
    workspace.addIssue({ title: 'Urgent', priority: 1 });
    workspace.addIssue({ title: 'Under way', priority: 3, state: 'In Progress' });
    workspace.addIssue({ title: 'Closed', state: 'Done' });
    workspace.addIssue({ title: 'Not mine', assignee: null });
    const env = { ANTHROPIC_API_KEY: undefined };

    assert.deepEqual(await cli.run(['issues'], { env }), {
      code: 0,
      stderr: '',
      stdout: `In Progress (1)
  ENG-4  Medium  Under way

Todo (3)
  ENG-3  Urgent  Urgent
  ENG-2  Low     Low
  ENG-1  -       Unranked
`,
    });
    const listed = JSON.parse((await cli.run(['issues', '--json'], { env })).stdout);
    assert.deepEqual(
      listed.map(({ identifier, title, priority }) => [identifier, title, priority]),
      [
        ['ENG-4', 'Under way', 3],
        ['ENG-3', 'Urgent', 1],
        ['ENG-2', 'Low', 4],
        ['ENG-1', 'Unranked', 0],
      ],
    );
  });

  it('shows a title’s control sequences to no terminal, and keeps them exact in JSON', async () => {
    const title = `Fix ${TRICKS}the\nlogin`;
    cli.workspace.addIssue({ title });
    assert.equal((await cli.run(['issues'])).stdout, 'Todo (1)\n  ENG-1  -       Fix the login\n');
    const { stdout } = await cli.run(['issues', '--json']);
    assertHarmless(stdout);
    assert.equal(JSON.parse(stdout)[0].title, title);
  });

  it('prints a long list whole, and takes a closed pipe quietly', async () => {
    times(300, (index) => cli.workspace.addIssue({ title: `${'Long '.repeat(40)}${index}` }));
    assert.equal(JSON.parse((await cli.run(['issues', '--json'])).stdout).length, 300);
    const { child, ended } = cli.start(['issues', '--json']);
    child.stdout.destroy();
    assert.deepEqual(await ended, { code: 0, stdout: '', stderr: '' });
  });

  it('fails when the result cannot be written', async function () {
    if (process.platform !== 'linux') this.skip();
    const { code, stderr } = await cli.launch(['sh', '-c', '"$0" issues --json >/dev/full', program]).ended;
    assert.equal(code, 1);
    assert.match(stderr, /^The result could not be written: ENOSPC[^\n]*\n$/);
  });

  it('says when it waits for the rate limit, and when Linear is out of reach', async () => {
    cli.linear.failNext('rate-limit-400', { retryAfter: 0.5 });
    const waited = await cli.run(['issues', '--json']);
    assert.deepEqual([waited.code, waited.stdout], [0, '[]\n']);
    assert.match(waited.stderr, /rate limit was reached\. Trying again in 1 s/);
    cli.linear.goOffline();
    assert.deepEqual(await cli.run(['issues', '--json']), {
      code: 1,
      stdout: '',
      stderr: 'Linear cannot be reached. Check your network.\nRun throughline doctor to check your setup.\n',
    });
  });

  it('fails at its time limit when fetch has lost its connection unawares, as Node 20’s can', async () => {
    cli.write({
      'lost.cjs': `const timeout = AbortSignal.timeout.bind(AbortSignal);
        AbortSignal.timeout = () => timeout(300);
        fetch = (url, { signal }) => new Promise((_, reject) => {
          signal.throwIfAborted();
          signal.onabort = () => reject(signal.reason);
        });`,
    });
    const { code, stderr } = await cli.run(['issues'], { env: { NODE_OPTIONS: '--require ./lost.cjs' } });
    assert.equal(code, 1);
    assert.match(stderr, /did not answer in time/);
  });

  it('stops on Ctrl+C while Linear is silent', async function () {
    if (process.platform === 'win32') this.skip();
    cli.linear.hold();
    const { child, ended } = cli.start(['issues']);
    await eventually(() => cli.linear.requests.length > 0);
    child.kill('SIGINT');
    assert.deepEqual(await ended, { code: 1, stdout: '', stderr: 'Stopped.\n' });
  });
});
