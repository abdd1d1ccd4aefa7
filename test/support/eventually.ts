import { setTimeout as delay } from 'node:timers/promises';

/** Repeats `check` until it neither throws nor returns false, and gives its result. Fails with the last error. */
export async function eventually<T>(check: () => T | Promise<T>, timeout = 25_000): Promise<Exclude<T, false>> {
  const deadline = Date.now() + timeout;
  for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
    try {
      const result = await check();
      if (result === false) throw new Error(`This never became true: ${check}`);
      return result as Exclude<T, false>;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await delay(pause);
  }
}
