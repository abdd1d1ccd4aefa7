import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import * as z from 'zod';
import { type Entry, entrySchema, type Header, headerSchema, JOURNAL_VERSION } from '../core/entries';
import { Failure } from '../core/failure';
import type { JournalStore, OpenJournal } from '../core/journal-store';
import { parseJson } from '../core/json';
import { PRIVATE_FILE, PRIVATE_FOLDER, setAside, shortKey, unlessMissing } from './files';
import { takeHold } from './holds';

const snapshotKeySchema = z.hash('sha256');

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');
const elsewhere = (): Failure => new Failure('conflict', 'This chat is open in another window. Close it there first.');

/** Where the chats of the workspace at `path` are kept. */
export function chatsFolder(dataFolder: string, path: string): string {
  return join(dataFolder, 'chats', shortKey(path));
}

interface Contents {
  header: Header;
  entries: Entry[];
  /** The length of the whole lines. What follows was torn by a crash. */
  size: number;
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

  async function open(id: string): Promise<OpenJournal> {
    const file = fileOf(id);
    if (!existsSync(file)) throw new Failure('not_found', 'This chat no longer exists.');
    const taken = await takeLock(file);
    try {
      const contents = await readJournal(file);
      if (taken.held) truncateSync(file, contents.size);
      return journalAt(file, snapshotsOf(id), contents, taken);
    } catch (error) {
      await taken.release();
      throw error;
    }
  }

  return {
    open,
    read: (id) => readJournal(fileOf(id)),
    async create(header) {
      await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
      const file = fileOf(header.id);
      const line = Buffer.from(`${JSON.stringify(header)}\n`);
      await writeFile(file, line, { mode: PRIVATE_FILE, fsync: false });
      return journalAt(file, snapshotsOf(header.id), { header, entries: [], size: line.length }, await takeLock(file));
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
      const taken = await takeLock(fileOf(id));
      if (!taken.held) throw elsewhere();
      for (const path of [fileOf(id), snapshotsOf(id)]) await rm(path, { force: true, recursive: true });
      await taken.release();
    },
  };
}

async function takeLock(file: string): Promise<Lock> {
  let hold = await takeHold(file);
  return {
    get held() {
      return hold?.lost.aborted === false;
    },
    async release() {
      const releasing = hold;
      hold = undefined;
      await releasing?.release();
    },
  };
}

async function readJournal(file: string): Promise<Contents> {
  const bytes = await readFile(file);
  const size = bytes.lastIndexOf('\n') + 1;
  const [first = '', ...lines] = bytes.toString('utf8', 0, size).split('\n').slice(0, -1);
  if (parseJson(first, z.object({ version: z.number().gt(JOURNAL_VERSION) }))) {
    throw new Failure('refused', 'This chat was saved by a newer Throughline. Update to open it.');
  }
  const header = parseJson(first, headerSchema);
  const entries = lines.map((line) => parseJson(line, entrySchema)).filter((entry) => entry !== undefined);
  if (header && entries.length === lines.length) return { header, entries, size };
  throw new Failure('refused', `A damaged chat could not be opened. It was kept as ${await setAside(file)}.`);
}

function journalAt(file: string, snapshots: string, { header, entries, size }: Contents, taken: Lock): OpenJournal {
  let length = size;
  const snapshotFile = (key: string): string => join(snapshots, snapshotKeySchema.parse(key));
  return {
    header,
    entries,
    get writable() {
      return taken.held;
    },
    append(entry) {
      if (!taken.held) throw elsewhere();
      const line = Buffer.from(`${JSON.stringify(entry)}\n`);
      try {
        appendFileSync(file, line, { mode: PRIVATE_FILE });
      } catch (error) {
        // Half a line, as a full disk leaves, would spoil the next one.
        truncateSync(file, length);
        throw error;
      }
      length += line.length;
      entries.push(entry);
    },
    saveSnapshot(text) {
      const key = sha256(text);
      const target = snapshotFile(key);
      if (existsSync(target)) return key;
      mkdirSync(snapshots, { recursive: true, mode: PRIVATE_FOLDER });
      writeFileSync(`${target}.partial`, text, { mode: PRIVATE_FILE });
      renameSync(`${target}.partial`, target);
      return key;
    },
    loadSnapshot: (key) => (existsSync(snapshotFile(key)) ? readFileSync(snapshotFile(key), 'utf8') : undefined),
    close: () => taken.release(),
  };
}
