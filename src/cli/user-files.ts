import { readFile } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { hasCode } from '../adapters/files';
import { describeFailure } from '../core/failure';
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
