import assert from 'node:assert/strict';
import { chmodSync, readFileSync, readlinkSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { stagedStates } from '../../../src/shell/draft/staged-files';
import { openStagingArea } from '../../../src/workspace/changes/staging-area';
import { undoTurn } from '../../../src/workspace/changes/undo';
import { eventually } from '../../support/eventually';
import { contentsOf, type Files, git, gitRepository, writeFiles } from '../../support/temp';
import { closeShells, DRAFT_KINDS, project } from './setup';

const BASE = { '.gitignore': 'out/\n*.log\n', 'a.txt': 'a\n', 'b.txt': 'b\n', 'src/c.txt': 'c\n' };

for (const draftKind of DRAFT_KINDS) {
  describe(`the draft as ${draftKind}`, () => {
    afterEach(closeShells);
    const open = (files: Files = {}, options = {}) =>
      project({ roots: [gitRepository({ ...BASE, ...files })], draftKind, ...options });

    it('is of the kind asked for, and lies at the workspace’s own path where it can', async () => {
      const { printed, folder } = open();
      const [path, type] = (await printed('pwd; df . | tail -1')).split('\n');
      assert.deepEqual(
        [path === folder, type.startsWith('overlay')],
        [draftKind !== 'distant_copy', draftKind === 'overlay'],
      );
      assert.doesNotMatch(path, /\/\.| /);
    });

    it('has the staged edits, deletions and moves, and unsaved typing, and so has git', async () => {
      const { write, call, printed, buffers, folder } = open({ 'typed.txt': 'saved\n' });
      const before = contentsOf(folder);
      await write('a.txt', 'staged\n');
      await write('new/d.txt', 'd\n');
      await call('delete_file', { file_path: 'b.txt' });
      await call('move_file', { file_path: 'src/c.txt', new_path: 'moved.txt' });
      buffers.set(join(folder, 'typed.txt'), 'typed\n');
      assert.equal(await printed('cat *.txt'), 'staged\nc\ntyped');
      assert.equal(await printed({ command: 'ls', directory_path: 'new' }), 'd.txt');
      assert.equal(
        await printed('git status -s'),
        ' M a.txt\n D b.txt\n D src/c.txt\n M typed.txt\n?? moved.txt\n?? new/',
      );
      assert.deepEqual(contentsOf(folder), before);
    });

    it('sees an edit that was accepted into an unsaved buffer', async () => {
      const { write, accept, printed, buffers, folder } = open();
      buffers.set(join(folder, 'a.txt'), 'typed\n');
      await write('a.txt', 'typed\nedited\n');
      await accept();
      assert.equal(await printed('cat a.txt'), 'typed\nedited');
    });

    it('follows what the user saves, replaces, deletes, commits, accepts and rejects', async () => {
      const { write, accept, reject, printed, folder } = open();
      await write('a.txt', 'accepted\n');
      await write('rejected/r.txt', 'r\n');
      await printed('cat *.txt src/* later.txt; git status');
      await accept('a.txt');
      await reject();
      writeFiles(folder, { 'later.txt': 'later\n', 'b.new': 'replaced\n' });
      renameSync(join(folder, 'b.new'), join(folder, 'b.txt'));
      rmSync(join(folder, 'src/c.txt'));
      assert.equal(await printed('cat *.txt; ls -d rejected src/* 2>/dev/null'), 'accepted\nreplaced\nlater');

      writeFiles(folder, { 'a.txt': 'mine\n' });
      git(folder, 'commit', '-qam', 'Mine');
      assert.equal(await printed('cat a.txt; git log -1 --format=%s; git status -s'), 'mine\nMine\n?? later.txt');
    });

    it('stages what a command changes, of any kind, exactly, and Undo takes it back', async () => {
      const files = {
        'logo.png': Buffer.of(0, 1),
        'old.png': Buffer.of(0, 2),
        'crlf.txt': 'x\r\ny\r\n',
        'run.sh': 'true\n',
      };
      const { run, staged, accept, folder, area } = open(files);
      const before = contentsOf(folder);
      const { text } = await run(
        `echo more >> a.txt; touch b.txt empty; rm -r src old.png; printf '\\0\\3' > logo.png; printf 'x\\ny\\n' > crlf.txt
        chmod +x run.sh; ln -s a.txt link; mkdir gen; printf '\\377' > gen/latin; printf 'true' > gen/tool; chmod +x gen/tool`,
      );
      assert.match(text, /It deleted \(staged for the user’s review\): .*old\.png/);
      assert.deepEqual(await staged(), [
        ...['create empty', 'create gen/latin', 'create gen/tool', 'create link', 'delete old.png', 'delete src/c.txt'],
        ...['edit a.txt', 'edit crlf.txt', 'edit logo.png', 'edit run.sh'],
      ]);
      const reopened = await stagedStates(openStagingArea(area.journal, area.workspace));
      assert.deepEqual(reopened, await stagedStates(area));
      assert.deepEqual(contentsOf(folder), before);

      await accept();
      const bytes = (name) => readFileSync(join(folder, name), 'latin1');
      assert.deepEqual(['a.txt', 'logo.png', 'crlf.txt', 'gen/latin'].map(bytes), [
        'a\nmore\n',
        '\0\x03',
        'x\ny\n',
        '\xff',
      ]);
      assert.ok(['run.sh', 'gen/tool'].every((name) => statSync(join(folder, name)).mode & 0o100));
      assert.equal(readlinkSync(join(folder, 'link')), 'a.txt');
      assert.deepEqual(await undoTurn(area, 1), []);
      assert.deepEqual(contentsOf(folder), before);
    });

    it('lets the agent go on editing a file that a command has formatted or made executable', async () => {
      const { write, run, call, accept, folder } = open({ 'run.sh': 'echo one\n' });
      await write('a.txt', 'a\n  b\n');
      await run(`tr -d ' ' < a.txt > $TMPDIR/a; cat $TMPDIR/a > a.txt; chmod +x run.sh`);
      await call('edit_file', { file_path: 'a.txt', old_content: 'a\nb', new_content: 'a\nc' });
      await call('edit_file', { file_path: 'run.sh', old_content: 'one', new_content: 'two' });
      assert.match((await run('./run.sh; cat a.txt')).text, /^two\na\nc\n\n\[exit code 0\]$/);
      await accept();
      assert.equal(readFileSync(join(folder, 'run.sh'), 'utf8'), 'echo two\n');
    });

    it('loses none of the user’s uncommitted work to git checkout and git clean', async () => {
      const { run, staged, reject, accept, printed, folder, area } = open();
      writeFiles(folder, { 'b.txt': 'my work\n', 'notes/mine.txt': 'mine\n', 'notes/mine.log': 'ignored\n' });
      const before = contentsOf(folder);
      await run('git checkout b.txt && git clean -fdx');
      assert.deepEqual(await staged(), ['delete notes/mine.txt', 'edit b.txt']);
      await reject();
      assert.equal(await printed('cat b.txt notes/*'), 'my work\nignored\nmine');

      await run('git checkout b.txt && git clean -fd');
      await accept();
      await undoTurn(area, 1);
      assert.deepEqual(contentsOf(folder), before);
    });

    it('keeps ignored output from one command to the next, until the user builds there too', async () => {
      const { run, printed, staged, folder } = open({ 'out/kept.txt': '' });
      await run('echo draft > out/app; echo log > a.log; mkdir node_modules; touch node_modules/a');
      assert.equal(await printed('cat out/app a.log; ls node_modules'), 'draft\nlog\na');
      assert.deepEqual(await staged(), []);
      writeFiles(folder, { 'out/app': 'mine\n' });
      assert.equal(await printed('cat out/app a.log'), 'mine\nlog');
    });

    it('stages a tracked file in an ignored folder, and no ignored file when .gitignore goes', async () => {
      const { run, staged, folder } = open();
      writeFiles(folder, { 'out/tracked': '', 'out/built': '' });
      git(folder, 'add', '-f', 'out/tracked');
      await run('echo new | tee out/tracked out/built; rm .gitignore');
      assert.deepEqual(await staged(), ['delete .gitignore', 'edit out/tracked']);
    });

    it('forgets packages that were installed for a change that was then rejected', async () => {
      const { run, reject, printed } = open({ 'package.json': '{}\n' });
      await run(`echo '{"dependencies":{"x":"1"}}' > package.json; mkdir -p node_modules/x`);
      await reject();
      assert.equal(await printed('ls node_modules 2>/dev/null'), '');
    });

    it('keeps a stash from one command to the next, and says that a commit is not the user’s', async () => {
      const { write, run, staged, folder } = open();
      const before = contentsOf(folder);
      await write('a.txt', 'staged\n');
      await run('git stash');
      await run('git stash pop');
      assert.match((await run('git commit -qam Mine')).text, /copy of the git directory.*access "workspace"/);
      assert.deepEqual([await staged(), contentsOf(folder)], [['edit a.txt'], before]);
    });

    it('leaves a file to the user who changes it while a command does', async () => {
      const { run, staged, printed, folder } = open();
      const stop = new AbortController();
      const report = ({ output }) => {
        if (!output?.includes('formatted')) return;
        writeFiles(folder, { 'a.txt': 'mine\n' });
        stop.abort();
      };
      const { text } = await run('echo A > a.txt; echo B > b.txt; echo formatted; sleep 600', {
        report,
        signal: stop.signal,
      });
      assert.match(text, /not kept, since the user changed it while the command ran.*: a\.txt/);
      assert.deepEqual([await staged(), await printed('cat a.txt')], [['edit b.txt'], 'mine']);
    });

    it('shows a running watcher each edit, whether staged, rejected or the user’s', async () => {
      const watcher = `const fs = require('fs');
        fs.watch('src', () => console.log('saw', fs.readFileSync('src/c.txt', 'utf8')));
        require('net').createServer().listen(0);`;
      const { run, write, reject, runner, folder } = open({ 'watch.js': watcher });
      await run({ command: 'node watch.js', background: 'start', timeout_seconds: 60 });
      const sees = (text) => eventually(() => runner.background()[0].peek().trimEnd().endsWith(`saw ${text}`));
      await write('src/c.txt', 'edited\n');
      await sees('edited');
      await reject();
      await sees('c');
      writeFiles(folder, { 'src/c.txt': 'saved\n' });
      await run('true');
      await sees('saved');
    });

    it('shows a package its monorepo, and stages nothing outside the workspace', async () => {
      const top = gitRepository({
        'web/a': '',
        'lib/b': 'b\n',
        '.gitignore': '.env\n',
        'api/.env': 'NOTE=plain words',
      });
      const { run, staged } = project({ roots: [join(top, 'web')], draftKind });
      const { text } = await run('cat ../lib/b ../api/.env; echo x | tee a ../lib/b');
      assert.match(text, /^b\n.*not kept, since it is outside the workspace/s);
      assert.doesNotMatch(text, /plain words/);
      assert.deepEqual(await staged(), ['edit a']);
    });

    it('never follows a link that a command has put in the place of a folder', async () => {
      const outside = gitRepository({ 'c.txt': 'private\n' });
      const { run, reject, write, area } = open();
      const { text } = await run(`rm -r src; ln -s ${outside} src`);
      assert.match(text, /not kept, since it is not a regular file: src\./);
      assert.doesNotMatch(JSON.stringify(area.changes()), /private/);
      await reject();
      await write('src/c.txt', 'edited\n');
      assert.match((await run('cat src/c.txt')).text, /^edited/);
      assert.equal(git(outside, 'status', '-s'), '');
    });

    it('keeps a file’s mode when an edit is laid over it', async () => {
      const { write, printed, folder } = open({ 'run.sh': 'echo one\n' });
      chmodSync(join(folder, 'run.sh'), 0o755);
      await write('run.sh', 'echo two\n');
      assert.equal(await printed('./run.sh'), 'two');
    });
  });
}

describe('a command', () => {
  afterEach(closeShells);

  it('that writes a flood of files has it summarised, and none kept past the limit', async () => {
    const { run, staged, printed } = project();
    const generate = (count) => `mkdir -p gen/${count}; cd gen/${count}; seq ${count} | xargs touch`;
    assert.match((await run(generate(300))).text, /review\): 300 files in gen\/300\/\.$/);
    assert.match((await run(generate(5001))).text, /past the limit of 5,000 files.*: 5,001 files in gen\/5001\//);
    assert.match((await run('head -c 10000001 /dev/zero > a')).text, /since it is past the limit of 10 MB.*: a\./);
    assert.deepEqual([(await staged()).length, await printed('ls gen big 2>/dev/null')], [300, 'gen:\n300']);
  });
});
