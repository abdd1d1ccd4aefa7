import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { walkFolder } from '../../../src/workspace/disk/walk';
import { tempFolder } from '../../support/temp';

describe('A folder with more files than are listed', () => {
  it('still gives the ignored ones beyond them, which may be secrets', async () => {
    const folder = tempFolder({ '.gitignore': '.env', 'a/1': '', 'a/2': '', 'a/3': '', 'z/.env': 'TOKEN=1' });
    const names = async (wanted) =>
      (await walkFolder(folder, folder, wanted, new AbortController().signal, 3)).map((path) => basename(path));
    assert.deepEqual(await names('visible'), ['.gitignore', '1', '2']);
    assert.deepEqual(await names('all'), ['.gitignore', '1', '2', '.env']);
  });
});
