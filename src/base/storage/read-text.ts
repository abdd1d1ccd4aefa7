import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readFileSync, statSync } from 'node:fs';

/** Empty for whatever is not a readable file. A command can put a pipe in a file's place, which would never end. */
export function readText(file: string): string {
  try {
    return statSync(file).isFile() ? legacyHookDecode(readFileSync(file)) : '';
  } catch {
    return '';
  }
}
