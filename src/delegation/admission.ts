import pLimit from 'p-limit';
import { type DailyCap, reserveToday } from '../base/daily-cap';
import { dollars } from '../base/text';
import { sleep, untilAborted } from '../base/waiting';

/** What a task may spend, and where it keeps count of what it has. Null stands for a cost that is not known. */
export interface Budget {
  usd: number;
  spent: number | null;
}

/** Runs a task once there is a free place, and room under today's cap for the `usd` that it may cost. */
export type Admit = <T>(
  request: { usd: number; signal: AbortSignal; onWait: (reason: string) => void },
  task: (budget: Budget) => Promise<T>,
) => Promise<T>;

export function createAdmission(places: number, cap: DailyCap, retryMs: number): Admit {
  const inPlace = pLimit(places);

  return ({ usd, signal, onWait }, task) => {
    const wanted = Math.min(usd, cap.dailyUsd);
    let started: ReturnType<typeof task> | undefined;
    async function run(): ReturnType<typeof task> {
      for (;;) {
        const reservation = await reserveToday(cap, { least: wanted, most: wanted });
        if (reservation) {
          const budget: Budget = { usd: reservation.usd, spent: 0 };
          return task(budget).finally(() => reservation.settle(budget.spent ?? budget.usd));
        }
        onWait(`Today’s cap of ${dollars(cap.dailyUsd)} has no room for this. It starts once there is, or tomorrow.`);
        await sleep(retryMs, signal);
      }
    }
    if (inPlace.activeCount + inPlace.pendingCount >= places) onWait('Waiting for other work to finish first.');
    const queued = inPlace(() => {
      signal.throwIfAborted();
      return (started = run());
    });
    // A task that has started is waited for even after an abort, since it is still saving its work.
    return untilAborted(queued, signal).catch((error: unknown) => started ?? Promise.reject(error as Error));
  };
}
