import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { createJournalStore, type JournalStore } from '../agent/journal/journal-store';
import type { Failure } from '../base/failure';
import { makeFolder, PRIVATE_FOLDER, unlessMissing } from '../base/storage/files';
import { isLocked, takeLock } from '../base/storage/process-lock';
import { createStore } from '../base/storage/store';
import { createQueue } from '../base/waiting';
import type { Locks } from '../proof/checker';
import { createEvidenceStore, type EvidenceStore } from '../proof/evidence-store';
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
export interface RunStore extends EvidenceStore, Locks {
  runs: Records<Run>;
  attempts: Records<Attempt>;
  journals: JournalStore;
}

/** `onNewer` hears of each record that is left out because a newer version saved it. */
export function createRunStore(folder: string, onNewer?: (failure: Failure) => void): RunStore {
  const locks = join(folder, 'holds');
  const lockFile = (id: string): string => join(locks, z.uuid().parse(id));
  return {
    ...createEvidenceStore(folder),
    async lock(id) {
      makeFolder(locks, PRIVATE_FOLDER);
      return takeLock(lockFile(id));
    },
    isLocked: async (id) => isLocked(lockFile(id)),
    runs: recordsIn(join(folder, 'runs'), runSchema, onNewer),
    attempts: recordsIn(join(folder, 'works'), attemptSchema, onNewer),
    journals: createJournalStore(join(folder, 'journals')),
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
