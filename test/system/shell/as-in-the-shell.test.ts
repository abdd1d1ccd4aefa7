import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { inSeatbelt } from '../../../src/shell/sandbox/macos';
import { eventually } from '../../support/eventually';
import { kill } from '../../support/processes';
import { cleanEnv, contentsOf, git, gitRepository, initRepository, tempFolder, writeFiles } from '../../support/temp';
import { closeShells, DRAFT_KINDS, project } from './setup';

const canary = 'plain canary words';

/** A project whose virtual environment finds its code by an absolute path, as `pip install -e` leaves it. */
function editableInstall() {
  const folder = gitRepository({ 'src/shop.py': 'total = 1\n', '.gitignore': '.venv\n' });
  execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: folder, env: cleanEnv() });
  const [python] = readdirSync(join(folder, '.venv/lib'));
  writeFiles(folder, {
    [`.venv/lib/${python}/site-packages/shop.pth`]: `${folder}/src\n`,
    '.venv/bin/check': `#!${folder}/.venv/bin/python\nimport shop\nprint(shop.total)\n`,
  });
  chmodSync(join(folder, '.venv/bin/check'), 0o755);
  return { folder, env: { PATH: [join(folder, '.venv/bin'), process.env.PATH].join(delimiter) } };
}

for (const draftKind of DRAFT_KINDS) {
  describe(`a command on a draft as ${draftKind}`, () => {
    afterEach(closeShells);
    const open = (options = {}) => project({ draftKind, ...options });

    it('has the user’s terminal and colour settings, and its output has no colour', async () => {
      const { printed } = open({ env: { TERM: 'xterm-256color', PAGER: 'less' } });
      assert.equal(
        await printed('printf "\\033[31m$TERM $PAGER ${NO_COLOR-unset}\\033[0m"'),
        'xterm-256color less unset',
      );
    });

    it('can write anywhere in the home, where nothing lasts but the project’s own package caches', async () => {
      const first = open();
      const writes =
        'mkdir -p ~/.cache/x ~/.npm/_cacache ~/.local/bin && touch ~/.cache/x/a ~/.npm/_cacache/a ~/.local/bin/a ~/.bashrc';
      assert.equal((await first.run(writes)).text, '[exit code 0]');
      await first.stopAll();
      assert.deepEqual(readdirSync(join(first.home, '.local')), ['share']);
      assert.deepEqual(readdirSync(first.home), ['.local']);

      const look = 'cd; ls -d .cache/x .npm/_cacache/a .bashrc 2>/dev/null';
      assert.equal(await open({ roots: [first.folder], env: { HOME: first.home } }).printed(look), '.npm/_cacache/a');
      assert.equal(await open({ env: { HOME: first.home } }).printed(look), '');
    });

    it('has the user’s tools and their settings, and changes neither those nor the user’s caches', async () => {
      const home = tempFolder({
        '.nvm/versions/v1/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/words"',
        '.nvm/versions/v1/lib/words': 'found\n',
        'apps/other/bin/other': '#!/bin/sh\necho linked',
        'apps/other/lib/a': '',
        '.npm/_cacache/a': 'cached\n',
        '.npmrc': 'fund=false\n',
        '.gitconfig': '[user]\nname = Me\nemail = me@example.com\n[commit]\ngpgsign = true\n',
      });
      for (const program of ['.nvm/versions/v1/bin/tool', 'apps/other/bin/other'])
        chmodSync(join(home, program), 0o755);
      mkdirSync(join(home, '.local/bin'), { recursive: true });
      symlinkSync('../../apps/other/bin/other', join(home, '.local/bin/other'));
      const before = contentsOf(home);
      const PATH = [join(home, '.nvm/versions/v1/bin'), join(home, '.local/bin'), process.env.PATH].join(delimiter);
      const { printed, stopAll } = open({ env: { HOME: home, PATH } });
      const commit = 'cd $(mktemp -d); git init -q; git commit -q --allow-empty -m a; git log --format=%an';
      assert.equal(await printed(`tool; other; cat ~/.npmrc; ${commit}`), 'found\nlinked\nfund=false\nMe');
      await printed('echo poison | tee ~/.npm/_cacache/a ~/.nvm/versions/v1/bin/tool ~/.npmrc ~/.gitconfig');
      await stopAll();
      const after = Object.entries(contentsOf(home)).filter(([name]) => !name.startsWith('.local/share/throughline'));
      assert.deepEqual(Object.fromEntries(after), before);
    });

    it('reads no other project and no settings of ours, and says what it missed', async () => {
      const elsewhere = gitRepository({ '.env': `KEY=${canary}` });
      const home = tempFolder({
        'code/other/.env': `KEY=${canary}`,
        'code/other/main.js': `KEY = '${canary}'`,
        'code/shop/a': '',
        '.config/throughline/settings.json': `{"KEY":"${canary}"}`,
        '.config/unheard-of/login': `KEY=${canary}`,
      });
      const { run } = open({ roots: [initRepository(join(home, 'code/shop'))], env: { HOME: home } });
      const { text } = await run(`grep -rs KEY ~; cat ~/.config/throughline/settings.json ${elsewhere}/.env | tail`);
      assert.doesNotMatch(text, /canary|redacted/);
      assert.match(
        text,
        new RegExp(`hides ${elsewhere}, which is outside.*settings\\.json, which may hold the user's credentials`),
      );
    });

    it('reads a linked folder once that is allowed by name, but not its secrets, and cannot change it', async () => {
      const library = gitRepository({
        'index.js': 'console.log("linked")',
        '.env': `KEY=${canary}`,
        '.gitignore': '.env',
      });
      const { run, folder, printed } = open({ files: { 'node_modules/.keep': '' } });
      symlinkSync(library, join(folder, 'node_modules/library'));
      const command = `node -e 'require("library")'`;
      assert.match((await run(command)).text, new RegExp(`run it again with allow "${library}"`));
      const granted = await run({ command, allow: library });
      assert.deepEqual(
        [granted.card?.title, granted.text],
        [`Let commands read ${library}?`, 'linked\n\n[exit code 0]'],
      );
      assert.doesNotMatch(await printed(`cat ${library}/.env; touch ${library}/m`), /canary|redacted/);
      assert.equal(git(library, 'status', '-s'), '');
    });

    it('reads committed fixtures as they are, redacted in its output, and can stage and keep using new ones', async () => {
      const folder = gitRepository({
        'tests/.env': 'BASIC=basic\nAPI_TOKEN=f1xture-t0ken\n',
        'test/ca.pem': 'pem\n',
        '.env': 'A=\n',
      });
      writeFiles(folder, { '.env': `A=${canary}\n` });
      const { printed, write, run, staged, accept } = open({ roots: [folder] });
      assert.equal(
        await printed('cat tests/.env test/ca.pem .env'),
        'BASIC=basic\nAPI_TOKEN=[redacted:API_TOKEN]\npem',
      );

      await write('tests/.env.multiline', 'B=b\n');
      await run('echo key > test/new.key');
      assert.deepEqual(await staged(), ['create test/new.key', 'create tests/.env.multiline']);
      await accept();
      assert.equal(await printed('cat tests/.env.multiline test/new.key'), 'B=b\nkey');
    });

    it('reads the lines of .env that were copied from a committed example, and no others', async () => {
      const example = 'PORT=3000\nMAIL_KEY=changeme\n';
      const folder = writeFiles(gitRepository({ '.env.example': example, '.gitignore': '.env' }), { '.env': example });
      const { run, printed } = open({ roots: [folder] });
      assert.equal((await run('cat .env')).text, `${example}\n[exit code 0]`);
      writeFiles(folder, { '.env': example.replace('changeme', 'mine') });
      assert.equal(await printed('tail -n +2 .env'), 'PORT=3000');
    });

    it('names the hidden .env that a failing program read, also one that the user has only just made', async () => {
      const { run, folder } = open({ files: { 'app.sh': '. ./.env; test -n "$MODE"' } });
      await run('true');
      writeFiles(folder, { '.env': 'MODE=test\n' });
      assert.doesNotMatch((await run('false')).text, /sandbox/);
      assert.match((await run('sh app.sh')).text, /hides \.env.*access "env_files"/);
      assert.equal((await run({ command: 'sh app.sh', access: 'env_files' })).text, '[exit code 0]');
    });

    it('installs with a prepare script that sets core.hooksPath, and leaves the git directory as it was', async () => {
      const folder = gitRepository({ 'package.json': '{"scripts":{"prepare":"git config core.hooksPath .hooks"}}' });
      const before = contentsOf(join(folder, '.git'));
      const { run } = open({ roots: [folder] });
      for (const access of [undefined, 'workspace']) {
        const command = 'npm install --offline --no-package-lock --no-audit';
        assert.match((await run({ command, access })).text, /\[exit code 0\]$/);
      }
      assert.deepEqual(contentsOf(join(folder, '.git')), before);
    });

    it('tests the staged code through an editable install, edit after edit', async () => {
      const { folder, env } = editableInstall();
      const { write, run, printed } = open({ roots: [folder], env });
      for (const total of ['2', '3']) {
        await write('src/shop.py', `total = ${total}\n`);
        assert.equal(await printed('check'), total);
      }
      await write('src/shop.py', 'This is not even Python.\n');
      assert.match((await run('check')).text, /SyntaxError.*\[exit code 1\]/s);
    });

    it('has a working git in a linked worktree and in a submodule', async () => {
      const repository = gitRepository({ a: '' });
      git(repository, '-c', 'protocol.file.allow=always', 'submodule', 'add', gitRepository({ b: '' }), 'library');
      git(repository, 'commit', '-m', 'Add the library');
      const worktree = join(tempFolder(), 'tree');
      git(repository, 'worktree', 'add', worktree);
      assert.equal(await open({ roots: [repository] }).printed('echo x > library/b; git -C library status -s'), ' M b');
      assert.equal(
        await open({ roots: [worktree] }).printed('touch new; git status -s; git branch --show-current'),
        '?? new\ntree',
      );
    });
  });
}

describe('a command in a run’s checkout', () => {
  afterEach(closeShells);

  it('runs at the path of the user’s, so that neither a dot folder nor an editable install misleads it', async () => {
    const { folder, env } = editableInstall();
    const checkout = join(tempFolder(), '.local', 'checkout');
    git(folder, 'worktree', 'add', '-b', 'work', checkout);
    const { run, printed } = project({ roots: [checkout], standsFor: folder, env });
    assert.equal(await printed('pwd; check; git branch --show-current'), `${folder}\n1\nwork`);
    writeFiles(checkout, { 'src/shop.py': 'This is not even Python.\n' });
    assert.match((await run('check')).text, /SyntaxError.*\[exit code 1\]/s);
    assert.equal(await printed('echo A=made > .env; true'), '');
    assert.equal(await printed('cat .env'), 'A=made');
  });
});

describe('a draft', () => {
  afterEach(closeShells);

  it('that is a copy elsewhere hides the real files, and says so', async () => {
    const { run, folder } = project({ files: { a: 'real' }, draftKind: 'distant_copy' });
    assert.match((await run(`cat ${folder}/a`)).text, /No such file.*copy at another path/s);
  });

  it('is a copy where no overlay can be mounted', async function () {
    if (process.platform !== 'linux') this.skip();
    const bin = tempFolder({ mount: '#!/bin/sh\nexit 32' });
    chmodSync(join(bin, 'mount'), 0o755);
    const { printed, staged, folder } = project({ env: { PATH: [bin, process.env.PATH].join(delimiter) } });
    assert.equal(await printed('touch m; pwd'), folder);
    assert.deepEqual(await staged(), ['create m']);
  });

  it('whose process was killed is made again, and the old one is cleared away', async () => {
    const { printed, write, env } = project();
    await write('a', 'staged');
    await printed('true');
    const [old] = readdirSync(env.TMPDIR!).map((name) => join(env.TMPDIR!, name));
    kill(Number(readFileSync(join(old, 'in-use.pid'), 'utf8')));
    for (const path of [join(old, 'in-use.lock'), old]) utimesSync(path, 0, 0);
    await eventually(async () => assert.equal(await printed('cat a'), 'staged'));
    await eventually(() => !existsSync(old));
    assert.notEqual(readdirSync(env.TMPDIR!)[0], basename(old));
  });
});

describe('the profile for macOS', () => {
  const view = {
    mounts: [{ source: '/Users/me/my [shop]', target: '', isWritable: true }],
    hidden: ['/Users/me/my [shop]/app/[id]/.env'],
  };
  const profile = inSeatbelt('true', {
    view,
    own: ['/draft/home'],
    unreadable: ['/Users'],
    usersTemp: '/private/var/folders/x/T',
    closedPorts: [5432],
    proxy: { port: 1, password: 'a' },
  });

  it('hides a file in a folder with brackets by its plain name', () => {
    assert.match(profile, /\(deny file-read\*[^]*\(subpath "\/Users\/me\/my \[shop\]\/app\/\[id\]\/\.env"\)/);
  });

  it('lets watchers and mktemp work, and closes the user’s ports and the certificate service', () => {
    assert.ok(profile.includes('(global-name "com.apple.FSEvents")'));
    assert.match(profile, /\(allow file-write\*[^;]*folders\/x\/T\/tmp/);
    assert.match(profile, /"localhost:\*"[^]*\(deny network-outbound \(remote ip "localhost:5432"\)\)/);
    assert.doesNotMatch(profile, /trustd/);
  });
});
