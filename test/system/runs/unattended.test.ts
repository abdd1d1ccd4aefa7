import assert from 'node:assert/strict';
import { git } from '../../support/temp';
import { useCli } from '../cli/setup';
import { useGitHub } from '../github/setup';
import { feature, isForReader, scripted, TINY } from './agent';
import { ageLocks, reportsOf, withoutSandbox } from './project';

describe('From an issue to a merged pull request, on the command line', () => {
  const cli = useCli();
  const hub = useGitHub();
  const killedAt = new Set<string>();

  /**
   * Starts the command until it gets to its end. Each time it is killed at a request that it has not died of yet, once
   * that has taken effect. A request is told by its name and the writes before it: a second read
   * with nothing written in between finds the same state as the first.
   */
  async function despiteKills(args: string[]) {
    for (;;) {
      const { child, ended } = cli.start(args);
      const stop = hub.github.onRequest(({ name }, moment) => {
        if (moment !== 'after') return;
        const writes = hub.github.requests.filter((it) => it.isWrite).length;
        const request = [args[0], writes, name].join();
        if (killedAt.has(request)) return;
        killedAt.add(request);
        child.kill('SIGKILL');
        return ended;
      });
      const result = await ended;
      stop();
      if (result.code === null) {
        ageLocks(cli.env.HOME!);
        continue;
      }
      assert.equal(result.code, 0, result.stderr);
      return result;
    }
  }

  it('posts nothing twice, though it is killed at each request to GitHub in turn', async function () {
    this.timeout(600_000);
    const issue = cli.workspace.addIssue({ title: 'Add a greeting' });
    const repository = hub.github.addRepository({ files: TINY });
    cli.folder = repository.clone();
    Object.assign(cli.env, hub.github.env, withoutSandbox());
    cli.anthropic.respondWith(scripted({ 'ENG-1': [feature('a'), feature('b')] }));

    const opened = await despiteKills(['run', '--issue', 'ENG-1', '--pr', '--isolated']);
    const [pull] = repository.pulls;
    assert.ok(opened.stdout.includes(pull.url));
    assert.match((await cli.run(['follow', '--once'])).stdout, /#1 ENG-1: No checks have run/);

    repository.finishCheck(pull.commit, 'failure', { output: 'src/b.txt is missing' });
    const thread = pull.startThread('teammate', 'Add b, please.');
    pull.review('teammate', 'CHANGES_REQUESTED', 'See the thread.');
    await despiteKills(['follow', '--once']);
    assert.equal(repository.bare.git('show', `${pull.commit}:src/b.txt`), 'b');

    repository.finishCheck(pull.commit, 'success');
    pull.merge();
    const following = cli.start(['follow']);
    following.child.stdout.once('data', () => following.child.kill('SIGINT'));
    assert.match((await following.ended).stdout, /#1 ENG-1: Merged into main/);

    const writes = hub.github.requests.filter(({ isWrite }) => isWrite).map(({ name }) => name);
    assert.deepEqual(writes, [
      ...['git/git-receive-pack', 'pulls/create'],
      ...['git/git-receive-pack', 'pulls/update', 'graphql/Reply', 'issues/create-comment'],
    ]);
    assert.deepEqual([thread.comments.length, pull.comments.length, issue.attachments.length], [2, 1, 1]);
    assert.deepEqual([issue.state.name, reportsOf(issue).length], ['Done', 1]);
    assert.equal(cli.anthropic.requests.filter((it) => !isForReader(it)).length, 2);
    assert.equal(git(cli.folder, 'worktree', 'list').split('\n').length, 1);
    assert.ok(!cli.told().includes(hub.github.token));
    assert.ok(killedAt.size > 20, `It was killed only ${killedAt.size} times.`);
  });
});
