import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { untilAborted } from '../../base/waiting';
import type { Match, Search, Searched, SearchResult, Skipped } from '../workspace';

const TIMEOUT_MS = 20_000;
const MAX_WORKERS = 4;
// Fewer than these are searched in the time that another worker takes to start.
const FILES_PER_WORKER = 2_000;
// A listing that takes longer is of many files.
const SHORT_LISTING_MS = 40;

export type SearchJob = Omit<Search, 'withholds'>;

export interface Stretch extends Searched {
  /** The name of each file, for the glob. */
  names: string[];
}

/** What a worker says of a file as soon as it is searched, so that a search that times out still has a result. */
export type Finding = Match[] | Skipped;

interface Searcher extends Pick<SearchResult, 'matches' | 'skipped'> {
  worker: Worker;
  finished: Promise<true>;
}

/** Each worker takes one stretch of the files. Their matches are taken in order, as if one had found them all. */
export async function searchInWorkers(
  workerFile: string,
  listing: Promise<Stretch>,
  search: Search,
  signal: AbortSignal,
): Promise<SearchResult> {
  const most = Math.min(availableParallelism(), MAX_WORKERS);
  const searchers: Searcher[] = [];
  function start(count: number): void {
    while (searchers.length < count) searchers.push(startSearcher(workerFile, search));
  }
  let timer = setTimeout(start, SHORT_LISTING_MS, most);
  try {
    start(1);
    const { files, names, texts } = await listing;
    clearTimeout(timer);
    start(Math.min(Math.ceil(files.length / FILES_PER_WORKER), most));
    const size = Math.ceil(files.length / searchers.length);
    for (const [index, { worker }] of searchers.entries()) {
      const part = [index * size, (index + 1) * size] as const;
      worker.postMessage({ files: files.slice(...part), names: names.slice(...part), texts } satisfies Stretch);
    }

    const timeout = new Promise<false>((resolve) => (timer = setTimeout(resolve, TIMEOUT_MS, false)));
    let [matches, skipped]: [Match[], Skipped[]] = [[], []];
    for (const searcher of searchers) {
      const inTime = await untilAborted(Promise.race([searcher.finished, timeout]), signal);
      [matches, skipped] = [matches.concat(searcher.matches), skipped.concat(searcher.skipped)];
      if (matches.length > search.limit) return { matches: matches.slice(0, search.limit), skipped, outcome: 'limit' };
      if (!inTime) return { matches, skipped, outcome: 'timeout' };
    }
    return { matches, skipped, outcome: 'complete' };
  } finally {
    clearTimeout(timer);
    for (const { worker } of searchers) void worker.terminate();
  }
}

function startSearcher(workerFile: string, { withholds, ...job }: Search): Searcher {
  const worker = new Worker(workerFile, { workerData: job satisfies SearchJob, execArgv: [] });
  const [matches, skipped]: [Match[], Skipped[]] = [[], []];
  const finished = new Promise<true>((resolve, reject) => {
    worker.on('error', reject);
    worker.on('exit', () => resolve(true));
    worker.on('message', (finding: Finding | null) => {
      if (finding === null) return resolve(true);
      if (matches.length > job.limit) return;
      // Asking this of every file first would take a fifth of the search.
      const isShown = ({ file }: Match | Skipped): boolean => !withholds?.(file);
      if (Array.isArray(finding)) for (const match of finding.filter(isShown)) matches.push(match);
      else if (isShown(finding)) skipped.push(finding);
      // One match past the limit tells the caller that there are more.
      if (matches.length > job.limit) void worker.terminate();
    });
  });
  // A fault counts only once this worker's turn comes.
  finished.catch(() => undefined);
  return { worker, matches, skipped, finished };
}
