import { appendFileSync, existsSync, readFileSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { cp, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { sha256 } from '../../base/digest';
import { Failure } from '../../base/failure';
import { makeFolder, PRIVATE_FILE, PRIVATE_FOLDER, setAside, unlessMissing, writing } from '../../base/storage/files';
import { type ProcessLock, seizeLock, takeLock } from '../../base/storage/process-lock';
import { writePrivateFileSync } from '../../base/storage/whole-files';
import { type Entry, type Header } from './entries';
import type { Journal } from './journal';
import { type Contents, followJournal, readJournal } from './journal-file';

const snapshotKeySchema = z.hash('sha256');

const elsewhere = (): Failure => new Failure('conflict', 'This chat is open in another window. Close it there first.');
const newer = (): Failure =>
  new Failure(
    'refused',
    'This chat was saved by a newer version, so it was left alone. Open it with a newer Throughline.',
  );

export interface OpenJournal extends Journal {
  /** False while another window or process is the writer. Appending then throws. */
  readonly writable: boolean;
  /** It was writable when it was opened. */
  readonly wasWritable: boolean;
  /** For entries that only tidy up, which are no reason to list the chat as recent. */
  keepingDate(append: () => void): void;
  close(): Promise<void>;
}

/** When to become a journal's writer. By force, its present writer loses it. */
export type Claim = 'if_free' | 'never' | 'by_force';

const CLAIMS: Record<Claim, (file: string) => Promise<ProcessLock | undefined>> = {
  if_free: takeLock,
  never: () => Promise.resolve(undefined),
  by_force: seizeLock,
};

/** The conversations of one workspace. */
export interface JournalStore {
  /** Refuses an id that is in use. */
  create(header: Header): Promise<OpenJournal>;
  has(id: string): boolean;
  /** Stores a conversation that starts with entries of the one that it was `rewoundFrom`, and has its snapshots. */
  fork(header: Header & { rewoundFrom: string }, entries: readonly Entry[]): Promise<void>;
  open(id: string, claim?: Claim): Promise<OpenJournal>;
  /** Takes no lock. */
  read(id: string): Promise<Pick<Journal, 'header' | 'entries'>>;
  /** Each call of the result gives the entries that have been added since the one before, by any process. */
  follow(id: string): () => Promise<Entry[]>;
  /** Most recently changed first. */
  list(): Promise<{ id: string; updatedAt: number }[]>;
  remove(id: string): Promise<void>;
}

interface Lock {
  readonly held: boolean;
  release(): Promise<void>;
}

/** Each conversation is `<id>.jsonl`, with its snapshots in the folder `<id>`. New ones go in the first folder. */
export function createJournalStore(folder: string, ...otherFolders: string[]): JournalStore {
  const folderOf = (id: string): string =>
    otherFolders.find((other) => existsSync(join(other, `${id}.jsonl`))) ?? folder;
  const snapshotsOf = (id: string): string => join(folderOf(z.uuid().parse(id)), id);
  const fileOf = (id: string): string => `${snapshotsOf(id)}.jsonl`;

  async function open(id: string, claim?: Claim): Promise<OpenJournal> {
    const file = fileOf(id);
    if (!existsSync(file)) throw new Failure('not_found', 'This chat no longer exists.');
    const taken = await lockJournal(file, claim);
    try {
      const contents = await readWith(taken, file);
      return journalAt(file, snapshotsOf(id), contents, taken);
    } catch (error) {
      await taken.release();
      throw error;
    }
  }

  return {
    open,
    has: (id) => existsSync(fileOf(id)),
    follow: (id) => followJournal(fileOf(id)),
    async read(id) {
      const stored = await readJournal(fileOf(id));
      if (stored.state === 'known') return stored.value;
      if (stored.state === 'newer') throw newer();
      const taken = await lockJournal(fileOf(id));
      return readWith(taken, fileOf(id)).finally(() => taken.release());
    },
    async create(header) {
      const file = fileOf(header.id);
      const line = Buffer.from(`${JSON.stringify(header)}\n`);
      makeFolder(folder, PRIVATE_FOLDER);
      const taken = await lockJournal(file);
      try {
        if (!taken.held || existsSync(file)) throw elsewhere();
        writePrivateFileSync(file, line);
      } catch (error) {
        await taken.release();
        throw error;
      }
      return journalAt(file, snapshotsOf(header.id), { header, entries: [], size: line.length, isTorn: false }, taken);
    },
    async fork(header, entries) {
      makeFolder(snapshotsOf(header.id), PRIVATE_FOLDER);
      await unlessMissing(cp(snapshotsOf(header.rewoundFrom), snapshotsOf(header.id), { recursive: true }));
      writePrivateFileSync(fileOf(header.id), [header, ...entries].map((it) => `${JSON.stringify(it)}\n`).join(''));
    },
    async list() {
      const listings = await Promise.all([folder, ...otherFolders].map((it) => unlessMissing(readdir(it))));
      const names = listings.flatMap((it) => it ?? []).filter((name) => /^[\da-f-]{36}\.jsonl$/.test(name));
      const found = await Promise.all(
        names.map(async (name) => {
          const stats = await unlessMissing(stat(join(folderOf(name.slice(0, 36)), name)));
          return stats ? [{ id: name.slice(0, 36), updatedAt: stats.mtimeMs }] : [];
        }),
      );
      return found.flat().sort((a, b) => b.updatedAt - a.updatedAt);
    },
    async remove(id) {
      const taken = await lockJournal(fileOf(id));
      if (!taken.held) throw elsewhere();
      try {
        if ((await unlessMissing(readJournal(fileOf(id))))?.state === 'newer') throw newer();
        for (const path of [fileOf(id), snapshotsOf(id)]) await rm(path, { force: true, recursive: true });
      } finally {
        await taken.release();
      }
    },
  };
}

async function lockJournal(file: string, claim: Claim = 'if_free'): Promise<Lock> {
  let lock = await CLAIMS[claim](file);
  return {
    get held() {
      return lock?.lost.aborted === false;
    },
    async release() {
      const releasing = lock;
      lock = undefined;
      await releasing?.release();
    },
  };
}

/** Only the holder of the lock sets a damaged journal aside, so none is ever renamed under its writer. */
async function readWith(taken: Lock, file: string): Promise<Contents> {
  const stored = await readJournal(file);
  if (stored.state === 'known') return stored.value;
  if (stored.state === 'newer') throw newer();
  const kept = taken.held ? await setAside(file) : file;
  throw new Failure('refused', `A damaged chat could not be opened. It was kept as ${kept}.`);
}

function journalAt(file: string, snapshots: string, contents: Contents, taken: Lock): OpenJournal {
  const { header, entries } = contents;
  let { size, isTorn } = contents;
  const snapshotFile = (key: string): string => join(snapshots, snapshotKeySchema.parse(key));

  /** Half a line, as a crash or a full disk leaves, would spoil the next one. */
  function dropTornLine(): void {
    if (isTorn && statSync(file).size > size) truncateSync(file, size);
    isTorn = false;
  }

  return {
    header,
    entries,
    get writable() {
      return taken.held;
    },
    wasWritable: taken.held,
    keepingDate(append) {
      const [{ atimeMs, mtimeMs }, before] = [statSync(file), size];
      append();
      if (size > before) utimesSync(file, atimeMs / 1000, mtimeMs / 1000);
    },
    append(entry) {
      if (!taken.held) throw elsewhere();
      const line = Buffer.from(`${JSON.stringify(entry)}\n`);
      writing(file, () => {
        dropTornLine();
        try {
          appendFileSync(file, line, { mode: PRIVATE_FILE });
        } catch (error) {
          isTorn = true;
          dropTornLine();
          throw error;
        }
      });
      size += line.length;
      entries.push(entry);
    },
    saveSnapshot(text) {
      const key = sha256(text);
      const target = snapshotFile(key);
      const isSaved = statSync(target, { throwIfNoEntry: false })?.size === Buffer.byteLength(text);
      if (!isSaved) writePrivateFileSync(target, text);
      return key;
    },
    loadSnapshot: (key) => (existsSync(snapshotFile(key)) ? readFileSync(snapshotFile(key), 'utf8') : undefined),
    close: () => taken.release(),
  };
}
