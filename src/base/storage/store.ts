import { readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { Failure } from '../failure';
import { parseJson } from '../json';
import { createQueue } from '../waiting';
import { makeFolder, PRIVATE_FOLDER, setAside, unlessMissing } from './files';
import { type ProcessLock, takeBriefLock } from './process-lock';
import { parseStored, type Stored } from './stored-json';
import { writePrivateFile } from './whole-files';

// The wait outlasts the ten seconds after which a brief lock that has gone quiet is taken over.
const LOCK_WAIT = { totalMs: 16_000, longestPauseMs: 300 };

/** All that can be asked of a document whose own schema is not at hand. */
const anyDocumentSchema = z.object({ version: z.literal(1).optional() });

/**
 * Small JSON documents that belong to the user, named like `resources/<issue id>`. Every schema has a version. One that
 * a newer version saved is never changed or removed, and the user is told of it.
 */
export interface Store {
  /** A damaged document or a newer one reads as missing. The next write sets a damaged one aside. */
  read<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined>;
  /** For what can be done without, such as a cache: over a newer document it writes nothing. */
  write(name: string, value: unknown): Promise<void>;
  /** Reads, changes and writes under a lock that other windows and processes respect. Refuses a newer document. */
  update<T>(name: string, schema: z.ZodType<T>, change: (current: T | undefined) => T): Promise<T>;
  /** As `update`, with no lock: for a document that has one writer. */
  replace<T>(name: string, schema: z.ZodType<T>, value: T): Promise<void>;
  /** Runs a task while no other window or process runs one of that name. */
  exclusively<T>(name: string, task: () => Promise<T>): Promise<T>;
  /** Removes the document, or all documents whose names start with `name/`. */
  remove(name: string): Promise<void>;
}

type Found<T> = Stored<T> & { text: string };

const savedByNewer = (file: string): Failure =>
  new Failure('refused', `${file} was saved by a newer version, so it was left alone. Use a newer Throughline for it.`);

/** `onNewer` hears, once each, of the documents that a newer version saved. */
export function createStore(folder: string, onNewer?: (failure: Failure) => void): Store {
  // Names can hold text from a service, which must not steer the path.
  const pathOf = (name: string): string =>
    join(folder, ...name.split('/').map((part) => encodeURIComponent(part).replaceAll('.', '%2E')));
  const fileOf = (name: string): string => `${pathOf(name)}.json`;
  /** The schema that each file did not fit, for writers that bring none. */
  const misfits = new Map<string, z.ZodType>();
  const reported = new Set<string>();
  const inOrder = createQueue();

  async function find<T>(file: string, schema: z.ZodType<T>): Promise<Found<T> | undefined> {
    const text = await unlessMissing(readFile(file, 'utf8'));
    const found = text === undefined ? undefined : { ...parseStored(text, schema), text };
    if (found && found.state !== 'known') misfits.set(file, schema);
    return found;
  }

  const findAny = (file: string): Promise<Found<unknown> | undefined> =>
    find(file, misfits.get(file) ?? anyDocumentSchema);

  function reportIfNewer(file: string, found: Found<unknown> | undefined): boolean {
    if (found?.state !== 'newer') return false;
    if (!reported.has(file)) onNewer?.(savedByNewer(file));
    reported.add(file);
    return true;
  }

  async function change<T>(file: string, schema: z.ZodType<T>, edit: (current: T | undefined) => T): Promise<T> {
    const found = await find(file, schema);
    if (found?.state === 'newer') throw savedByNewer(file);
    const value = edit(found?.state === 'known' ? found.value : undefined);
    await save(file, found, found?.state === 'known' ? { ...unknownFields(found), ...value } : value);
    return value;
  }

  return {
    async read(name, schema) {
      const found = await find(fileOf(name), schema);
      reportIfNewer(fileOf(name), found);
      return found?.state === 'known' ? found.value : undefined;
    },
    write: (name, value) =>
      inOrder(async () => {
        const found = await findAny(fileOf(name));
        if (!reportIfNewer(fileOf(name), found)) await save(fileOf(name), found, value);
      }),
    async replace(name, schema, value) {
      await change(fileOf(name), schema, () => value);
    },
    update: (name, schema, edit) =>
      whileLocked(fileOf(name), (lock) =>
        change(fileOf(name), schema, (current) => {
          lock.lost.throwIfAborted();
          return edit(current);
        }),
      ),
    exclusively: (name, task) => whileLocked(pathOf(name), task),
    remove: (name) =>
      inOrder(async () => {
        const below = (await unlessMissing(readdir(pathOf(name), { recursive: true }))) ?? [];
        const documents = below.filter((it) => it.endsWith('.json')).map((it) => join(pathOf(name), it));
        let isAnyKept = false;
        for (const file of [fileOf(name), ...documents]) {
          if (reportIfNewer(file, await findAny(file))) isAnyKept = true;
          else await rm(file, { force: true });
        }
        if (!isAnyKept) await rm(pathOf(name), { force: true, recursive: true });
      }),
  };
}

async function save(file: string, found: Found<unknown> | undefined, value: unknown): Promise<void> {
  if (found?.state === 'damaged') await setAside(file);
  await writePrivateFile(file, JSON.stringify(value));
}

/** A newer version can add a field and keep the version number. Reading drops it, and writing must not. */
function unknownFields({ text, value }: { text: string; value: unknown }): object {
  const written = Object.entries(parseJson(text, z.looseObject({})) ?? {});
  return Object.fromEntries(written.filter(([name]) => !Object.hasOwn(Object(value) as object, name)));
}

async function whileLocked<T>(file: string, task: (lock: ProcessLock) => Promise<T>): Promise<T> {
  const lock = await waitForLock(file);
  try {
    return await task(lock);
  } finally {
    await lock.release();
  }
}

async function waitForLock(file: string): Promise<ProcessLock> {
  makeFolder(dirname(file), PRIVATE_FOLDER);
  const deadline = Date.now() + LOCK_WAIT.totalMs;
  for (let pause = 10; Date.now() < deadline; pause = Math.min(pause * 2, LOCK_WAIT.longestPauseMs)) {
    const lock = await takeBriefLock(file);
    if (lock) return lock;
    await delay(pause * (1 + Math.random()));
  }
  throw new Failure('unexpected', `${file} is locked by another Throughline process. Try again.`);
}
