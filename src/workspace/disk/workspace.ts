import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readFile, realpath, stat } from 'node:fs/promises';
import { MAX_SECRET_FILE_BYTES } from '../../base/limits';
import { isWithin } from '../../base/paths';
import { unlessMissing } from '../../base/storage/files';
import type { Workspace } from '../workspace';
import { backgroundCalls, type DiskCalls } from './calls';
import { type Encodings, unicodeEncodings } from './encodings';
import { createFileStates } from './file-states';
import { createGuard, type Root } from './guard';
import { listFiles } from './listing';
import { searchInWorkers } from './search';
import { type Buffers, createTextFiles } from './text-files';
import { createTrackedTest } from './tracked';
import type { Wanted } from './walk';

const NO_BUFFERS: Buffers = { unsaved: () => new Map(), edit: () => Promise.resolve(false) };

export interface DiskOptions {
  /** Returns the same array for as long as the roots stay the same. */
  roots: () => readonly Root[];
  /** The built search-worker.js. */
  searchWorker: string;
  calls?: DiskCalls;
  encodings?: Encodings;
  buffers?: Buffers;
}

export interface DiskWorkspace extends Workspace {
  /** The real path of each root. */
  rootPaths(): string[];
}

/** The workspace of both hosts. The editor adds its encodings and unsaved buffers. */
export function createDiskWorkspace(options: DiskOptions): DiskWorkspace {
  const { calls = backgroundCalls, encodings = unicodeEncodings, buffers = NO_BUFFERS } = options;
  const guard = createGuard(options.roots, calls);

  async function list(folder: string | undefined, wanted: Wanted, signal: AbortSignal): Promise<string[]> {
    if (folder !== undefined) {
      const stats = await unlessMissing(stat(folder));
      if (!stats?.isDirectory()) return stats?.isFile() ? [folder] : [];
    }
    const roots = guard.roots().filter(({ path }) => folder === undefined || isWithin(path, folder));
    const lists = await Promise.all(roots.map(({ path }) => listFiles(path, folder ?? path, wanted, signal)));
    // One root can lie inside another.
    return lists.length > 1 ? [...new Set(lists.flat())] : (lists[0] ?? []);
  }

  return {
    ...createTextFiles(guard, calls, encodings, buffers),
    ...createFileStates(guard, calls),
    unsavedFiles: () =>
      [...buffers.unsaved().keys()].filter((file) => guard.roots().some(({ path }) => isWithin(path, file))),
    rootNames: () => guard.roots().map(({ name }) => name),
    rootPaths: () => guard.roots().map(({ path }) => path),
    resolve: async (path) => (await guard.resolve(path)).place,
    nameOf: (file) => guard.nameOf(file),
    list: (folder, signal) => list(folder, 'visible', signal),
    listWithIgnored: (signal) => list(undefined, 'all', signal),
    async readSecret(listed) {
      const file = await realpath(listed).catch(() => undefined);
      if (file === undefined) return undefined;
      const stats = await stat(file);
      const isReadable = stats.isFile() && stats.size <= MAX_SECRET_FILE_BYTES;
      const saved = isReadable ? await readFile(file).then(legacyHookDecode, () => '') : '';
      return { file, text: [saved, buffers.unsaved().get(file) ?? ''].join('\n') };
    },
    isTracked: createTrackedTest(),
    search(search, signal) {
      const names = search.glob ? search.files.map((file) => guard.nameOf(file)) : [];
      const texts = new Map([...buffers.unsaved(), ...search.texts]);
      return searchInWorkers(options.searchWorker, { ...search, names, texts }, signal);
    },
  };
}
