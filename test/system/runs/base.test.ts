import assert from 'node:assert/strict';
import { git, gitRepository, writeFiles } from '../../support/temp';
import { cloneOf, commitFiles } from '../../unit/git/history';
import { command, feature, TINY } from './agent';
import { checkoutOf, filesOn, INTEGRATION } from './project';
import { useRuns } from './setup';

describe('The base of a run', () => {
  const runs = useRuns();

  /** A planned project whose integration branch has a commit of its own. */
  function underWay(features: object[], files = {}) {
    const project = runs.project(features, { files });
    git(project.folder, 'switch', '-c', INTEGRATION);
    const tip = commitFiles(project.folder, { 'src/old.txt': 'old\n', 'src/gone.txt': 'gone\n' });
    git(project.folder, 'switch', 'main');
    return { ...project, tip };
  }

  it('is the default branch’s newest commit, so unpushed work is neither built on nor published', async () => {
    const remote = gitRepository(TINY);
    const folder = cloneOf(remote);
    git(folder, 'switch', '-c', 'experiment');
    const unpushed = commitFiles(folder, { 'unpushed.txt': '' });
    const commit = commitFiles(remote, { 'teammate.txt': '' });
    const [first, second] = [runs.workspace.addIssue(), runs.workspace.addIssue()];
    const { run } = runs.open(folder);
    const before = checkoutOf(folder);

    const { base } = await run({ issue: first.id, push: true });

    assert.deepEqual(base, { name: 'origin/main', commit });
    assert.equal(git(remote, 'rev-parse', 'throughline/eng-1^'), commit);
    assert.deepEqual(checkoutOf(folder), before);

    runs.anthropic.respondWith(() => 'I cannot.');
    assert.equal((await run({ issue: second.id, base: 'experiment' })).attempts[0].base, unpushed);
  });

  it('has the user’s stricter check and new spec, after the integration branch was squashed and its files changed', async () => {
    const { run, folder } = underWay([{}], { 'app_spec.txt': 'The first idea\n' });
    git(folder, 'merge', '--squash', INTEGRATION);
    commitFiles(folder, {});
    git(folder, 'rm', 'src/gone.txt');
    commitFiles(folder, {
      'src/old.txt': 'tidied\n',
      'test/strict.sh': '! test -f src/bad.txt\n',
      'app_spec.txt': 'The second idea\n',
    });
    runs.script({
      'ENG-1': [
        [command('touch src/bad.txt'), ...feature('a')],
        [command('rm src/bad.txt'), ...feature('a')],
      ],
    });

    const { outcomes, attempts } = await run();

    assert.deepEqual([outcomes, attempts[0].setbacks.length], [['ENG-1 done'], 1]);
    assert.match(runs.told('ENG-1'), /The second idea/);
    assert.equal(git(folder, 'diff', '--name-status', 'main', INTEGRATION), 'A\tsrc/a.txt\nA\ttest/a.sh');
  });

  it('has a spec that is edited and not committed, and keeps it out of the commits', async () => {
    const { run, folder } = underWay([{}], { 'app_spec.txt': 'The first idea\n' });
    writeFiles(folder, { 'app_spec.txt': 'The second idea\n' });

    const { outcomes } = await run();

    assert.deepEqual(outcomes, ['ENG-1 done']);
    assert.match(runs.told('ENG-1'), /whole in edited-app_spec.txt[^]*The second idea/);
    assert.equal(git(folder, 'diff', '--name-only', 'main', INTEGRATION, '--', '*spec*'), '');
  });

  it('moves the integration branch to the user’s commits only once the checks pass on both, and names a conflict', async () => {
    const { run, folder, tip } = underWay([]);
    commitFiles(folder, { 'test/new.sh': '! test -f src/old.txt\n' });
    await run();
    assert.equal(git(folder, 'rev-parse', INTEGRATION), tip);

    commitFiles(folder, { 'test/new.sh': 'test -f src/old.txt\n' });
    assert.match((await run()).remarks.at(-1)!, /has taken in the new commits of main/);
    assert.ok(['src/old.txt', 'test/new.sh'].every((path) => filesOn(folder, INTEGRATION).includes(path)));

    commitFiles(folder, { 'src/old.txt': 'mine\n' });
    assert.match(
      (await run()).message,
      /New commits on main conflict with .* in src\/old.txt. Merge main into that branch/,
    );
    assert.equal(git(folder, 'worktree', 'list').split('\n').length, 1);
  });
});
