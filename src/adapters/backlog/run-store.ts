import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import * as z from 'zod';
import { runSchema, workSchema } from '../../core/backlog/records';
import type { Records, RunStore } from '../../core/backlog/run-store';
import { createQueue } from '../../core/waiting';
import { PRIVATE_FILE, PRIVATE_FOLDER, unlessMissing } from '../files';
import { createJournalStore } from '../journal-store';
import { createStore } from '../store';
import { holdsIn } from './holds';

export function createRunStore(folder: string): RunStore {
  const screenshots = join(folder, 'screenshots');
  const screenshotFile = (key: string): string => join(screenshots, `${z.hash('sha256').parse(key)}.jpg`);
  return {
    ...holdsIn(join(folder, 'holds')),
    runs: recordsIn(join(folder, 'runs'), runSchema),
    works: recordsIn(join(folder, 'works'), workSchema),
    journals: createJournalStore(join(folder, 'journals')),
    async saveScreenshot(jpeg) {
      const key = createHash('sha256').update(jpeg).digest('hex');
      await mkdir(screenshots, { recursive: true, mode: PRIVATE_FOLDER });
      await writeFile(screenshotFile(key), Buffer.from(jpeg, 'base64'), { mode: PRIVATE_FILE, fsync: false });
      return key;
    },
    screenshot: (key) => unlessMissing(readFile(screenshotFile(key), 'base64')),
  };
}

function recordsIn<T extends { id: string; startedAt: number }>(folder: string, schema: z.ZodType<T>): Records<T> {
  const store = createStore(folder);
  const inOrder = createQueue();
  const read = (id: string): Promise<T | undefined> => inOrder(() => store.read(id, schema));
  return {
    read,
    save: (record) => inOrder(() => store.write(record.id, record)),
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
