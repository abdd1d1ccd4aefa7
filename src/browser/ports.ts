import { once } from 'node:events';
import { join } from 'node:path';
import { Failure } from '../base/failure';
import { freePort, isListening } from '../base/ports';
import { makeFolder, PRIVATE_FOLDER } from '../base/storage/files';
import { takeBriefLock } from '../base/storage/process-lock';
import { sleep, timeLimit } from '../base/waiting';
import type { ClaimPort } from './checks/check';

const TURN_POLL_MS = 200;
const ANSWER_TIMEOUT_MS = 30_000;

/** An HTTP answer, since a port that is passed through to a sandbox takes connections before the app does. */
async function answers(port: number, signal: AbortSignal): Promise<boolean> {
  const { get } = await import('node:http');
  const either = AbortSignal.any([signal, timeLimit(ANSWER_TIMEOUT_MS)]);
  const request = get({ host: 'localhost', port, agent: false, signal: either }).on('error', () => undefined);
  return once(request, 'response')
    .then(
      () => true,
      () => false,
    )
    .finally(() => request.destroy());
}

/**
 * A replay that reached another replay's server would judge the wrong code. So each holds a lock on its port, in a
 * folder that all of the user's windows and processes share, and replays that need the same port take turns.
 */
export function portsLockedIn(folder: string): ClaimPort {
  return async (fixed, signal) => {
    makeFolder(folder, PRIVATE_FOLDER);
    for (let isFirst = true; ; isFirst = false) {
      if (!isFirst) await sleep(TURN_POLL_MS, signal);
      const port = fixed ?? (await freePort());
      const lock = await takeBriefLock(join(folder, String(port)));
      if (!lock) continue;
      const release = (): Promise<void> => lock.release().catch(() => undefined);
      if (!(await isListening(port))) {
        return { port, release, answers: (waiting) => answers(port, waiting) };
      }
      await release();
      if (fixed !== undefined)
        throw new Failure('conflict', `Port ${fixed} is in use. Stop the server on it, then replay.`);
    }
  };
}
