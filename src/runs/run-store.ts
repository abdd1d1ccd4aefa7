import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { createJournalStore, type JournalStore } from '../agent/journal/journal-store';
import { sha256 } from '../base/digest';
import type { Failure } from '../base/failure';
import { makeFolder, PRIVATE_FOLDER, unlessMissing } from '../base/storage/files';
import { isLocked, type ProcessLock, takeLock } from '../base/storage/process-lock';
import { createStore } from '../base/storage/store';
import { writePrivateFile } from '../base/storage/whole-files';
import { createQueue } from '../base/waiting';
import { type Attempt, attemptSchema, type Run, runSchema } from './records';

export interface Records<T> {
  read(id: string): Promise<T | undefined>;
  /** Newest first. */
  list(): Promise<T[]>;
  /** Writes land in the order of the calls. */
  save(record: T): Promise<void>;
  remove(id: string): Promise<void>;
}

/** The runs of one project folder, kept with the user's own data and shared by the editor and the command line. */
export interface RunStore {
  runs: Records<Run>;
  attempts: Records<Attempt>;
  journals: JournalStore;
  /** Takes a base64 JPEG, and gives its key. */
  saveScreenshot(jpeg: string): Promise<string>;
  screenshot(key: string): Promise<string | undefined>;
  /** Undefined while a living process holds the run or the attempt with this id. */
  lock(id: string): Promise<ProcessLock | undefined>;
  isLocked(id: string): Promise<boolean>;
}

/** `onNewer` hears of each record that is left out because a newer version saved it. */
export function createRunStore(folder: string, onNewer?: (failure: Failure) => void): RunStore {
  const screenshots = join(folder, 'screenshots');
  const screenshotFile = (key: string): string => join(screenshots, `${z.hash('sha256').parse(key)}.jpg`);
  const locks = join(folder, 'holds');
  const lockFile = (id: string): string => join(locks, z.uuid().parse(id));
  return {
    async lock(id) {
      makeFolder(locks, PRIVATE_FOLDER);
      return takeLock(lockFile(id));
    },
    isLocked: async (id) => isLocked(lockFile(id)),
    runs: recordsIn(join(folder, 'runs'), runSchema, onNewer),
    attempts: recordsIn(join(folder, 'works'), attemptSchema, onNewer),
    journals: createJournalStore(join(folder, 'journals')),
    async saveScreenshot(jpeg) {
      const key = sha256(jpeg);
      await writePrivateFile(screenshotFile(key), Buffer.from(jpeg, 'base64'));
      return key;
    },
    screenshot: (key) => unlessMissing(readFile(screenshotFile(key), 'base64')),
  };
}

function recordsIn<T extends { id: string; startedAt: number }>(
  folder: string,
  schema: z.ZodType<T>,
  onNewer?: (failure: Failure) => void,
): Records<T> {
  const store = createStore(folder, onNewer);
  const inOrder = createQueue();
  const read = (id: string): Promise<T | undefined> => inOrder(() => store.read(id, schema));
  return {
    read,
    save: (record) => inOrder(() => store.replace(record.id, schema, record)),
    remove: (id) => inOrder(() => store.remove(id)),
    async list() {
      const names = (await unlessMissing(readdir(folder))) ?? [];
      const found: (T | undefined)[] = await Promise.all(
        names.flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []).map(read),
      );
      return found.filter((record) => record !== undefined).sort((a, b) => b.startedAt - a.startedAt);
    },
  };
}
