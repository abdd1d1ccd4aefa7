import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openProjectGit } from '../../../src/git/project-git';
import { systemProgram } from '../../support/editor/provision';
import { cleanEnv, git, gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { command, feature, TINY } from './agent';
import { checkoutOf, filesOn, reportsOf } from './project';
import { useRuns } from './setup';

const LOCAL = ['-c', 'protocol.file.allow=always'];
const ALLOW_LOCAL = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'protocol.file.allow', GIT_CONFIG_VALUE_0: 'always' };
const ALL = { leaveOut: () => false };
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const open = async (root: string, env = {}) =>
  (await openProjectGit({ root, worktrees: join(tempFolder(), 'w'), env: cleanEnv(env) }))!;

function commit(folder: string, files = {}) {
  git(writeFiles(folder, files), 'add', '--all');
  git(folder, 'commit', '--message=More');
  return git(folder, 'rev-parse', 'HEAD');
}

function cloneOf(from: string, ...options: string[]) {
  const folder = tempFolder();
  git(folder, 'clone', '-c', 'user.name=U', '-c', 'user.email=u@example.com', ...options, from, '.');
  return folder;
}

function withSubmodule(folder: string, address: string, path: string) {
  git(folder, ...LOCAL, 'submodule', 'add', address, path);
  git(folder, ...LOCAL, 'submodule', 'update', '--init', '--recursive');
  commit(folder);
  return folder;
}

describe('A repository with submodules', () => {
  const runs = useRuns();
  let lib: string, origin: string;
  before(() => {
    const inner = gitRepository({ 'inner.txt': 'inner\n' });
    lib = withSubmodule(gitRepository({ 'lib.txt': 'lib\n' }), `../${inner.split('/').at(-1)}`, 'deep');
    const suite = 'git submodule update --init && git status --short && grep inner "vendor/my lib/deep/inner.txt"\n';
    origin = withSubmodule(gitRepository({ ...TINY, 'test/lib.sh': suite }), lib, 'vendor/my lib');
  });

  it('has them in the sandbox, and work that edits one is told so and kept', async () => {
    const issue = runs.workspace.addIssue();
    const before = checkoutOf(origin);
    runs.script({
      'ENG-1': [
        [command('echo mine > "vendor/my lib/lib.txt"'), ...feature('a')],
        [command('echo lib > "vendor/my lib/lib.txt"'), ...feature('a')],
      ],
    });
    const { outcomes, remarks, message } = await runs.open(origin, { sandbox: true }).run({ issue: issue.id });
    assert.deepEqual(outcomes, ['ENG-1 proven'], message);
    for (const text of [runs.told('ENG-1'), remarks.join(), reportsOf(issue).join()])
      assert.match(text, /Changes inside the submodule vendor.{1,2}my lib/);
    assert.equal(git(join(origin, 'vendor/my lib'), 'show', 'throughline/eng-1:lib.txt'), 'mine');
    assert.deepEqual(checkoutOf(origin), before);
  });

  it('fetches those that the user never cloned, and follows a merge that moves one', async () => {
    const folder = cloneOf(origin);
    const before = read(folder, '.git/config');
    const worktree = await (await open(folder, ALLOW_LOCAL)).worktree('a', 'HEAD', 'a');
    assert.deepEqual(worktree.missing, []);
    assert.equal(read(worktree.top, 'vendor/my lib/deep/inner.txt'), 'inner\n');
    assert.equal(read(folder, '.git/config'), before);

    git(folder, 'update-index', '--cacheinfo', `160000,${commit(lib, { 'lib.txt': 'newer\n' })},vendor/my lib`);
    git(folder, 'commit', '--message=Move it');
    await worktree.merge('main');
    assert.equal(await worktree.commit('Merge', ALL), git(folder, 'rev-parse', 'HEAD'));
    assert.equal(read(worktree.top, 'vendor/my lib/lib.txt'), 'newer\n');
    assert.deepEqual(worktree.uncommitted, []);
  });

  it('fetches from no address that a run wrote, and names a submodule that it cannot have', async () => {
    const folder = cloneOf(origin);
    assert.match(
      (await (await open(folder)).worktree('a', 'HEAD')).missing.join(),
      /vendor\/my lib is missing.*not allowed.*git submodule update/,
    );

    git(folder, 'switch', '--create', 'throughline/eng-1');
    git(folder, 'config', '--file=.gitmodules', 'submodule.vendor/my lib.url', cloneOf(lib));
    git(folder, 'commit', '--all', '--message=Work\n\nThroughline: {}');
    const worktree = await (await open(folder, ALLOW_LOCAL)).worktree('b', 'HEAD');
    assert.match(worktree.missing.join(), /A run has changed .gitmodules/);
    assert.ok(!existsSync(join(worktree.top, 'vendor/my lib/lib.txt')));
  });
});

describe('A repository with filters', () => {
  before(async function () {
    if (process.platform !== 'linux') this.skip();
    this.timeout(300_000);
    for (const name of ['git-lfs', 'git-crypt']) await systemProgram(name, name);
  });

  it('is decrypted by git-crypt in a worktree, with any key, and never committed in the clear', async () => {
    const folder = gitRepository();
    for (const key of [[], ['--key-name', 'ops']])
      execFileSync('git-crypt', ['init', ...key], { cwd: folder, env: cleanEnv(), stdio: 'pipe' });
    commit(folder, {
      '.gitattributes': '*.a filter=git-crypt\n*.b filter=git-crypt-ops\n',
      'x.a': 'one\n',
      'x.b': 'two\n',
    });
    const worktree = await (await open(folder)).worktree('a', 'HEAD', 'a');
    assert.equal(read(worktree.top, 'x.a') + read(worktree.top, 'x.b'), 'one\ntwo\n');

    writeFiles(worktree.top, { '.gitattributes': '*.b filter=git-crypt-ops\n', 'x.a': 'one more\n', 'y.b': 'new\n' });
    await worktree.commit('Work', ALL);
    for (const name of ['x.a', 'y.b']) assert.match(git(folder, 'cat-file', 'blob', `a:${name}`), /^\0GITCRYPT/);
    assert.match(worktree.uncommitted.join(), /x.a was not committed: it is encrypted/);
  });

  it('pushes its LFS files, to the user’s server, so that a teammate can clone them', async () => {
    const remote = tempFolder();
    git(remote, 'init', '--bare', '--initial-branch=main');
    const folder = gitRepository({ '.gitattributes': '*.bin filter=lfs -text\n' });
    git(folder, 'lfs', 'install', '--local');
    git(folder, 'remote', 'add', 'origin', `file://${remote}`);
    commit(folder, { 'old.bin': 'old\n' });
    git(folder, 'push', 'origin', 'main');
    const project = await open(folder);
    const worktree = await project.worktree('a', 'HEAD', 'a');
    assert.equal(read(worktree.top, 'old.bin'), 'old\n');
    writeFiles(worktree.top, { 'new.bin': 'new\n', '.lfsconfig': `[lfs]\nurl = file://${tempFolder()}\n` });
    assert.ok(await project.push(await worktree.commit('Work', ALL), 'a'));
    assert.match(git(remote, 'show', 'a:new.bin'), /^version https/);

    const teammate = cloneOf(`file://${remote}`);
    const withoutLfs = await (await open(teammate)).worktree('plain', 'HEAD', 'plain');
    writeFiles(withoutLfs.top, { 'raw.bin': 'raw\n' });
    await withoutLfs.commit('Work', ALL);
    assert.match(withoutLfs.uncommitted.join(), /raw.bin was not committed.*git lfs install/);
    git(teammate, 'lfs', 'install', '--local');
    assert.equal(read((await (await open(teammate)).worktree('a', 'origin/a')).top, 'new.bin'), 'new\n');
  });
});

describe('The user’s git settings', () => {
  it('lose no edit in a sparse, shallow and partial clone that converts line endings', async () => {
    const origin = gitRepository({ 'in/a.txt': 'a\n', 'out/b.txt': 'b\n', 'out/c.txt': 'c\n' });
    git(origin, 'config', 'uploadpack.allowFilter', 'true');
    const settings = ['core.autocrlf=true', 'core.safecrlf=true'].flatMap((it) => ['-c', it]);
    const folder = cloneOf(`file://${origin}`, '--depth=1', '--filter=blob:none', '--sparse', ...settings);
    git(folder, 'sparse-checkout', 'set', 'in');
    git(folder, 'config', 'core.ignoreStat', 'true');
    const project = await open(folder);
    const worktree = await project.worktree('a', 'HEAD', 'a');
    assert.ok(!existsSync(join(worktree.top, 'out')));
    writeFiles(worktree.top, { 'in/a.txt': 'A\n', 'out/b.txt': 'B\r\n', 'out/new.txt': 'new\n' });
    const work = await worktree.commit('Work', ALL);
    const changes = (await project.changes('main', work)).map(({ path, status }) => `${path} ${status}`);
    assert.deepEqual(changes, ['in/a.txt changed', 'out/b.txt changed', 'out/new.txt added']);
    assert.equal(await project.read(work, 'out/b.txt'), 'B\n');
    assert.ok(await project.push(work, 'a'));
  });

  it('have each commit signed, by no program that the model could have written', async () => {
    const folder = gitRepository();
    const keys = tempFolder();
    const keygen = await systemProgram('openssh-client', 'ssh-keygen');
    execFileSync(keygen, ['-q', '-t', 'ed25519', '-N', '', '-f', join(keys, 'key')]);
    writeFiles(keys, { signers: `* ${read(keys, 'key.pub')}` });
    const settings = {
      'commit.gpgSign': 'yes',
      'gpg.format': 'ssh',
      'user.signingKey': join(keys, 'key'),
      'gpg.ssh.allowedSignersFile': join(keys, 'signers'),
    };
    for (const setting of Object.entries(settings)) git(folder, 'config', ...setting);
    const project = await open(folder, { PATH: `bin:${folder}/bin:${process.env.PATH}` });
    const worktree = await project.worktree('a', 'HEAD', 'a');
    for (const top of [folder, worktree.top])
      chmodSync(join(writeFiles(top, { 'bin/ssh-keygen': `#!/bin/sh\ntouch ${keys}/ran\n` }), 'bin/ssh-keygen'), 0o755);
    const work = await worktree.commit('Work', ALL);
    git(folder, 'commit', '--allow-empty', '--no-gpg-sign', '--message=Mine');
    await project.mergeIntoCheckout(work, 'Merge');
    assert.equal(git(folder, 'show', '--no-patch', '--format=%G?', 'main', work), 'G\nG');

    git(folder, 'config', 'gpg.ssh.program', 'bin/ssh-keygen');
    writeFiles(worktree.top, { 'more.txt': 'more\n' });
    await assert.rejects(worktree.commit('More', ALL), /could not be\. bin\/ssh-keygen is not installed outside/);
    assert.ok(!existsSync(join(keys, 'ran')));
  });

  it('do not keep work from being merged, and a merge that cannot be made changes nothing', async () => {
    const folder = gitRepository({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' });
    const settings = {
      'merge.ff': 'only',
      'merge.autoStash': 'true',
      'merge.verifySignatures': 'true',
      'branch.main.mergeOptions': '--squash',
    };
    for (const setting of Object.entries(settings)) git(folder, 'config', ...setting);
    const project = await open(folder);
    const worktree = await project.worktree('a', 'HEAD', 'a');
    writeFiles(worktree.top, { 'a.txt': 'theirs\n', 'same.txt': 'same\n' });
    const work = await worktree.commit('Work', ALL);
    const isRefused = async (reason: RegExp) => {
      const before = checkoutOf(folder);
      await assert.rejects(project.mergeIntoCheckout(work, 'Merge'), reason);
      assert.deepEqual(checkoutOf(folder), before);
    };

    commit(folder, { 'a.txt': 'mine\n' });
    await isRefused(/conflicts with your branch in a.txt/);
    commit(folder, { 'a.txt': 'a\n' });
    writeFiles(folder, { 'a.txt': 'typing\n', 'b.txt': 'staged\n', 'c.txt': 'unstaged\n', 'same.txt': 'same\n' });
    git(folder, 'add', 'b.txt');
    await isRefused(/Nothing was merged.*a.txt/);
    git(folder, 'restore', 'a.txt');
    await project.mergeIntoCheckout(work, 'Merge');
    assert.ok(await project.contains('main', work));
    assert.ok(filesOn(folder, 'main').includes('same.txt'));
    assert.equal(git(folder, 'status', '--short'), 'M  b.txt\n M c.txt');
  });
});
