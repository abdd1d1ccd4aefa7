import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { untilAborted } from '../../base/waiting';
import type { Match, Search, SearchResult } from '../workspace';

const TIMEOUT_MS = 20_000;
const MAX_WORKERS = 4;
// Fewer than these are searched in the time that another worker takes to start.
const FILES_PER_WORKER = 2_000;

export interface SearchJob extends Search {
  /** The name of each file, for the glob. */
  names: string[];
}

interface Searcher {
  worker: Worker;
  /** Each file's matches, sent as they are found, so that a search that times out still has a result. */
  batches: Match[][];
  finished: Promise<true>;
}

/** Each worker takes one stretch of the files. Their matches are taken in order, as if one had found them all. */
export async function searchInWorkers(workerFile: string, job: SearchJob, signal: AbortSignal): Promise<SearchResult> {
  const searchers = split(job).map((part) => startSearcher(workerFile, part));
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<false>((resolve) => (timer = setTimeout(resolve, TIMEOUT_MS, false)));
  try {
    let matches: Match[] = [];
    for (const { batches, finished } of searchers) {
      const inTime = await untilAborted(Promise.race([finished, timeout]), signal);
      matches = matches.concat(batches.flat());
      if (matches.length > job.limit) return { matches: matches.slice(0, job.limit), outcome: 'limit' };
      if (!inTime) return { matches, outcome: 'timeout' };
    }
    return { matches, outcome: 'complete' };
  } finally {
    clearTimeout(timer);
    for (const { worker } of searchers) void worker.terminate();
  }
}

function split(job: SearchJob): SearchJob[] {
  const { files, names } = job;
  const count = Math.min(Math.ceil(files.length / FILES_PER_WORKER), availableParallelism(), MAX_WORKERS) || 1;
  const size = Math.ceil(files.length / count);
  return Array.from({ length: count }, (_, index) => {
    const stretch = [index * size, (index + 1) * size] as const;
    return { ...job, files: files.slice(...stretch), names: names.slice(...stretch) };
  });
}

function startSearcher(workerFile: string, job: SearchJob): Searcher {
  const worker = new Worker(workerFile, { workerData: job, execArgv: [] });
  const batches: Match[][] = [];
  const finished = new Promise<true>((resolve, reject) => {
    worker.on('message', (batch: Match[]) => batches.push(batch));
    worker.on('error', reject);
    worker.on('exit', () => resolve(true));
  });
  // A fault counts only once this worker's turn comes.
  finished.catch(() => undefined);
  return { worker, batches, finished };
}
