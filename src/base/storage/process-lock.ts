import { writeFileSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { check, lock } from 'proper-lockfile';
import { writeFailure } from '../failure';
import { hasEnded } from '../processes';
import { hasCode, PRIVATE_FILE, unlessMissing } from './files';
import { removeIfPossible } from './leftovers';

/** Being the one process that works on a run or an issue. */
export interface ProcessLock {
  /** Aborts if another process has taken over, having found this one dead. */
  lost: AbortSignal;
  release(): Promise<void>;
}

// A holder touches its lock every second. Its process id only says how long to trust a lock that has gone quiet,
// since ids are used again, and mean nothing in another container.
const BEAT_MS = 1_000;
const STALE_MS = { living: 60_000, dead: 2_000 };
const RETRY = { times: 20, everyMs: 200 };

const pidFileOf = (file: string): string => `${file}.pid`;

async function holderOf(file: string): Promise<keyof typeof STALE_MS> {
  const pid = Number(await unlessMissing(readFile(pidFileOf(file), 'utf8')));
  return pid > 0 && hasEnded(pid) ? 'dead' : 'living';
}

/** The lock holds without it. So on a full disk a chat can still be opened, or deleted to make room. */
function writeOwnerId(file: string): void {
  try {
    writeFileSync(pidFileOf(file), String(process.pid), { mode: PRIVATE_FILE });
  } catch {
    removeIfPossible(pidFileOf(file));
  }
}

/** Makes this process the one that works on `file`, which need not exist. Undefined while another does. */
export async function takeLock(file: string): Promise<ProcessLock | undefined> {
  const lost = new AbortController();
  for (let tries = 0; tries < RETRY.times; tries++) {
    const holder = await holderOf(file);
    try {
      const onCompromised = (error: Error): void => lost.abort(error);
      const unlock = await lock(file, { realpath: false, stale: STALE_MS[holder], update: BEAT_MS, onCompromised });
      writeOwnerId(file);
      const release = (): Promise<void> => rm(pidFileOf(file), { force: true }).then(() => unlock());
      return { lost: lost.signal, release: async () => (lost.signal.aborted ? undefined : release()) };
    } catch (error) {
      if (!hasCode(error, 'ELOCKED')) throw writeFailure(file, error);
      if (holder === 'living') break;
      await delay(RETRY.everyMs);
    }
  }
  return undefined;
}

export async function isLocked(file: string): Promise<boolean> {
  return check(file, { realpath: false, stale: STALE_MS[await holderOf(file)] });
}
