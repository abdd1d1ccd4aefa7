import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { accept, reject } from '../../../src/workspace/changes/decisions';
import { proposeRevision } from '../../../src/workspace/changes/overlay';
import { proposeText } from '../../../src/workspace/tools/propose';
import { git, gitRepository, tempFolder } from '../../support/temp';
import { useChats } from '../chat/fixture';

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

describe('Edits', () => {
  const chats = useChats();

  const exact: Record<
    string,
    [before: string | Buffer, old: string, replacement: string, after: string | Buffer, more?: object]
  > = {
    'dollar patterns': ['a = 1\n', '1', "$& $$ $' $1", "a = $& $$ $' $1\n"],
    'dollar patterns, everywhere': ['x x\n', 'x', '$&$$', '$&$$ $&$$\n', { replace_all: true }],
    'an HTML entity': ["it's\n", "'", '&apos;', 'it&apos;s\n'],
    'a BOM': ['\ufeffa\nb\n', 'a', 'A', '\ufeffA\nb\n'],
    'no final newline': ['a\nb', 'b', 'B\nC', 'a\nB\nC'],
    CRLF: ['a\r\nb\r\n', 'a\nb', 'a\nx\nB', 'a\r\nx\r\nB\r\n'],
    'CRLF with no final newline': ['a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    'CRLF from the model in an LF file': ['a\nb\n', 'a\r\nb', 'A\r\nB', 'A\nB\n'],
    'mixed endings': ['a\r\nb\nc\r\nd\re\n', 'b\nc\nd', 'B\nc\nD', 'a\r\nB\nc\r\nD\re\n'],
    'UTF-16LE': [utf16('é\r\nb\r\n'), 'b', '😀', utf16('é\r\n😀\r\n')],
    'UTF-16BE': [utf16('a\nb\n').swap16(), 'b', 'ü', utf16('a\nü\n').swap16()],
    'a real U+FFFD': ['\ufffd\nb\n', 'b', 'B', '\ufffd\nB\n'],
    'an empty file': ['', '', 'now\n', 'now\n'],
  };
  for (const [name, [before, old, replacement, after, more]] of Object.entries(exact)) {
    it(`change only the intended bytes, and only when accepted: ${name}`, async () => {
      const { edit, acceptAll, undo, bytes } = await chats.start({ f: before });
      assert.equal((await edit('f', old, replacement, more)).isError, false);
      assert.deepEqual(bytes('f'), Buffer.from(before));
      await acceptAll();
      assert.deepEqual(bytes('f'), Buffer.from(after));
      await undo();
      assert.deepEqual(bytes('f'), Buffer.from(before));
    });
  }

  it('keep each untouched line’s ending when the whole file is written', async () => {
    const { call, acceptAll, text } = await chats.start({ f: 'a\r\nb\nc\r\n' });
    await call('write_file', { file_path: 'f', content: 'a\nb\nC\nd\n' });
    await acceptAll();
    assert.equal(text('f'), 'a\r\nb\nC\r\nd\r\n');
  });

  it('keep a file executable, also through delete and undo', async function () {
    if (process.platform === 'win32') this.skip();
    const session = await chats.start({ 'run.sh': '\ufeffecho a\r\n' });
    chmodSync(session.path('run.sh'), 0o750);
    await session.edit('run.sh', 'echo a', 'echo b');
    await session.acceptAll();
    assert.equal(statSync(session.path('run.sh')).mode & 0o777, 0o750);
    await session.call('delete_file', { file_path: 'run.sh' });
    await session.acceptAll();
    assert.deepEqual(readdirSync(session.folder), []);
    await session.undo();
    assert.equal(session.text('run.sh'), '\ufeffecho b\r\n');
    assert.equal(statSync(session.path('run.sh')).mode & 0o777, 0o750);
  });

  it('work for any legal file name', async function () {
    if (process.platform === 'win32') this.skip();
    const names = [
      'a b.txt',
      '#1?%20.txt',
      'é/日本語.md',
      '-rf',
      '[id]/$(x).ts',
      'new\nline',
      'back\\slash',
      '..dots',
      ' pad ',
      'n'.repeat(255),
    ];
    const { calls, acceptAll, text } = await chats.start(
      {},
      { folder: gitRepository(Object.fromEntries(names.map((name) => [name, 'old']))) },
    );
    const [found] = await calls(
      ['search_files', { pattern: 'old' }],
      ...names.map((file_path) => ['edit_file', { file_path, old_content: 'old', new_content: 'new' }]),
    );
    assert.equal(found.text.split('\n').length, names.length);
    await acceptAll();
    assert.deepEqual(
      names.map(text),
      names.map(() => 'new'),
    );
  });

  describe('are refused with the cause', () => {
    const refusals: Record<string, [content: string | Buffer, old: string, replacement: string, message: RegExp]> = {
      'bytes that the encoding does not cover': [
        Buffer.from('\xa9 2026\nb\n', 'latin1'),
        'b',
        'B',
        /not valid utf8 \(line 1\)/,
      ],
      'half a character': ['a\n', 'a', '\ud83d', /cannot hold the character U\+D83D/],
      'a binary file': [Buffer.from([1, 0, 97, 0, 0]), 'a', 'b', /binary/],
      'a file past 10 MB': ['a'.repeat(10_000_001), 'a', 'b', /limit of 10 MB/],
      'text that occurs twice': ['x\ny\nx\n', 'x', 'z', /lines 1, 3/],
      'text with other indentation': [
        'a\nif (x) {\n\treturn y;\n}\n',
        'if (x) {\n  return y;',
        'z',
        /2\tif \(x\) \{\n3\t\treturn y;/,
      ],
      'text that is slightly off': [
        'a\nconst total = price * count;\n',
        'const total = price * amount;',
        'z',
        /2\tconst total = price \* count;/,
      ],
      'text that is nowhere': ['a\n', 'something else', 'z', /Read the file again/],
      'an empty old_content in a file that exists': ['a\n', '', 'z', /exists/],
      'no change': ['a\n', 'a', 'a', /nothing changed/],
    };
    for (const [name, [content, old, replacement, message]] of Object.entries(refusals)) {
      it(name, async () => {
        const { edit, area } = await chats.start({ f: content });
        const result = await edit('f', old, replacement);
        assert.match(result.text, message);
        assert.equal(result.isError, true);
        assert.deepEqual(area.changes(), []);
      });
    }

    it('a notebook, a missing file, and deleting a link or a binary file', async () => {
      const { calls, path } = await chats.start({ 'n.ipynb': '{}', 'src/user.ts': 'a', 'logo.png': Buffer.from([0]) });
      symlinkSync(path('src/user.ts'), path('link'));
      const [notebook, missing, link, binary] = await calls(
        ['write_file', { file_path: 'n.ipynb', content: '[]' }],
        ['edit_file', { file_path: 'user.js', old_content: 'a', new_content: 'b' }],
        ['delete_file', { file_path: 'link' }],
        ['delete_file', { file_path: 'logo.png' }],
      );
      assert.match(notebook.text, /notebook/);
      assert.match(missing.text, /Did you mean src\/user\.ts\?/);
      assert.match(link.text, /is a link/);
      assert.match(binary.text, /binary/);
    });

    it('writing over what the model read before a reload, or has only glanced at since', async () => {
      const first = await chats.start({ f: 'a\n' });
      await first.call('read_file', { file_path: 'f' });
      writeFileSync(first.path('f'), 'a\nmine\n');
      await first.call('read_file', { file_path: 'f', end_line: 1 });
      const write = (session) => session.call('write_file', { file_path: 'f', content: 'A\nmine\n' });
      assert.match((await write(first)).text, /changed since/);
      const second = await first.reopen();
      assert.match((await write(second)).text, /changed since/);
      await second.call('read_file', { file_path: 'f' });
      assert.equal((await write(second)).isError, false);
    });

    it('writing over what the user changed since the model read it', async () => {
      const { call, path } = await chats.start({ f: 'a\n' });
      await call('read_file', { file_path: 'f' });
      writeFileSync(path('f'), 'a\nmine\n');
      assert.match((await call('write_file', { file_path: 'f', content: 'A\n' })).text, /changed since you read it/);
    });
  });

  it('show a new function as a whole, not from the closing brace of the one before', async () => {
    const { edit, area, path } = await chats.start({ f: 'x\nf() {\n}\n' });
    await edit('f', 'x\nf() {\n}\n', 'y\nf() {\n}\n\ng() {\n}\n');
    assert.deepEqual((await area.review(path('f'))).hunks[1].added, ['\n', 'g() {\n', '}\n']);
  });

  it('say plainly when five lines replace six hundred', async () => {
    const { call } = await chats.start({ f: numbered(600) });
    const { line, text } = await call('write_file', { file_path: 'f', content: 'a\nb\nc\nd\ne\n' });
    assert.deepEqual([line.added, line.removed, line.remark], [5, 600, 'most of the file removed']);
    assert.match(text, /removes 600 of its 600 lines/);
  });

  it('are seen by reads, listings and searches while they wait', async () => {
    const { calls, folder } = await chats.start({ 'a.txt': 'old\n', 'gone.txt': 'old\n', 'from.txt': 'kept\n' });
    const results = await calls(
      ['edit_file', { file_path: 'a.txt', old_content: 'old', new_content: 'new' }],
      ['edit_file', { file_path: 'dir/b.txt', old_content: '', new_content: 'new too\n' }],
      ['delete_file', { file_path: 'gone.txt' }],
      ['move_file', { file_path: 'from.txt', new_path: 'dir/to.txt' }],
      ['read_file', { file_path: 'a.txt' }],
      ['read_file', { file_path: 'from.txt' }],
      ['list_files', { directory_path: 'dir' }],
      ['search_files', { pattern: 'old|new|kept' }],
    );
    const [edited, moved, listed, found] = results.slice(4).map(({ text }) => text);
    assert.equal(edited, '1\tnew');
    assert.match(moved, /does not exist/);
    assert.equal(listed, 'dir/b.txt\ndir/to.txt');
    assert.equal(found, 'a.txt:1:new\ndir/b.txt:1:new too\ndir/to.txt:1:kept');
    assert.deepEqual(readdirSync(folder).sort(), ['a.txt', 'from.txt', 'gone.txt']);
  });

  describe('during a review', () => {
    async function twoHunks() {
      const session = await chats.start({}, { folder: gitRepository({ f: numbered(9) }) });
      await session.calls(
        ...[2, 8].map((n) => ['edit_file', { file_path: 'f', old_content: `line ${n}`, new_content: `agent ${n}` }]),
      );
      return session;
    }

    it('merge with the user’s changes to other lines, even adjacent ones', async () => {
      const { path, acceptAll, text } = await twoHunks();
      const mine = `top\n${numbered(9).replace('line 3', 'mine 3')}`;
      writeFileSync(path('f'), mine);
      await acceptAll();
      assert.equal(text('f'), mine.replace('line 2', 'agent 2').replace('line 8', 'agent 8'));
    });

    it('go out of date where the user changed the same lines, and come back if that is undone', async () => {
      const { path, acceptAll, text, area } = await twoHunks();
      writeFileSync(path('f'), numbered(9).replace('line 2', 'mine 2'));
      await acceptAll();
      assert.equal(text('f'), numbered(9).replace('line 2', 'mine 2').replace('line 8', 'agent 8'));
      assert.deepEqual(
        (await area.review(path('f'))).hunks.map(({ outOfDate }) => outOfDate),
        [true],
      );
      writeFileSync(path('f'), text('f').replace('mine 2', 'line 2'));
      assert.deepEqual(
        (await area.review(path('f'))).hunks.map(({ outOfDate }) => outOfDate),
        [false],
      );
    });

    it('keep what the user saves in the middle of the agent’s call', async () => {
      const { area, path, acceptAll, text } = await chats.start({ f: 'a\n-\n' });
      const revise = (before) => (writeFileSync(path('f'), 'a\n-\nmine\n'), before.replace('a', 'A'));
      area.put((await proposeRevision(area, path('f'), revise)).change);
      await acceptAll();
      assert.equal(text('f'), 'A\n-\nmine\n');
    });

    it('do not come back once the user has made them by hand', async () => {
      const { edit, call, area, path } = await chats.start({ f: 'a\n' });
      await edit('f', 'a', 'b');
      writeFileSync(path('f'), 'b\n');
      await call('list_files');
      writeFileSync(path('f'), 'a\n');
      assert.deepEqual(await area.reviews(), []);
    });

    it('follow a change of line endings', async () => {
      const { path, acceptAll, text } = await twoHunks();
      writeFileSync(path('f'), numbered(9).replaceAll('\n', '\r\n'));
      await acceptAll();
      assert.equal(
        text('f'),
        numbered(9)
          .replace(/line ([28])/g, 'agent $1')
          .replaceAll('\n', '\r\n'),
      );
    });

    it('do not bring back a file that git removed', async () => {
      const { folder, path, acceptAll } = await twoHunks();
      git(folder, 'rm', 'f');
      await acceptAll();
      assert.equal(existsSync(path('f')), false);
    });

    it('do not write through a link that has taken the file’s place', async () => {
      const { path, acceptAll } = await twoHunks();
      const outside = tempFolder({ f: numbered(9) });
      rmSync(path('f'));
      symlinkSync(`${outside}/f`, path('f'));
      const { mtimeMs } = statSync(`${outside}/f`);
      await acceptAll();
      assert.equal(statSync(`${outside}/f`).mtimeMs, mtimeMs);
    });

    it('do not replace a file that the user created, or delete one that they changed', async () => {
      const { calls, path, acceptAll, text } = await chats.start({ old: 'a\n' });
      await calls(['write_file', { file_path: 'new', content: 'agent' }], ['delete_file', { file_path: 'old' }]);
      writeFileSync(path('new'), 'mine');
      writeFileSync(path('old'), 'a\nmine\n');
      await acceptAll();
      assert.deepEqual([text('new'), text('old')], ['mine', 'a\nmine\n']);
    });

    it('ignore a click on a hunk that the agent has since rewritten, but not on its neighbour', async () => {
      const { area, path, edit, text } = await twoHunks();
      const seen = (await area.review(path('f'))).hunks.map(({ id }) => id);
      await edit('f', 'agent 2', 'unseen');
      await accept(area, path('f'), seen, 1);
      assert.equal(text('f'), numbered(9).replace('line 8', 'agent 8'));
    });
  });

  describe('that move a file', () => {
    const move = (file_path, new_path) => ['move_file', { file_path, new_path }];

    it('keep its bytes, even binary ones, and undo moves it back', async () => {
      const png = Buffer.from([137, 0, 255]);
      const { calls, acceptAll, undo, bytes, path, folder } = await chats.start({ 'a.png': png });
      await calls(move('a.png', 'b.png'), move('b.png', 'deep/er/c.png'));
      await acceptAll();
      assert.deepEqual([bytes('deep/er/c.png'), existsSync(path('a.png'))], [png, false]);
      await undo();
      assert.deepEqual([bytes('a.png'), readdirSync(folder)], [png, ['a.png']]);
    });

    it('can be accepted apart from edits to it, in either order', async () => {
      for (const order of [
        [0, 1],
        [1, 0],
      ]) {
        const { calls, area, path, text } = await chats.start({ a: 'old\n' });
        await calls(move('a', 'b'), ['edit_file', { file_path: 'b', old_content: 'old', new_content: 'new' }]);
        const parts = ['move', (await area.review(path('a'))).hunks[0].id];
        for (const index of order) await accept(area, area.changes()[0].file, [parts[index]], 1);
        assert.deepEqual([text('b'), existsSync(path('a')), area.changes()], ['new\n', false, []]);
      }
    });

    it('leave the edits in place when only the move is rejected', async () => {
      const { calls, area, path, acceptAll, text } = await chats.start({ a: 'old\n' });
      await calls(['edit_file', { file_path: 'a', old_content: 'old', new_content: 'new' }], move('a', 'b'));
      await reject(area, path('a'), ['move']);
      await acceptAll();
      assert.deepEqual([text('a'), existsSync(path('b'))], ['new\n', false]);
    });

    it('keep its BOM, endings and mode when a new file takes its old place', async () => {
      const { calls, acceptAll, text, path } = await chats.start({ a: '\ufeffone\r\ntwo\r\n' });
      chmodSync(path('a'), 0o755);
      await calls(
        move('a', 'b'),
        ['write_file', { file_path: 'a', content: 'shim\n' }],
        ['edit_file', { file_path: 'b', old_content: 'two', new_content: '2\n3' }],
      );
      await acceptAll();
      assert.equal(text('b'), '\ufeffone\r\n2\r\n3\r\n');
      assert.equal(statSync(path('b')).mode, statSync(path('a')).mode);
    });

    it('allow a new file in its old place, and never replace another', async () => {
      const { calls, acceptAll, text } = await chats.start({ a: 'code\n', c: 'other\n' });
      const [onto] = await calls(move('a', 'c'), move('a', 'b'), [
        'write_file',
        { file_path: 'a', content: 'see b\n' },
      ]);
      assert.match(onto.text, /already exists/);
      await acceptAll();
      assert.deepEqual(['a', 'b', 'c'].map(text), ['see b\n', 'code\n', 'other\n']);
    });
  });

  describe('when undone', () => {
    it('revert only the agent’s work after a reload, leaving git and the user’s later work alone', async () => {
      const first = await chats.start({}, { folder: gitRepository({ f: numbered(9) }) });
      await first.calls(
        ['edit_file', { file_path: 'f', old_content: 'line 2', new_content: 'agent' }],
        ['write_file', { file_path: 'made/new', content: 'x' }],
      );
      await first.acceptAll();
      writeFileSync(first.path('f'), first.text('f').replace('line 8', 'mine'));
      git(first.folder, 'add', '.');
      git(first.folder, 'commit', '-m', 'Mine');
      writeFileSync(first.path('later'), 'mine');
      const gitState = () => [git(first.folder, 'rev-parse', 'HEAD'), git(first.folder, 'ls-files', '--stage')];
      const before = gitState();

      const second = await first.reopen();
      assert.deepEqual(await second.undo(), []);
      assert.equal(second.text('f'), numbered(9).replace('line 8', 'mine'));
      assert.deepEqual(readdirSync(second.folder).sort(), ['.git', 'f', 'later']);
      assert.deepEqual(gitState(), before);
      assert.equal(second.transcript.items.at(-1).undo, 'done');
    });

    it('keep lines and new files that the user has worked on since, and name them', async () => {
      const { calls, acceptAll, undo, path, text, transcript } = await chats.start({ f: 'a\n' });
      await calls(
        ['write_file', { file_path: 'f', content: 'agent\n' }],
        ['write_file', { file_path: 'new', content: 'agent\n' }],
      );
      await acceptAll();
      writeFileSync(path('f'), 'agent, improved\n');
      writeFileSync(path('new'), 'agent\nmine\n');
      assert.deepEqual((await undo()).sort(), ['f', 'new']);
      assert.deepEqual([text('f'), text('new')], ['agent, improved\n', 'agent\nmine\n']);
      assert.match(transcript.items.at(-1).text, /Undo left/);
    });

    it('revert one turn and keep a later one', async () => {
      const { edit, acceptAll, undo, text } = await chats.start({ f: numbered(5) });
      for (const n of [1, 4]) {
        await edit('f', `line ${n}`, `agent ${n}\nmore`);
        await acceptAll();
      }
      await undo(1);
      assert.equal(text('f'), numbered(5).replace('line 4', 'agent 4\nmore'));
    });
  });

  describe('with auto-accept on', () => {
    it('are written as they come and can be undone, except in files that make code run', async () => {
      const { chat, calls, area, folder, path, undo } = await chats.start({ '.vscode/settings.json': '{}' });
      symlinkSync(path('.vscode'), path('innocent'));
      assert.equal(chat.acceptsEdits, false);
      chat.setAcceptsEdits(true);
      const held = [
        '.vscode/tasks.json',
        'innocent/launch.json',
        '.github/workflows/ci.yml',
        'web/package.json',
        '.HUSKY/pre-commit',
      ];
      const results = await calls(
        ...['a.txt', ...held].map((file_path) => ['write_file', { file_path, content: 'x' }]),
      );
      assert.match(results[0].text, /Written/);
      assert.equal(area.changes().length, held.length);
      assert.deepEqual(readdirSync(folder).sort(), ['.vscode', 'a.txt', 'innocent']);
      await undo();
      assert.equal(existsSync(path('a.txt')), false);
    });

    it('stay staged when the user saves the file in the middle of the call', async () => {
      const { area, path, acceptAll, text } = await chats.start({ f: 'a\n-\n' });
      const files = { area, seen: new Map(), acceptAs: () => 1 };
      const revise = (before) => (writeFileSync(path('f'), 'a\n-\nmine\n'), before.replace('a', 'A'));
      const { content } = await proposeText(files, await area.workspace.resolve('f'), revise);
      assert.match(content, /Staged.*changed just now/);
      assert.equal(text('f'), 'a\n-\nmine\n');
      await acceptAll();
      assert.equal(text('f'), 'A\n-\nmine\n');
    });

    it('do not carry in an edit that was already waiting', async () => {
      const { chat, edit, text } = await chats.start({ f: 'a\n-\nb\n' });
      await edit('f', 'a', 'A');
      chat.setAcceptsEdits(true);
      assert.match((await edit('f', 'b', 'B')).text, /Staged/);
      assert.equal(text('f'), 'a\n-\nb\n');
    });
  });
});
