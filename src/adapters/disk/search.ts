import { Worker } from 'node:worker_threads';
import type { Match, Search, SearchResult } from '../../core/workspace';
import { untilAborted } from '../../core/waiting';

const TIMEOUT_MS = 20_000;

export interface SearchJob extends Search {
  /** The name of each file, for the glob. */
  names: string[];
}

/** The worker sends each file's matches as it finds them, so that a search that times out still has a result. */
export async function searchInWorker(workerFile: string, job: SearchJob, signal: AbortSignal): Promise<SearchResult> {
  const worker = new Worker(workerFile, { workerData: job, execArgv: [] });
  const batches: Match[][] = [];
  let timer: NodeJS.Timeout | undefined;
  const finished = new Promise<boolean>((resolve, reject) => {
    worker.on('message', (batch: Match[]) => batches.push(batch));
    worker.on('error', reject);
    worker.on('exit', () => resolve(true));
    timer = setTimeout(resolve, TIMEOUT_MS, false);
  });
  try {
    const inTime = await untilAborted(finished, signal);
    const matches = batches.flat();
    const outcome = matches.length > job.limit ? 'limit' : inTime ? 'complete' : 'timeout';
    return { matches: matches.slice(0, job.limit), outcome };
  } finally {
    clearTimeout(timer);
    void worker.terminate();
  }
}
