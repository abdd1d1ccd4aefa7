import assert from 'node:assert/strict';
import { chmodSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { repositoryOf } from '../../../src/base/git-directory';
import { openProjectGit } from '../../../src/git/project-git';
import { findRepositories } from '../../../src/git/repository';
import { createGitIndex } from '../../../src/shell/git-index';
import { createDiskWorkspace } from '../../../src/workspace/disk/workspace';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/temp';

describe('Wherever Throughline runs git', () => {
  let folder: string, marker: string, restore: (() => void)[];

  beforeEach(() => {
    folder = gitRepository({ 'app/a.txt': 'a' });
    marker = join(tempFolder(), 'ran');
    restore = [];
  });
  afterEach(() => restore.reverse().forEach((undo) => undo()));

  function setEnv(name: string, value: string) {
    const before = process.env[name];
    restore.push(() => (before === undefined ? delete process.env[name] : (process.env[name] = before)));
    process.env[name] = value;
  }

  function writeProgram(name: string) {
    chmodSync(join(writeFiles(folder, { [name]: `#!/bin/sh\necho >> '${marker}'\n` }), name), 0o755);
    return join(folder, name);
  }

  const workspaceAt = (path: string) =>
    createDiskWorkspace({ roots: () => [{ name: 'root', path }], searchWorker: '' });
  const list = async (path: string) =>
    (await workspaceAt(path).list(undefined, new AbortController().signal)).map((file) => relative(path, file));
  const projectAt = (root: string) => openProjectGit({ root, worktrees: tempFolder(), env: process.env });

  async function useEveryCaller() {
    const root = join(folder, 'app');
    assert.deepEqual(await list(root), ['a.txt']);
    assert.equal(await workspaceAt(root).isTracked(join(root, 'a.txt')), true);
    assert.equal(createGitIndex(repositoryOf(root)).tracks('app/a.txt'), true);
    const [repository] = await findRepositories([root]);
    assert.equal(repository.root, folder);
    assert.equal(await repository.hasUncommittedWork(), false);
    const worktree = await (await projectAt(root))!.worktree('one', 'main', 'work');
    writeFiles(worktree.folder, { 'b.txt': 'b' });
    await worktree.commit('Add b', { leaveOut: () => false });
    assert.equal(git(folder, 'show', 'work:app/b.txt'), 'b');
    return repository;
  }

  it('works on the folder’s repository, though the environment names another', async () => {
    const other = gitRepository({ 'other.txt': '' });
    setEnv('GIT_DIR', join(other, '.git'));
    setEnv('GIT_WORK_TREE', other);
    setEnv('GIT_INDEX_FILE', join(other, '.git/index'));
    setEnv('GIT_OBJECT_DIRECTORY', join(other, '.git/objects'));
    await (await useEveryCaller()).switchTo('topic', {});
    assert.equal(git(folder, 'branch', '--show-current'), 'topic');
    assert.equal(git(other, 'branch'), '* main');
  });

  it('runs no program named git that lies in the repository', async () => {
    writeFiles(folder, { '.git/info/exclude': 'git\n' });
    const linked = tempFolder();
    symlinkSync(writeProgram('bin/git'), join(linked, 'git'));
    writeProgram('git');
    writeProgram('app/git');
    setEnv('PATH', ['.', '', join(folder, 'bin'), linked, process.env.PATH].join(delimiter));
    await (await useEveryCaller()).switchTo('topic', {});
    assert.equal(existsSync(marker), false);
  });

  it('runs no hook or file monitor, except when it switches the user’s branch for them', async () => {
    for (const hook of ['post-checkout', 'post-index-change', 'reference-transaction'])
      writeProgram(`.git/hooks/${hook}`);
    git(folder, 'config', 'core.fsmonitor', writeProgram('.git/monitor'));
    const repository = await useEveryCaller();
    assert.equal(existsSync(marker), false);
    git(folder, 'config', '--unset', 'core.fsmonitor');
    await repository.switchTo('topic', {});
    assert.equal(existsSync(marker), true);
  });

  it('gives git’s message when a repository cannot be read', async () => {
    writeFiles(folder, { '.git/index': 'damaged' });
    await assert.rejects(list(folder), /git ls-files failed: .*index/);
    assert.throws(() => createGitIndex(repositoryOf(folder)).tracks('a'), /git ls-files failed: .*index/);
    const orphan = tempFolder({ '.git': 'gitdir: ./gone\n' });
    await assert.rejects(list(orphan), /git ls-files failed: .*gone/);
    await assert.rejects(projectAt(orphan), /git rev-parse failed: .*gone/);
  });

  it('needs no git for a plain folder, and says so when a repository does', async () => {
    setEnv('PATH', tempFolder());
    assert.deepEqual(await list(tempFolder({ 'a.txt': '' })), ['a.txt']);
    await assert.rejects(list(folder), /Git is not on the PATH/);
  });

  it('still lists a folder that the repository ignores, and finds nothing in one that is gone', async () => {
    writeFiles(folder, { '.gitignore': 'out/\n', 'out/deep/er/.env': '' });
    const ignored = join(folder, 'out/deep/er');
    assert.deepEqual(await workspaceAt(ignored).list(undefined, new AbortController().signal, 'all'), [
      join(ignored, '.env'),
    ]);
    rmSync(join(folder, 'app'), { recursive: true });
    assert.deepEqual(await list(join(folder, 'app')), []);
  });
});
