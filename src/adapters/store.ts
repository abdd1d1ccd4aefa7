import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeFile } from 'atomically';
import { lock } from 'proper-lockfile';
import type * as z from 'zod';
import { parseJson } from '../core/json';
import type { Store } from '../core/store';
import { PRIVATE_FILE, PRIVATE_FOLDER, setAside, unlessMissing } from './files';

// The retries outlast the ten seconds after which a dead process's lock goes stale.
const LOCK_RETRIES = { retries: 60, minTimeout: 10, maxTimeout: 300, randomize: true };

export function createStore(folder: string): Store {
  // Names can hold text from a service, which must not steer the path.
  const pathOf = (name: string): string =>
    join(folder, ...name.split('/').map((part) => encodeURIComponent(part).replaceAll('.', '%2E')));
  const fileOf = (name: string): string => `${pathOf(name)}.json`;
  const makeFolderFor = (name: string): Promise<unknown> =>
    mkdir(dirname(fileOf(name)), { recursive: true, mode: PRIVATE_FOLDER });

  async function read<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const text = await unlessMissing(readFile(fileOf(name), 'utf8'));
    if (text === undefined) return undefined;
    const value = parseJson(text, schema);
    if (value === undefined) await setAside(fileOf(name));
    return value;
  }

  async function write(name: string, value: unknown): Promise<void> {
    await makeFolderFor(name);
    await writeFile(fileOf(name), JSON.stringify(value), { mode: PRIVATE_FILE });
  }

  return {
    read,
    write,
    async update(name, schema, change) {
      await makeFolderFor(name);
      const lost = new AbortController();
      const release = await lock(fileOf(name), {
        realpath: false,
        retries: LOCK_RETRIES,
        onCompromised: (error) => lost.abort(error),
      });
      try {
        const value = change(await read(name, schema));
        lost.signal.throwIfAborted();
        await write(name, value);
        return value;
      } finally {
        if (!lost.signal.aborted) await release();
      }
    },
    async remove(name) {
      await rm(fileOf(name), { force: true });
      await rm(pathOf(name), { force: true, recursive: true });
    },
  };
}
