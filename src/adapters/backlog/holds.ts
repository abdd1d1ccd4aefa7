import { writeFileSync } from 'node:fs';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { check, lock } from 'proper-lockfile';
import * as z from 'zod';
import type { Hold, RunStore } from '../../core/backlog/run-store';
import { hasCode, PRIVATE_FILE, PRIVATE_FOLDER, unlessMissing } from '../files';
import { hasEnded } from '../processes';

// A holder touches its lock every second. Its process id only says how long to trust a lock that has gone quiet,
// since ids are used again, and mean nothing in another container.
const BEAT_MS = 1_000;
const STALE_MS = { living: 60_000, dead: 2_000 };
const RETRY = { times: 20, everyMs: 200 };

export function holdsIn(folder: string): Pick<RunStore, 'hold' | 'isHeld'> {
  const fileOf = (id: string): string => join(folder, z.uuid().parse(id));

  async function hold(id: string): Promise<Hold | undefined> {
    const file = fileOf(id);
    const lost = new AbortController();
    await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
    for (let tries = 0; tries < RETRY.times; tries++) {
      const holder = await holderOf(file);
      try {
        const onCompromised = (error: Error): void => lost.abort(error);
        const unlock = await lock(file, { realpath: false, stale: STALE_MS[holder], update: BEAT_MS, onCompromised });
        writeFileSync(file, String(process.pid), { mode: PRIVATE_FILE });
        const release = (): Promise<void> => rm(file, { force: true }).then(() => unlock());
        return { lost: lost.signal, release: async () => (lost.signal.aborted ? undefined : release()) };
      } catch (error) {
        if (!hasCode(error, 'ELOCKED')) throw error;
        if (holder === 'living') break;
        await delay(RETRY.everyMs);
      }
    }
    return undefined;
  }

  return {
    hold,
    isHeld: async (id) => check(fileOf(id), { realpath: false, stale: STALE_MS[await holderOf(fileOf(id))] }),
  };
}

async function holderOf(file: string): Promise<keyof typeof STALE_MS> {
  const pid = Number(await unlessMissing(readFile(file, 'utf8')));
  return pid > 0 && hasEnded(pid) ? 'dead' : 'living';
}
