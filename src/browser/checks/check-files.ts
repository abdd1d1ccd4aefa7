import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeFailure } from '../../base/failure';
import { unlessMissing } from '../../base/storage/files';
import { type Check, CHECKS_FOLDER, type SavedCheck } from './check';

const EXTENSION = /\.ya?ml$/i;
const MAX_CHECK_BYTES = 100_000;

/** Whether a file of this name in the checks folder is a check. */
export const isCheckFile = (name: string): boolean => EXTENSION.test(name) && !name.startsWith('.');

async function readCheck(file: string): Promise<Check> {
  const stats = await lstat(file);
  if (!stats.isFile()) throw new Error('A check must be a plain file, not a link or a folder.');
  if (stats.size > MAX_CHECK_BYTES) throw new Error('A check must be under 100 KB. Split it.');
  const { parseCheck } = await import('./check-format');
  return parseCheck(legacyHookDecode(await readFile(file)));
}

/** A project's checks as they are on disk, by name. Ignore rules do not hide one, and a broken one is listed as such. */
export async function readChecks(root: string): Promise<SavedCheck[]> {
  const folder = join(root, CHECKS_FOLDER);
  const files = ((await unlessMissing(readdir(folder))) ?? []).filter(isCheckFile);
  return Promise.all(
    files.sort().map(async (fileName) => {
      const saved = { name: fileName.replace(EXTENSION, '').normalize(), file: join(folder, fileName), root };
      try {
        return { ...saved, check: await readCheck(saved.file) };
      } catch (error) {
        return { ...saved, problem: describeFailure(error).message };
      }
    }),
  );
}
