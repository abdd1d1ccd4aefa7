import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import { type Entry, entrySchema } from '../agent/journal/entries';
import { createJournalStore } from '../agent/journal/journal-store';
import type { Failure } from '../base/failure';
import { parseJson } from '../base/json';
import { makeFolder, PRIVATE_FOLDER, unlessMissing } from '../base/storage/files';
import { isLocked, takeLock } from '../base/storage/process-lock';
import { createStore } from '../base/storage/store';
import { writePrivateFile } from '../base/storage/whole-files';
import { createQueue } from '../base/waiting';
import { attemptSchema, runSchema } from './records';
import type { Records, RunStore } from './run-store-type';

/** `onNewer` hears of each record that is left out because a newer version saved it. */
export function createRunStore(folder: string, onNewer?: (failure: Failure) => void): RunStore {
  const journals = join(folder, 'journals');
  const screenshots = join(folder, 'screenshots');
  const screenshotFile = (key: string): string => join(screenshots, `${z.hash('sha256').parse(key)}.jpg`);
  const holds = join(folder, 'holds');
  const holdFile = (id: string): string => join(holds, z.uuid().parse(id));
  return {
    async lock(id) {
      makeFolder(holds, PRIVATE_FOLDER);
      return takeLock(holdFile(id));
    },
    isLocked: async (id) => isLocked(holdFile(id)),
    runs: recordsIn(join(folder, 'runs'), runSchema, onNewer),
    attempts: recordsIn(join(folder, 'works'), attemptSchema, onNewer),
    journals: createJournalStore(journals),
    followJournal: (id) => following(join(journals, `${z.uuid().parse(id)}.jsonl`)),
    async saveScreenshot(jpeg) {
      const key = createHash('sha256').update(jpeg).digest('hex');
      await writePrivateFile(screenshotFile(key), Buffer.from(jpeg, 'base64'));
      return key;
    },
    screenshot: (key) => unlessMissing(readFile(screenshotFile(key), 'base64')),
  };
}

/** A line that is still being written, or that a crash tore, is left for later. The header is no entry, so it drops out. */
function following(file: string): () => Promise<Entry[]> {
  let start = 0;
  return async () => {
    const bytes = (await unlessMissing(buffer(createReadStream(file, { start })))) ?? Buffer.of();
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    start += whole.length;
    return whole
      .toString()
      .split('\n')
      .flatMap((line) => parseJson(line, entrySchema) ?? []);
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
