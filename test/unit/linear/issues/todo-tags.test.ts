import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { createStore } from '../../../../src/base/storage/store';
import { anchorAt, todoTags } from '../../../../src/linear/issues/todo-tags';
import { useSessions } from './setup';

describe('A TODO that becomes an issue', () => {
  const t = useSessions();
  const TODO = '// TODO: retry';
  let texts: Record<string, string[]>;
  const files = {
    open: async (uri: string) =>
      texts[uri] && {
        lines: texts[uri],
        async insert(line: number, column: number, text: string) {
          texts[uri][line] = texts[uri][line].slice(0, column) + text + texts[uri][line].slice(column);
          return true;
        },
      },
  };
  const restart = async () => todoTags(createStore(t.folder), await t.open());

  /** Asks for the issue while offline. */
  async function create(lines: string[], line: number) {
    texts = { 'src/a': lines };
    const teamId = t.workspace.addTeam().id;
    const session = await t.synced();
    const [id, tags] = [randomUUID(), todoTags(createStore(t.folder), session)];
    t.linear.goOffline();
    await tags.add(id, 'src/a', anchorAt(lines, line));
    await session.outbox.createIssue({ teamId, title: 'Retry' }, id);
    await tags.write(files);
    t.linear.goOnline();
    return tags;
  }

  it('is known to be waiting, and is tagged once after another window has sent it', async () => {
    const tags = await create([TODO, 'upload();'], 0);
    assert.deepEqual([texts['src/a'][0], await tags.has('src/a', ['', TODO], 1)], [TODO, true]);
    await t.synced();
    for (const window of [await restart(), tags]) await window.write(files);
    assert.deepEqual(texts['src/a'], ['// TODO(ENG-1): retry', 'upload();']);
    assert.equal(await tags.has('src/a', [TODO], 0), false);
  });

  const edits = {
    'moved and indented': [['', '', 'a();', `  ${TODO}`], 3],
    'moved past its twin': [['', TODO, 'x();', 'a();', TODO, 'b();'], 4],
    reworded: [['', 'a();', '// TODO: retry twice', 'b();'], 2],
  } as const;
  for (const [name, [lines, line]] of Object.entries(edits)) {
    it(`is tagged though it was ${name}`, async () => {
      const tags = await create(['a();', TODO, 'b();'], 1);
      texts['src/a'] = [...lines];
      await t.synced();
      await tags.write(files);
      assert.deepEqual(texts['src/a'], lines.with(line, lines[line].replace('TODO', 'TODO(ENG-1)')));
    });
  }

  it('is tagged when its branch is back, in a folder that was renamed', async () => {
    const tags = await create(['a();', TODO], 1);
    texts = { 'src/a': ['// TODO: something else'] };
    await t.synced();
    await tags.write(files);
    assert.deepEqual(texts['src/a'], ['// TODO: something else']);
    texts = { 'lib/a': [TODO] };
    await tags.move('src', 'lib');
    await tags.write(files);
    assert.deepEqual(texts['lib/a'], ['// TODO(ENG-1): retry']);
  });
});
