import type { ActiveRun, RunListener } from '../../runs/host';
import type { Run } from '../../runs/records';
import type { Host } from '../host';

/** Starts a run, and waits for its end. Ctrl+C stops it. */
export async function untilEnded(
  { signal }: Host,
  listener: RunListener,
  start: (listener: RunListener) => ActiveRun,
): Promise<Run> {
  const stop = (): void => void active.stop();
  const active = start({
    ...listener,
    onRun(latest) {
      listener.onRun?.(latest);
      // A new key cannot reach this process, so here a pause that waits for the user is a stop.
      if (latest.pause && latest.pause.until === undefined) queueMicrotask(stop);
    },
  });
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  return active.ended.finally(() => signal.removeEventListener('abort', stop));
}
