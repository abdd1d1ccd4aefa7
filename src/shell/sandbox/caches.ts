import { join } from 'node:path';
import { dataFolder, makeFolder, PRIVATE_FOLDER, shortKey } from '../../base/storage/files';
import { folderKey } from '../../base/storage/folder-names';
import { takeLock } from '../../base/storage/process-lock';
import type { SessionFolder } from '../session/session-folder';

const MAX_SETS = 16;

/** The package caches of one project's commands. The user's own tools never read them, so none can be poisoned. */
interface Caches {
  /** The folder that stands in for one of the user's. */
  folderFor(path: string): string;
  release(): Promise<void>;
}

/** Locks a set of the project's package caches. Sessions that run at once cannot share one, as an overlay's upper folder. */
export async function takeCaches(project: string, session: SessionFolder): Promise<Caches> {
  const parent = join(dataFolder(), 'caches', folderKey(project));
  makeFolder(parent, PRIVATE_FOLDER);
  for (let number = 0; number < MAX_SETS; number++) {
    const set = join(parent, String(number));
    const lock = await takeLock(set);
    if (lock) return { folderFor: (path) => join(set, shortKey(path)), release: () => lock.release() };
  }
  return { folderFor: (path) => session.make('caches', shortKey(path)), release: () => Promise.resolve() };
}
