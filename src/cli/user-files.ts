import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readFile } from 'node:fs/promises';
import { describeFailure } from '../base/failure';
import { hasCode } from '../base/storage/files';
import { UsageError } from './arguments';

/** Undefined if there is no such file. */
export async function readUserFile(path: string): Promise<string | undefined> {
  try {
    return legacyHookDecode(await readFile(path));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    if (hasCode(error, 'EISDIR')) throw new UsageError(`${path} is a folder, not a file.`);
    throw new UsageError(`${path} cannot be read. ${describeFailure(error).message}`);
  }
}
