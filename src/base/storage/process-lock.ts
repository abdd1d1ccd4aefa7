import { writeFileSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { check, lock } from 'proper-lockfile';
import { writeFailure } from '../failure';
import { hasEnded } from '../processes';
import { hasCode, PRIVATE_FILE, unlessMissing } from './files';
import { removeIfPossible } from './leftovers';

/** Makes its holder the one process that works on something: a chat, a run, a document or a port. */
export interface ProcessLock {
  /** Aborts if another process has taken over, having found this one dead. */
  lost: AbortSignal;
  release(): Promise<void>;
}

// A holder touches its lock every second. Its process id only says how long to trust a lock that has gone quiet,
// since ids are used again, and mean nothing in another container.
const BEAT_MS = 1_000;
const STALE_MS = { living: 60_000, brief: 10_000, dead: 2_000 };
const RETRY = { times: 20, everyMs: 200 };

const pidFileOf = (file: string): string => `${file}.pid`;

async function isHolderDead(file: string): Promise<boolean> {
  const pid = Number(await unlessMissing(readFile(pidFileOf(file), 'utf8')));
  return pid > 0 && hasEnded(pid);
}

/** A failure is ignored, so that on a full disk a chat can still be opened, or deleted to make room. */
function writeOwnerId(file: string): void {
  try {
    writeFileSync(pidFileOf(file), String(process.pid), { mode: PRIVATE_FILE });
  } catch {
    removeIfPossible(pidFileOf(file));
  }
}

/** Makes this process the one that works on `file`, which need not exist. Undefined while another does. */
export async function takeLock(file: string, staleMs = STALE_MS.living): Promise<ProcessLock | undefined> {
  const lost = new AbortController();
  for (let tries = 0; tries < RETRY.times; tries++) {
    const isDead = await isHolderDead(file);
    const stale = isDead ? STALE_MS.dead : staleMs;
    try {
      const onCompromised = (error: Error): void => lost.abort(error);
      const unlock = await lock(file, { realpath: false, stale, update: BEAT_MS, onCompromised });
      writeOwnerId(file);
      const release = (): Promise<void> => rm(pidFileOf(file), { force: true }).then(() => unlock());
      return { lost: lost.signal, release: async () => (lost.signal.aborted ? undefined : release()) };
    } catch (error) {
      if (!hasCode(error, 'ELOCKED')) throw writeFailure(file, error);
      if (!isDead) break;
      await delay(RETRY.everyMs);
    }
  }
  return undefined;
}

/** Takes the lock from a living holder, and waits until that has had two beats in which to notice and stop writing. */
export async function seizeLock(file: string): Promise<ProcessLock | undefined> {
  const free = await takeLock(file);
  if (free) return free;
  await rm(`${file}.lock`, { force: true, recursive: true });
  const seized = await takeLock(file);
  await delay(2 * BEAT_MS);
  return seized;
}

/** For a lock that others wait for: it is taken over sooner once it has gone quiet. */
export const takeBriefLock = (file: string): Promise<ProcessLock | undefined> => takeLock(file, STALE_MS.brief);

export async function isLocked(file: string): Promise<boolean> {
  return check(file, { realpath: false, stale: (await isHolderDead(file)) ? STALE_MS.dead : STALE_MS.living });
}
