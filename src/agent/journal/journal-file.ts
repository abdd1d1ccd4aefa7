import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { unlessMissing } from '../../base/storage/files';
import { parseStored, type Stored } from '../../base/storage/stored-json';
import { type Entry, entrySchema, type Header, headerSchema } from './entries';

const anyEntrySchema = z.object({ type: z.string() });

export interface Contents {
  header: Header;
  entries: Entry[];
  /** The length of the whole lines. */
  size: number;
  /** Part of a line follows them, as a crash or a full disk leaves. */
  isTorn: boolean;
}

/** The whole lines from byte `start` on. One that is still being written, or that a crash tore, is left out. */
async function readLines(file: string, start = 0): Promise<{ lines: string[]; size: number; isTorn: boolean }> {
  const bytes = await buffer(createReadStream(file, { start, highWaterMark: 2 ** 20 }));
  const size = bytes.lastIndexOf('\n') + 1;
  return { lines: bytes.toString('utf8', 0, size).split('\n').slice(0, -1), size, isTorn: size < bytes.length };
}

export async function readJournal(file: string): Promise<Stored<Contents>> {
  const { lines, size, isTorn } = await readLines(file);
  const header = parseStored(lines.shift() ?? '', headerSchema);
  if (header.state !== 'known') return header;

  const entries: Entry[] = [];
  for (const line of lines) {
    const entry = parseJson(line, entrySchema);
    if (entry) entries.push(entry);
    // Damage does not leave a whole line of JSON with a type.
    else if (parseJson(line, anyEntrySchema)) return { state: 'newer' };
  }
  if (entries.length < lines.length) return { state: 'damaged' };
  return { state: 'known', value: { header: header.value, entries, size, isTorn } };
}

export function followJournal(file: string): () => Promise<Entry[]> {
  let start = 0;
  return async () => {
    const { lines = [], size = 0 } = (await unlessMissing(readLines(file, start))) ?? {};
    start += size;
    // The header is no entry, so it drops out.
    return lines.flatMap((line) => parseJson(line, entrySchema) ?? []);
  };
}
