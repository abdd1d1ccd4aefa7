/** Settles as the promise does, or rejects as soon as the signal aborts. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const elapsed = new Promise((resolve) => (timer = setTimeout(resolve, ms)));
  await untilAborted(elapsed, signal).finally(() => clearTimeout(timer));
}

/** Aborts after `ms`, also as a part of `AbortSignal.any`. */
export function timeLimit(ms: number): AbortSignal {
  // eslint-disable-next-line no-restricted-properties -- This is its one use.
  const signal = AbortSignal.timeout(ms);
  // Node 20 collects a timeout signal that has no listener of its own, and the time then never runs out.
  signal.addEventListener('abort', () => undefined, { once: true });
  return signal;
}

/** Runs the tasks that it is given one at a time, in order. */
export function createQueue(): <T>(task: () => Promise<T>) => Promise<T> {
  let tail: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = tail.then(task);
    tail = result.catch(() => undefined);
    return result;
  };
}

/** Runs the task now, and again `everyMs` after each time, until the signal aborts. */
export async function repeat(task: () => Promise<void>, everyMs: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await task();
    await sleep(everyMs, signal).catch(() => undefined);
  }
}

/** As `createQueue`, with a queue for each key. */
export function createQueues(): <T>(key: string, task: () => Promise<T>) => Promise<T> {
  const queues = new Map<string, ReturnType<typeof createQueue>>();
  return (key, task) => {
    const queue = queues.get(key) ?? createQueue();
    queues.set(key, queue);
    return queue(task);
  };
}
