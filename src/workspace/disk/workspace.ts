import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readFile, realpath, stat } from 'node:fs/promises';
import { MAX_SECRET_FILE_BYTES } from '../../base/limits';
import { isWithin } from '../../base/paths';
import { unlessMissing } from '../../base/storage/files';
import { settledSignatureOf, statsOf } from '../../base/storage/signature';
import type { Wanted, Workspace } from '../workspace';
import { type Encodings, unicodeEncodings } from './encodings';
import { createFileStates } from './file-states';
import { Guard, type Root } from './guard';
import { listFiles } from './listing';
import { spellingOf } from './spelling';
import { type Buffers, createTextFiles } from './text-files';
import { createTrackedTest } from './tracked';

const NO_BUFFERS: Buffers = { unsaved: () => new Map(), edit: () => Promise.resolve(false) };

export interface DiskOptions {
  /** Returns the same array for as long as the roots stay the same. */
  roots: () => readonly Root[];
  /** The built search-worker.js. */
  searchWorker: string;
  encodings?: Encodings;
  buffers?: Buffers;
}

/** The workspace of both hosts. The editor adds its encodings and unsaved buffers. */
export function createDiskWorkspace(options: DiskOptions): Workspace {
  const { encodings = unicodeEncodings, buffers = NO_BUFFERS } = options;
  const guard = new Guard(options.roots);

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
    ...createTextFiles(guard, encodings, buffers),
    ...createFileStates(guard),
    unsavedFiles: () =>
      [...buffers.unsaved().keys()].filter((file) => guard.roots().some(({ path }) => isWithin(path, file))),
    rootNames: () => guard.roots().map(({ name }) => name),
    rootPaths: () => guard.roots().map(({ path }) => path),
    resolve: (path) => new Promise((resolve) => resolve(guard.resolve(path).place)),
    nameOf: (file) => guard.nameOf(file),
    list: (folder, signal, wanted = 'visible') => list(folder, wanted, signal),
    spellingOf,
    signatures() {
      const [unsaved, now] = [buffers.unsaved(), Date.now()];
      // The roots decide a file's name, and whether it may be read at all.
      const roots = guard
        .roots()
        .map(({ name }) => name)
        .join();
      return (file) => {
        const signature = unsaved.has(file) ? undefined : settledSignatureOf(statsOf(file), now);
        return signature === undefined ? undefined : `${signature}/${roots}`;
      };
    },
    async readSecret(listed) {
      const file = await realpath(listed).catch(() => undefined);
      if (file === undefined) return undefined;
      const stats = await stat(file);
      const isReadable = stats.isFile() && stats.size <= MAX_SECRET_FILE_BYTES;
      const saved = isReadable ? await readFile(file).then(legacyHookDecode, () => '') : '';
      return { file, text: [saved, buffers.unsaved().get(file) ?? ''].join('\n') };
    },
    isTracked: createTrackedTest(),
    async search(among, search, signal) {
      const listing = Promise.resolve(among).then(({ files, texts }) => ({
        files,
        names: search.glob ? files.map((file) => guard.nameOf(file)) : [],
        texts: new Map([...buffers.unsaved(), ...texts]),
      }));
      // Its fault is met once the search has loaded.
      listing.catch(() => undefined);
      return (await import('./search')).searchInWorkers(options.searchWorker, listing, search, signal);
    },
  };
}
