import { randomBytes } from 'node:crypto';
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsync,
  lstatSync,
  openSync,
  renameSync,
  rmdirSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pRetry from 'p-retry';
import { Failure, writeFailure } from '../failure';
import { hasCode, makeFolder, PRIVATE_FILE, PRIVATE_FOLDER, writing } from './files';
import { noteTemporary, removeIfPossible } from './leftovers';
import { overwrite } from './overwrite';

// The one way to write a file. It ends wholly old or wholly new, and a failure names the path and the cause.
// Node's writeFile goes on after a short write until the system says why, which a single write() never does.
// Only the flush waits for the disk, so only that is worth handing to another thread.

type Data = string | Uint8Array;

/** On Windows, a virus scanner or an indexer holds a new file for a moment. */
const RENAME_RETRY = { retries: process.platform === 'win32' ? 30 : 0, minTimeout: 100, factor: 1 };

const flush = promisify(fsync);
const entryAt = (file: string): Stats | undefined => lstatSync(file, { throwIfNoEntry: false });

/**
 * Creates or replaces a file of the user's. It keeps its owner, its other names and, unless one is given, its mode.
 * `onReady` runs while the disk is busy and before the file changes. If it throws, the file stays as it is.
 */
export async function writeUsersFile(file: string, data: Data, mode?: number, onReady?: () => void): Promise<void> {
  const old = writing(file, () => entryAt(file));
  const kept = old?.isFile() ? old : undefined;
  if (kept && kept.nlink > 1) {
    onReady?.();
    return overwrite(file, Buffer.from(data), mode);
  }
  await putInPlace(file, (temporary) => fill(temporary, data, mode ?? (kept && kept.mode & 0o7777), kept, onReady));
}

/** The same, but refuses if something is there. */
export function createUsersFile(file: string, data: Data, mode?: number): Promise<void> {
  return putInPlace(file, async (temporary) => {
    await fill(temporary, data, mode);
    if (entryAt(file)) throw new Failure('conflict', `${file} appeared just now, so nothing was written. Try again.`);
  });
}

export function writeLink(file: string, target: Uint8Array): Promise<void> {
  return putInPlace(file, (temporary) => symlink(Buffer.from(target), temporary));
}

/** Moves a file, and makes the folders for it. */
export function moveFile(file: string, target: string): Promise<void> {
  return inItsFolder(target, () => renameWhenFree(file, target));
}

/** Writes a file of our own, which only the user can read. */
export async function writePrivateFile(file: string, data: Data): Promise<void> {
  makeFolder(dirname(file), PRIVATE_FOLDER);
  await putInPlace(file, (temporary) => fill(temporary, data, PRIVATE_FILE));
}

/**
 * The same at once, with no flush unless asked. It runs twice for each edit, so it leaves no note for the next start:
 * all that a crash can leave behind is a temporary file in a folder of our own.
 */
export function writePrivateFileSync(file: string, data: Data, options?: { flush: true }): void {
  makeFolder(dirname(file), PRIVATE_FOLDER);
  const temporary = temporaryBeside(file);
  try {
    writeFileSync(temporary, data, { ...options, flag: 'wx', mode: PRIVATE_FILE });
    renameSync(temporary, file);
  } catch (error) {
    removeIfPossible(temporary);
    throw writeFailure(file, error);
  }
}

const temporaryBeside = (file: string): string =>
  join(dirname(file), `.throughline-${randomBytes(6).toString('hex')}.tmp`);

function putInPlace(file: string, make: (temporary: string) => Promise<void>): Promise<void> {
  return inItsFolder(file, async () => {
    const temporary = temporaryBeside(file);
    const withdrawNote = noteTemporary('file', temporary);
    try {
      await make(temporary);
      await renameWhenFree(temporary, file);
    } catch (error) {
      removeIfPossible(temporary);
      throw error;
    } finally {
      withdrawNote();
    }
  });
}

/** Makes the folders that the file needs, and takes them away again if `write` fails. */
async function inItsFolder(file: string, write: () => Promise<void>): Promise<void> {
  const made: string[] = [];
  try {
    makeFolder(dirname(file), undefined, (folder) => made.unshift(folder));
    await write();
  } catch (error) {
    try {
      for (const folder of made) rmdirSync(folder);
    } catch {
      // Something else has been put there since.
    }
    throw writeFailure(file, error);
  }
}

async function fill(file: string, data: Data, mode?: number, owner?: Stats, meanwhile?: () => void): Promise<void> {
  const descriptor = openSync(file, 'wx', mode === undefined ? undefined : PRIVATE_FILE);
  try {
    writeFileSync(descriptor, data);
    if (owner) unlessImpossible(() => fchownSync(descriptor, owner.uid, owner.gid));
    if (mode !== undefined) unlessImpossible(() => fchmodSync(descriptor, mode));
    // Some file systems admit only now that they had no room.
    const flushing = flush(descriptor);
    try {
      meanwhile?.();
    } finally {
      await flushing;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Only root can give a file away, and some file systems have no owners or modes. */
function unlessImpossible(setAttribute: () => void): void {
  try {
    setAttribute();
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP')) throw error;
  }
}

function renameWhenFree(from: string, to: string): Promise<void> {
  return pRetry(() => renameSync(from, to), {
    ...RENAME_RETRY,
    shouldRetry: ({ error }) => hasCode(error, 'EPERM', 'EACCES', 'EBUSY'),
  });
}
