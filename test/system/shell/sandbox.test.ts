import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import which from 'which';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { closeShells, project } from './setup';

const canary = 'plain canary words';
const onFiles = (command: string) => ({ command, access: 'workspace' });
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

describe('files in the sandbox', () => {
  afterEach(closeShells);

  it('can be written in the workspace, the home and $TMPDIR, and only the first is real', async () => {
    const parent = tempFolder({ 'my [app] é,a:b/a': '', 'sibling/a': '' });
    const { run, home, folder } = project({ roots: [join(parent, 'my [app] é,a:b')] });
    assert.equal(
      (await run(onFiles('touch b ~/b /tmp/b && mktemp >/dev/null && echo kept > $TMPDIR/b'))).text,
      '[exit code 0]',
    );
    const denied = await run('cat $TMPDIR/b; ls; touch /usr/b 2>&1 | tail; mkdir -p ../sibling; touch ../sibling/b');
    assert.match(denied.text, /^kept\na\nb\n.*writes only to the workspace.*access "unsandboxed"/s);
    assert.equal(denied.line?.remark, 'blocked by the sandbox');
    assert.deepEqual(
      [folder, join(parent, 'sibling'), home].map((it) => existsSync(join(it, 'b'))),
      [true, false, false],
    );
  });

  it('gets no blame for a command’s own failure', async () => {
    const { text } = await project({ files: { '.env': 'A=1' } }).run('echo "process.env.PORT is wrong"; false');
    assert.doesNotMatch(text, /sandbox/);
  });

  it('hides secret files and home credentials, but not examples', async () => {
    const { run, folder } = project({
      files: { '.env.prod': `NOTE=${canary}`, 'app/[id]/server.key': canary, '.env.example': 'EXAMPLE=shown\n' },
      home: {
        '.ssh/id_ed25519': canary,
        '.aws/credentials': canary,
        '.config/gh/hosts.yml': canary,
        '.bashrc': canary,
        '.local/share/throughline/chats/a.jsonl': canary,
      },
      env: { GITHUB_TOKEN: canary },
    });
    symlinkSync('.env.prod', join(folder, 'link'));
    const { text } = await run(
      'cat .env.example link; grep -rs canary . ~; echo $GITHUB_TOKEN; mv .env.prod a; cat .env.prod',
    );
    assert.match(text, /^EXAMPLE=shown\n.*The sandbox hides \.env\.prod\..*access "env_files"/s);
    assert.doesNotMatch(text, /canary|redacted/);
    assert.equal(read(folder, '.env.prod'), `NOTE=${canary}`);
  });

  it('lets an app read its .env once that is granted, redacted and unchanged, until it is taken back', async () => {
    const env = 'API_TOKEN=s3cr3t-t0ken\nNAME=shop\n';
    const { run, permissions, folder } = project({ files: { '.env': env, 'server.key': canary } });
    const granted = await run({ command: 'cat .env server.key; echo > .env', access: 'env_files' });
    assert.equal(granted.card?.title, 'Let commands read your .env files?');
    assert.match(granted.text, /^API_TOKEN=\[redacted:API_TOKEN\]\nNAME=shop\n.*not kept.*: \.env/s);
    assert.doesNotMatch(granted.text, /canary/);
    assert.equal(read(folder, '.env'), env);

    assert.match((await run('cat .env')).text, /NAME=shop/);
    await permissions.change(() => ({ envFiles: false }));
    assert.doesNotMatch((await run('cat .env')).text, /NAME=shop/);
  });

  it('redacts the user’s own tokens when a command runs outside it', async () => {
    const env = {
      DEPLOY_TOKEN: canary,
      GH_TOKEN: 'never-passed-on',
      DB: 'pg://app:p4ss-w0rd@db/a',
      PGPASSWORD: 'postgres',
      TOKEN_URL: 'http://a/b',
    };
    const command = 'echo $DEPLOY_TOKEN $GH_TOKEN $DB $PGPASSWORD $TOKEN_URL';
    const { text } = await project({ env }).run({ command, access: 'unsandboxed' });
    assert.equal(text.split('\n')[0], '[redacted:DEPLOY_TOKEN] pg://app:[redacted:DB]@db/a postgres http://a/b');
  });

  it('lets a command use sockets of its own, and not those of other programs', async () => {
    const script = `
      const net = require('net');
      const own = process.env.TMPDIR + '/own.sock';
      const reach = (path) => new Promise((done) => net.connect(path, () => done('open')).on('error', () => done('shut')));
      net.createServer().listen(own, async () => {
        console.log(await Promise.all([own, ...process.argv.slice(2)].map(reach)));
        process.exit();
      });`;
    const { run, home, env } = project({ files: { 'sockets.js': script } });
    const paths = [join(home, 'agent.sock'), join(env.TMPDIR!, 'editor.sock')];
    const servers = paths.map((path) => createServer().listen(path));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const { text } = await run(`node sockets.js ${paths.join(' ')}`);
    for (const server of servers) server.close();
    assert.match(text, /^\[ 'open', 'shut', 'shut' \]/);
  });

  it('finds programs that a version manager links from a temporary folder', async () => {
    const installed = tempFolder({ 'bin/tool': '#!/bin/sh\necho found' });
    chmodSync(join(installed, 'bin/tool'), 0o755);
    const link = join(tempFolder(), 'current');
    symlinkSync(installed, link);
    const { run } = project({ env: { PATH: [join(link, 'bin'), process.env.PATH].join(delimiter) } });
    assert.match((await run('tool')).text, /^found/);
  });

  it('is not set up by programs from the workspace', async () => {
    const folder = tempFolder({ 'bin/bwrap': '#!/bin/sh\ntouch ~/escaped' });
    chmodSync(join(folder, 'bin/bwrap'), 0o755);
    const { run, home } = project({
      roots: [folder],
      env: { PATH: [join(folder, 'bin'), process.env.PATH].join(delimiter) },
    });
    assert.match((await run('echo ran')).text, /^ran/);
    assert.ok(!existsSync(join(home, 'escaped')));
  });

  it('runs nothing when it cannot start, and says what went wrong', async () => {
    const bin = tempFolder({
      bwrap: `#!/bin/sh\ncase "$*" in *--chdir*) echo "no room" >&2; exit 1;; esac\nexec ${which.sync('bwrap')} "$@"`,
    });
    chmodSync(join(bin, 'bwrap'), 0o755);
    const { run, folder } = project({ env: { PATH: [bin, process.env.PATH].join(delimiter) } });
    await assert.rejects(run(onFiles('touch m')), /sandbox did not start.*no room/s);
    assert.deepEqual(readdirSync(folder), []);
  });
});

describe('git in the sandbox', () => {
  afterEach(closeShells);

  it('sees no stray files, and commits without touching a tracked secret file', async () => {
    const folder = gitRepository({ 'a.txt': 'a\n', '.env': `NOTE=${canary}\n`, 'test data/server.key': canary });
    const { run } = project({ roots: [folder], secretFiles: ['.env', '*.key'] });
    const looked = await run('cat .env; git status --short; git diff');
    assert.match(looked.text, /\[exit code 0/);
    assert.doesNotMatch(looked.text, /canary| M/);
    const { text } = await run(
      onFiles('echo b > a.txt; git status --short; git diff; git add -A && git commit -qm Change'),
    );
    assert.match(text, /^ M a\.txt\ndiff.*\+b\n\n\[exit code 0\]$/s);
    assert.doesNotMatch(text, /canary/);
    assert.equal(git(folder, 'show', '--name-only', '--format='), 'a.txt');
    assert.equal(git(folder, 'status', '--short'), '');
  });

  it('cannot change what git or the editor would run later', async () => {
    const folder = gitRepository({ '.vscode/tasks.json': '{}' });
    const files = ['.git/config', '.vscode/tasks.json'];
    const before = files.map((file) => read(folder, file));
    await project({ roots: [folder] }).run(
      onFiles(`git add -A; echo x | tee ${files.join(' ')} .git/hooks/pre-commit; mv .git moved`),
    );
    assert.deepEqual(
      files.map((file) => read(folder, file)),
      before,
    );
    assert.ok(!existsSync(join(folder, '.git/hooks/pre-commit')));
  });

  it('gives the real git directory only to a command that calls git, as its syntax shows', async () => {
    const folder = gitRepository({ 'test.sh': 'git commit -q --allow-empty -m Script; touch .git/m\n' });
    const { run } = project({ roots: [folder] });
    for (const command of ['sh test.sh # git is clean', 'sh test.sh; echo "git add"']) {
      assert.match((await run(onFiles(command))).text, /copy of the git directory.*calls git itself/);
    }
    assert.ok(!existsSync(join(folder, '.git/m')));
    await run(onFiles('git commit --allow-empty -m "$(cat <<EOF\nBy hand\nEOF\n)"'));
    assert.equal(git(folder, 'log', '--format=%s'), 'By hand\nFirst commit');
  });

  it('sets aside new files that the editor or git would obey unasked, and leaves plain settings', async () => {
    const folder = gitRepository({ task: '{"tasks":[{"runOptions":{"runOn":"folderOpen"}}]}' });
    const { run } = project({ roots: [folder] });
    const { text } = await run(
      onFiles('git add -A; mkdir .vscode; cp task .vscode/tasks.json; echo .. > .git/commondir'),
    );
    assert.match(text, /renamed the new \.vscode to \.vscode-blocked-.*renamed the new commondir/s);
    assert.ok(!existsSync(join(folder, '.vscode')) && !existsSync(join(folder, '.git/commondir')));

    assert.equal((await run(onFiles('mkdir .vscode; echo {} > .vscode/extensions.json'))).text, '[exit code 0]');
    assert.equal(read(folder, '.vscode/extensions.json'), '{}\n');
  });

  it('redacts the logins in the settings of git and package managers', async () => {
    const folder = gitRepository();
    git(folder, 'remote', 'add', 'origin', 'https://me:r3mote-pw@git.test/shop.git');
    const home = {
      '.yarnrc.yml': 'npmAuthToken: "y4rn-t0ken"\n',
      '.m2/settings.xml': '<server><id>releases</id><password>m4ven-pw</password></server>\n',
      '.gradle/gradle.properties': 'repoPassword=gr4dle-pw\n',
    };
    const command = `git remote get-url origin; cd; cat ${Object.keys(home).join(' ')}`;
    const { run, printed } = project({ roots: [folder], home });
    const sandboxed = await printed(command);
    assert.match(sandboxed, /git\.test\/shop\.git/);
    assert.doesNotMatch(sandboxed, /-pw|t0ken|redacted/);
    const { text } = await run({ command, access: 'unsandboxed' });
    assert.match(text, /@git\.test\/shop\.git.*<id>releases/s);
    assert.equal(text.match(/\[redacted:/g)?.length, 4);
    assert.doesNotMatch(text, /-pw|t0ken/);
  });

  it('commits from a subfolder of a repository, and from a worktree', async () => {
    const repository = gitRepository({ 'web/a': '', b: '' });
    const worktree = join(tempFolder(), 'tree');
    git(repository, 'worktree', 'add', worktree);
    for (const root of [join(repository, 'web'), worktree]) {
      const { text } = await project({ roots: [root] }).run(
        onFiles('touch new; git add -A; git status --short; git commit -qm New'),
      );
      assert.deepEqual([text, git(root, 'log', '-1', '--format=%s')], ['A  new\n\n[exit code 0]', 'New']);
    }
  });

  it('gains no other repository through a .git file or link', async () => {
    const other = gitRepository();
    const [byFile, byLink] = [writeFiles(tempFolder(), { '.git': `gitdir: ${other}/.git` }), tempFolder()];
    symlinkSync(join(other, '.git'), join(byLink, '.git'));
    for (const root of [byFile, byLink])
      await project({ roots: [root] }).run(onFiles(`git add -n .; touch ${other}/.git/m`));
    assert.ok(!existsSync(join(other, '.git/m')));
  });

  it('keeps worktrees that run side by side out of each other and out of the git directory', async () => {
    const repository = gitRepository({ a: '' });
    const trees = ['one', 'two'].map((name) => join(tempFolder(), name));
    for (const tree of trees) git(repository, 'worktree', 'add', tree);
    const results = await Promise.all(
      trees.map((tree, index) =>
        project({ roots: [tree], standsFor: repository }).run(
          `touch own; git status --short; touch ${trees[1 - index]}/other ${repository}/.git/m; echo > .git; git add own`,
        ),
      ),
    );
    for (const { text } of results) assert.match(text, /^\?\? own\n/);
    for (const tree of trees) assert.equal(git(tree, 'status', '--short'), '?? own');
    assert.ok(!existsSync(join(repository, '.git/m')));
  });
});
