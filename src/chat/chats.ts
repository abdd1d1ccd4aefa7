import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalStore } from '../agent/journal/journal-store';
import { createJournalStore } from '../agent/journal/journal-store';
import { dataFolder, shortKey } from '../base/storage/files';
import { folderKey, namesOfFolder } from '../base/storage/folder-names';
import { writePrivateFileSync } from '../base/storage/whole-files';

const folderFor = (key: string): string => join(dataFolder(), 'chats', key);

/** The chats of a workspace with these roots, however they were opened. New ones belong to the first root. */
export function openChats(roots: readonly string[]): JournalStore {
  const [first = shortKey(''), ...others] = new Set(roots.flatMap(keysOf));
  return createJournalStore(folderFor(first), ...others.map(folderFor));
}

/**
 * The root's key, and the older ones that have chats. Those stay where they are, since an older version may be writing
 * them. An empty file `also-<key>` points to each, for a host that opens the root by another name.
 */
function keysOf(root: string): string[] {
  const [, ...spellings] = namesOfFolder(root);
  const key = folderKey(root);
  const older = spellings.map(shortKey).filter((it) => existsSync(folderFor(it)));
  try {
    for (const pointer of older.map((it) => join(folderFor(key), `also-${it}`)))
      if (!existsSync(pointer)) writePrivateFileSync(pointer, '');
    return [key, ...older, ...readdirSync(folderFor(key)).flatMap((name) => /^also-(\w+)$/.exec(name)?.[1] ?? [])];
  } catch {
    // There are no chats yet, or the disk takes no pointer. What is known still opens.
    return [key, ...older];
  }
}
