import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { evidenceFor } from '../../../src/shell/draft/evidence';
import { contentsOf, git, gitRepository, initRepository, tempFolder, writeFiles } from '../../support/temp';
import { closeShells, DRAFT_KINDS, project } from './setup';

const BASE = { '.gitignore': 'out/\nnode_modules/\n', 'a.txt': 'a\n', 'src/c.txt': 'c\n' };
const CANARY = 'canaryQ7x9Zk2Lm4Pw8Rt';
const INSTALL = `echo '{"dependencies":{"dep":"1"}}' > package.json; mkdir -p node_modules/dep`;
const SERVER = { command: 'sleep 100', background: 'start', timeout_seconds: 0.1 };

for (const draftKind of DRAFT_KINDS) {
  describe(`the draft as ${draftKind} loses nothing`, () => {
    afterEach(closeShells);
    const open = (files = {}) => project({ roots: [gitRepository({ ...BASE, ...files })], draftKind });

    it('to a stash, which outlasts the user’s use of git and is never written unseen', async () => {
      const { chat, printed, run, staged, folder } = open();
      writeFiles(folder, { 'a.txt': 'mine\n' });
      chat.setAcceptsEdits(true);
      await run('git stash');
      assert.equal(readFileSync(join(folder, 'a.txt'), 'utf8'), 'mine\n');
      git(folder, 'tag', 'meanwhile');
      await run('git stash pop');
      assert.deepEqual([await printed('cat a.txt'), await staged()], ['mine', []]);
    });

    for (const hasServer of [false, true]) {
      it(`that the user puts, or stops ignoring, where a command removed a folder${hasServer ? ', beside a server' : ''}`, async () => {
        const { chat, run, staged, folder } = open({ 'notes/mine.txt': 'mine\n' });
        writeFiles(folder, { 'out/kept.txt': 'kept\n' });
        chat.setAcceptsEdits(true);
        await run('rm -rf src out && mkdir src && echo made > src/c.txt');
        await run(hasServer ? SERVER : 'true');
        renameSync(join(folder, 'notes'), join(folder, 'src/notes'));
        writeFiles(folder, { '.gitignore': '' });
        const before = contentsOf(folder);
        await run('true');
        assert.deepEqual([contentsOf(folder), await staged()], [before, []]);
      });
    }

    it('to a move whose new file cannot be kept', async () => {
      const { run, accept, folder } = open({ 'conf/main': 'precious\n', 'keys/a.txt': 'a\n', 'linked/a': 'a\n' });
      symlinkSync('linked', join(folder, 'link'));
      writeFiles(folder, { 'keys/server.key': CANARY });
      const before = contentsOf(folder);
      await run('mv conf/main t && rmdir conf && mv t conf');
      await run('rm link && mkdir link && mv linked/a link');
      assert.match((await run('mv keys moved')).text, /not kept, since it may have been moved.*keys\/a\.txt/);
      await accept();
      assert.deepEqual(contentsOf(folder), { ...before, 'moved/a.txt': before['keys/a.txt'] });
    });

    it('to a move that is taken back, or a file that becomes a folder', async () => {
      const { call, run, accept, folder } = open({ 'logo.png': Buffer.of(0, 1, 255), tool: 'precious\n' });
      const { tool, ...before } = contentsOf(folder);
      await call('move_file', { file_path: 'logo.png', new_path: 'new.png' });
      await run('mv new.png logo.png && mv tool t && mkdir tool && mv t tool/main');
      await accept();
      assert.deepEqual(contentsOf(folder), { ...before, 'tool/main': tool });
    });

    it('of its install to a cache of the user’s, and says when their own install replaces it', async () => {
      const { run, printed, folder } = open({ 'package.json': '{}\n' });
      writeFiles(folder, { 'node_modules/old/index.js': '' });
      await run(INSTALL);
      writeFiles(folder, { 'node_modules/.vite/results.json': '' });
      assert.equal(await printed('ls node_modules'), 'dep\nold');
      rmSync(join(folder, 'node_modules/old'), { recursive: true });
      assert.match((await run('ls node_modules')).text, /node_modules is the user’s again/);
    });

    it('of a nested repository, but its login', async () => {
      const folder = tempFolder({ 'api/tests/.env': 'A=fixture\n' });
      initRepository(join(folder, 'api'));
      git(join(folder, 'api'), 'remote', 'add', 'origin', `https://me:${CANARY}@example.invalid/x.git`);
      mkdirSync(join(folder, '.git'));
      const { printed } = project({ roots: [folder], draftKind });
      const output = await printed('cd api; git status -s; cat tests/.env; git remote get-url origin | rev');
      assert.match(output, /^A=fixture\ntig\.x/);
      assert.ok(!output.includes([...CANARY].reverse().join('')));
    });

    it('of the way from one root to another', async () => {
      const roots = [gitRepository({ x: '1\n' }), gitRepository({ y: '2\n' })];
      const [first, second] = roots.map((root) => basename(root));
      const { printed } = project({ roots, draftKind });
      assert.equal(await printed({ command: `cat ../${second}/y`, directory_path: first }), '2');
    });
  });
}

describe('An overlay that cannot rename a folder', () => {
  afterEach(closeShells);

  it('gives way to a copy that has the staged changes', async () => {
    const { write, run, printed } = project({ roots: [gitRepository(BASE)], draftKind: 'overlay' });
    await write('a.txt', 'staged\n');
    assert.match((await run('git mv src lib')).text, /Run it again.*full copy/);
    assert.match((await run('git mv src lib')).text, /exit code 0[^]*created.*lib\/c\.txt/);
    assert.equal(await printed('cat a.txt lib/c.txt; ls'), 'staged\nc\na.txt\nlib');
  });
});

describe('A check is no pass on these changes', () => {
  afterEach(closeShells);
  const open = (files = {}) => project({ roots: [gitRepository({ ...BASE, 'test.sh': 'true\n', ...files })] });
  const shown = async (area) => (await evidenceFor(area)).map(({ outcome, isCurrent }) => `${outcome} ${isCurrent}`);

  it('if a later step changed them, or a failure could go unseen', async () => {
    const { write, run, area } = open({ 'gen.sh': 'echo bad > a.txt\n' });
    await write('a.txt', 'good\n');
    for (const command of [
      'sh test.sh && sh gen.sh',
      'sh test.sh | head -2',
      'bash -c "sh test.sh | tail"',
      'sh test.sh',
    ])
      await run(command);
    assert.deepEqual(await shown(area), ['passed false', 'unclear true', 'unclear true', 'passed true']);
  });

  it('if one of its own was dropped', async () => {
    const root = gitRepository({ 'app/a.txt': 'a\n', 'app/test.sh': 'echo new > ../lock\n', lock: 'old\n' });
    const { write, run, area } = project({ roots: [join(root, 'app')] });
    await write('a.txt', 'b\n');
    await run('sh test.sh');
    assert.deepEqual(await shown(area), ['unclear true']);
  });

  it('while a server keeps a rejected package in the draft', async () => {
    const { write, run, reject, area } = open({ 'package.json': '{}\n' });
    await run(SERVER);
    await write('a.txt', 'b\n');
    await run(INSTALL);
    await reject('package.json');
    assert.match((await run('sh test.sh')).text, /node_modules is out of date/);
    assert.deepEqual(await shown(area), ['unclear true']);
  });

  it('if the draft lacks the move of a large file', async () => {
    const { write, call, run, area } = open({ 'v.mp4': Buffer.alloc(11_000_000) });
    await write('a.txt', 'b\n');
    await call('move_file', { file_path: 'v.mp4', new_path: 'w.mp4' });
    assert.match((await run('sh test.sh')).text, /lacks the staged move of v\.mp4/);
    assert.deepEqual(await shown(area), ['unclear true']);
  });
});
