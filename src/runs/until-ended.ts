import type { ActiveRun, RunListener } from './host';
import type { Run } from './records';

/** Starts a run that nobody can resume, and waits for its end. The signal stops it. */
export async function untilEnded(
  signal: AbortSignal,
  listener: RunListener,
  start: (listener: RunListener) => ActiveRun | Promise<ActiveRun>,
): Promise<Run> {
  const stuck = new AbortController();
  const stopping = AbortSignal.any([signal, stuck.signal]);
  const active = await start({
    ...listener,
    onRun(latest) {
      listener.onRun?.(latest);
      // A new key cannot reach this process, so here a pause that waits for the user is a stop.
      if (latest.pause && latest.pause.until === undefined) queueMicrotask(() => stuck.abort());
    },
  });
  const stop = (): void => void active.stop();
  if (stopping.aborted) stop();
  stopping.addEventListener('abort', stop);
  return active.ended.finally(() => stopping.removeEventListener('abort', stop));
}
