import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { statsOf } from '../../base/storage/signature';

export const differInCase = (a: string, b: string): boolean => a !== b && a.toLowerCase() === b.toLowerCase();

/** On a disk that ignores case, as on macOS and Windows, both names find the file and only one is in its folder's list. */
export function spellingOf(file: string, other: string): string | undefined {
  if (!differInCase(file, other) || dirname(file) !== dirname(other) || !statsOf(file) || !statsOf(other))
    return undefined;
  const names = readdirSync(dirname(file));
  const listed = [file, other].filter((it) => names.includes(basename(it)));
  return listed.length === 1 ? listed[0] : undefined;
}
