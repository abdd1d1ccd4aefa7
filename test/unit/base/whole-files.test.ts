import assert from 'node:assert/strict';
import { linkSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeUsersFile } from '../../../src/base/storage/whole-files';
import { tempFolder } from '../../support/temp';

describe('Replacing a file', () => {
  for (const hasOtherName of [false, true]) {
    it(`waits for its undo to be recorded${hasOtherName ? ', also with a hard link' : ''}`, async () => {
      const folder = tempFolder();
      const file = join(folder, 'a.txt');
      writeFileSync(file, 'old');
      if (hasOtherName) linkSync(file, join(tempFolder(), 'b.txt'));

      const writing = writeUsersFile(file, 'new', undefined, () => assert.fail('No room for the undo'));
      await assert.rejects(writing, /No room for the undo/);
      assert.deepEqual(readdirSync(folder), ['a.txt']);

      const seen: string[] = [];
      await writeUsersFile(file, 'new', undefined, () => seen.push(readFileSync(file, 'utf8')));
      assert.deepEqual([...seen, readFileSync(file, 'utf8')], ['old', 'new']);
    });
  }
});
