import assert from 'node:assert/strict';
import { tempFolder } from '../../support/temp';
import { useChats } from '../chat/fixture';

describe('A search of thousands of files', () => {
  const chats = useChats();

  it('gives matches in the order of their files, and the first ones when there are too many', async () => {
    const names = Array.from({ length: 2101 }, (_, n) => `${String(n).padStart(4, '0')}.${n % 2 ? 'md' : 'ts'}`);
    const rare = [0, 1050, 1051, 2100].map((n) => names[n]);
    const textOf = (name) => (rare.includes(name) ? 'common\nrare' : 'common');
    const folder = tempFolder(Object.fromEntries(names.map((name) => [name, textOf(name)])));
    const { call } = await chats.start({}, { folder });
    const found = async (input) => (await call('search_files', input)).text.match(/^\d+\.\w+/gm);

    assert.deepEqual(await found({ pattern: 'rare' }), rare);
    assert.deepEqual(await found({ pattern: 'rare', glob: '*.md' }), ['1051.md']);
    assert.deepEqual(await found({ pattern: 'common' }), names.slice(0, 100));
    const across = names.filter((name) => /^1[01].[0-5]/.test(name)).slice(0, 100);
    assert.deepEqual(await found({ pattern: 'common', glob: '1[01]?[0-5].*' }), across);
  });
});
