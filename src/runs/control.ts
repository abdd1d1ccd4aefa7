import { describeFailure, Failure, type FailureInfo, isTransient } from '../base/failure';
import { untilAborted } from '../base/waiting';
import type { Run, RunEnding } from './records';

const WAITS_MS = [5_000, 15_000, 30_000, 60_000, 120_000];
const NEEDS_THE_USER: FailureInfo['kind'][] = ['unauthorized', 'not_connected', 'spend_limit'];

/** Thrown to end the whole run, from wherever it turns out that it must. */
export class Halt extends Error {
  constructor(
    readonly reason: RunEnding['reason'],
    message: string,
  ) {
    super(message);
  }
}

export interface Control {
  /** Aborts with whatever ended the run. */
  signal: AbortSignal;
  halt(cause: unknown): void;
  pause(): void;
  resume(): void;
  /** Resolves once the run is not paused. */
  proceed(signal: AbortSignal): Promise<void>;
  /** Pauses the run on a fault of a service or of the machine that time or the user can mend, and then tries again. */
  retryAfterPause<T>(request: () => Promise<T>, signal: AbortSignal): Promise<T>;
}

export function pausesRun({ kind, service, code }: FailureInfo): boolean {
  return code === 'machine' || NEEDS_THE_USER.includes(kind) || (service !== undefined && isTransient({ kind }));
}

export function createControl(onPause: (pause: Run['pause']) => void): Control {
  const halting = new AbortController();
  let paused: { until: number | undefined; over: Promise<void> } | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let release = (): void => undefined;

  function pause(cause: NonNullable<Run['pause']>): void {
    const { until } = cause;
    // A pause that waits for the user is not cut short by one that ends by itself.
    if (halting.signal.aborted || (paused && (paused.until ?? Infinity) >= (until ?? Infinity))) return;
    clearTimeout(timer);
    if (until !== undefined) timer = setTimeout(resume, until - Date.now());
    paused = { until, over: paused?.over ?? new Promise((resolve) => (release = resolve)) };
    onPause(cause);
  }

  function resume(): void {
    if (!paused) return;
    clearTimeout(timer);
    paused = undefined;
    release();
    onPause(undefined);
  }

  async function proceed(signal: AbortSignal): Promise<void> {
    while (paused) await untilAborted(paused.over, signal);
    signal.throwIfAborted();
  }

  return {
    signal: halting.signal,
    halt(cause) {
      halting.abort(cause);
      resume();
    },
    pause: () => pause({}),
    resume,
    proceed,
    async retryAfterPause(request, signal) {
      for (let faults = 0; ; faults++) {
        try {
          return await request();
        } catch (error) {
          const failure = describeFailure(error);
          if (signal.aborted || halting.signal.aborted || !(error instanceof Failure) || !pausesRun(failure))
            throw error;
          pause({ failure, until: retryTime(failure, faults) });
          await proceed(signal);
        }
      }
    },
  };
}

/** A service that stays away is left to the user in the end. One that names a time is taken at its word. */
function retryTime({ kind, retryAt }: FailureInfo, faults: number): number | undefined {
  if (!isTransient({ kind })) return undefined;
  const wait = WAITS_MS[faults];
  if (retryAt !== undefined && retryAt > Date.now()) return retryAt;
  return wait && Date.now() + wait;
}
