import { untilAborted } from '../base/waiting';

const TIME_LIMIT_MS = 4000;

interface Evaluation {
  /** What the code wrote to the console, also when it failed. */
  output: string;
  /** The last value, or the error. */
  result: string;
  failed: boolean;
}

/** Runs JavaScript that can reach nothing: no files, no network, no process, no earlier run. */
export type Interpreter = (code: string, signal: AbortSignal) => Promise<Evaluation>;

/** Console lines leave the worker as they are written, so that they outlive code that has to be stopped. */
export type WorkerMessage = string | { started: true } | Omit<Evaluation, 'output'>;

/** `workerFile` is the built interpreter-worker.js. Each run has a thread of its own, which can always be ended. */
export function createInterpreter(workerFile: string, limitMs = TIME_LIMIT_MS): Interpreter {
  return async (code, signal) => {
    const { Worker } = await import('node:worker_threads');
    const worker = new Worker(workerFile, { workerData: code, execArgv: [], env: {} });
    const lines: string[] = [];
    let timer: NodeJS.Timeout | undefined;
    const finished = new Promise<Omit<Evaluation, 'output'>>((resolve, reject) => {
      const result = `Stopped after ${limitMs / 1000} s. Look for an endless loop, or do less work.`;
      worker.on('message', (message: WorkerMessage) => {
        if (typeof message === 'string') lines.push(message);
        // On a busy machine the engine can be slow to start, which is no fault of the code's.
        else if ('started' in message) timer = setTimeout(resolve, limitMs, { result, failed: true });
        else resolve(message);
      });
      worker.on('error', reject);
    });
    try {
      return { ...(await untilAborted(finished, signal)), output: lines.join('\n') };
    } finally {
      clearTimeout(timer);
      void worker.terminate();
    }
  };
}
