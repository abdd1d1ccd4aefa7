import { join } from 'node:path';
import { statsOf } from '../base/storage/signature';
import { entriesIn } from '../shell/draft/tree';
import { removeFolder } from '../shell/session/session-folder';

export const daysAgo = (days: number): number => Date.now() - days * 86_400_000;

/** Removes what has not been touched `since` then, but for the `kept` newest of the folder's entries. */
export async function removeUnused(folder: string, since: number, kept = 0): Promise<void> {
  const entries = entriesIn(folder)
    .map(({ name }) => ({ path: join(folder, name), at: statsOf(join(folder, name))?.mtimeMs ?? Infinity }))
    .sort((a, b) => b.at - a.at);
  for (const { path, at } of entries.slice(kept)) if (at < since) await removeFolder(path);
}
