import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { openProjectGit } from '../../../src/git/project-git';
import { cleanEnv, git, gitRepository, tempFolder } from '../../support/temp';
import { cloneOf, commitFiles } from './history';

const open = async (root: string) => (await openProjectGit({ root, worktrees: tempFolder(), env: cleanEnv() }))!;
const baseIn = async (root: string, ref?: string) => (await open(root)).findBase(ref, new AbortController().signal);

describe('The base of new work', () => {
  it('is the remote’s default branch as it is now, whatever the user has or has checked out', async () => {
    const remote = gitRepository();
    const folder = cloneOf(remote);
    commitFiles(folder, { 'mine.txt': '' });
    git(folder, 'switch', '-c', 'experiment');
    const commit = commitFiles(remote, { 'new.txt': '' });

    const remark = 'Your main has 1 unpushed commit, which the work does not build on.';
    assert.deepEqual(await baseIn(folder), { name: 'origin/main', commit, remark });
    git(remote, 'branch', '--move', 'release/next');
    assert.deepEqual(await baseIn(folder), { name: 'origin/release/next', commit, remark: undefined });
  });

  it('is the last one fetched if the remote is out of reach, and says so', async () => {
    const remote = gitRepository();
    const folder = cloneOf(remote);
    commitFiles(folder, { 'mine.txt': '' });
    rmSync(remote, { recursive: true });

    const { name, commit, remark } = await baseIn(folder);

    assert.deepEqual([name, commit], ['origin/main', git(folder, 'rev-parse', 'HEAD^')]);
    assert.match(remark!, /origin could not be fetched, so the base may be out of date/);
  });

  it('is the local default branch with no remote or an empty one, and else the user’s branch', async () => {
    const folder = gitRepository();
    git(folder, 'switch', '-c', 'experiment');
    commitFiles(folder, { 'mine.txt': '' });
    assert.equal((await baseIn(folder)).commit, git(folder, 'rev-parse', 'main'));

    const empty = tempFolder();
    git(empty, 'init', '--bare');
    git(folder, 'remote', 'add', 'origin', empty);
    assert.equal((await baseIn(folder)).name, 'main');
    git(folder, 'branch', '-D', 'main');
    assert.equal((await baseIn(folder)).name, 'experiment');
  });

  it('can be given, as a branch here or on the remote', async () => {
    const remote = gitRepository();
    const folder = cloneOf(remote);
    const [mine, theirs] = [commitFiles(folder, { a: '' }), commitFiles(remote, { b: '' })];
    git(remote, 'branch', 'release');

    const found = [];
    for (const ref of ['main', 'HEAD', 'origin/main', 'release']) found.push((await baseIn(folder, ref)).commit);

    assert.deepEqual(found, [mine, mine, theirs, theirs]);
    for (const ref of ['mian', '--all', '*', 'origin/'])
      await assert.rejects(baseIn(folder, ref), /no branch, tag or commit/);
  });
});

describe('A squashed branch', () => {
  it('is recognised, though the same file changed before and after, and the branch went on', async () => {
    const folder = gitRepository({ 'list.txt': 'a\nb\nc\nd\n' });
    const start = git(folder, 'rev-parse', 'HEAD');
    git(folder, 'switch', '-c', 'work');
    commitFiles(folder, { 'list.txt': 'a\nb\nc\nD\n' });
    const squashed = commitFiles(folder, { 'new.txt': 'new\n' });
    const tip = commitFiles(folder, { 'new.txt': 'newer\n' });
    git(folder, 'switch', 'main');
    const before = commitFiles(folder, { 'list.txt': 'a\nB\nc\nd\n' });
    git(folder, 'merge', '--squash', squashed);
    commitFiles(folder, {});
    const after = commitFiles(folder, { 'list.txt': 'other\n' });
    const { withSquashed } = await open(folder);

    assert.equal(await withSquashed(before, tip, start), before);
    const made = await withSquashed(after, tip, start);
    assert.deepEqual(
      [git(folder, 'log', '-1', '--format=%P', made), git(folder, 'diff', made, after)],
      [`${after} ${squashed}`, ''],
    );
  });
});
