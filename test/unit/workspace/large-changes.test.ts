import assert from 'node:assert/strict';
import fs, { readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { mock } from 'node:test';
import { countLines } from '../../../src/workspace/changes/hunks';
import { eventually } from '../../support/eventually';
import { useChats } from '../chat/fixture';

/** Makes look-ups in `folder` ignore case, as macOS and Windows do. */
function ignoreCaseIn(folder: string) {
  const listed = (path) => {
    if (typeof path !== 'string' || dirname(path) !== folder) return path;
    const name = readdirSync(folder).find((it) => it.toLowerCase() === basename(path).toLowerCase());
    return name ? join(folder, name) : path;
  };
  for (const [owner, name] of [
    [fs.realpathSync, 'native'],
    [fs, 'lstatSync'],
    [fs, 'statSync'],
  ]) {
    const real = owner[name];
    mock.method(owner, name, (path, ...rest) => real(listed(path), ...rest));
  }
}

describe('Large and unusual changes', () => {
  const chats = useChats();
  afterEach(() => mock.restoreAll());

  const files = {
    'different lines': (n) => (n % 10 ? `line ${n}\n` : `use(old, ${n});\n`),
    'repeated lines, where the new name is already used': (n) =>
      n === 5 ? 'use(fresh);\n' : n % 10 ? '}\n' : 'use(old);\n',
  };
  for (const [name, line] of Object.entries(files)) {
    it(`a rename on 1,200 of 12,000 lines shows just those: ${name}`, async () => {
      const before = Array.from({ length: 12_000 }, (_, n) => line(n)).join('');
      const { edit, area, acceptAll, text } = await chats.start({ f: before });
      await edit('f', 'old', 'fresh', { replace_all: true });
      assert.deepEqual(countLines((await area.reviews())[0].hunks), { added: 1200, removed: 1200 });
      await acceptAll();
      assert.equal(text('f'), before.replaceAll('old', 'fresh'));
    });
  }

  for (const ignoresCase of [false, true]) {
    it(`a move that only changes case is made and undone, on a disk that ${ignoresCase ? 'ignores' : 'heeds'} case`, async () => {
      const { call, edit, acceptAll, undo, folder, text } = await chats.start({ 'button.tsx': 'a\n' });
      if (ignoresCase) ignoreCaseIn(folder);
      assert.match((await call('move_file', { file_path: 'button.tsx', new_path: 'Button.tsx' })).text, /^Moved/);
      await edit('Button.tsx', 'a', 'b');
      assert.equal((await call('read_file', { file_path: 'Button.tsx' })).text, '1\tb');
      assert.equal((await call('list_files')).text, 'Button.tsx');
      await acceptAll();
      assert.deepEqual([readdirSync(folder), text('Button.tsx')], [['Button.tsx'], 'b\n']);
      for (const turn of [2, 1]) await undo(turn);
      assert.deepEqual([readdirSync(folder), text('button.tsx')], [['button.tsx'], 'a\n']);
    });
  }

  it('of 150 staged files, a step reads only the one that changed', async () => {
    const names = Array.from({ length: 150 }, (_, n) => `${n}.txt`);
    const { calls, area, path, say } = await chats.start(Object.fromEntries(names.map((name) => [name, 'a\n'])));
    await calls(...names.map((file_path) => ['edit_file', { file_path, old_content: 'a', new_content: 'b' }]));
    const { mock: reads } = mock.method(area.workspace, 'read');
    chats.anthropic.respondWith(() => 'Fine.');
    await eventually(async () => {
      reads.resetCalls();
      await say('And?');
      assert.equal(reads.callCount(), 0);
    });
    writeFileSync(path('7.txt'), 'c\n');
    await say('And now?');
    assert.deepEqual([...new Set(reads.calls.map((it) => it.arguments[0]))], [path('7.txt')]);
    assert.match(chats.lastText(), /7\.txt changed where you had staged edits/);
  });
});
