import { describeFailure, type FailureInfo } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import type { PullRequests } from '../pull-requests';
import { needsWatching, type PullRequest } from '../records';

const MINUTE = 60_000;
const PACE = { justChanged: 5_000, eager: 10_000, checksRunning: 20_000, idle: 2 * MINUTE, backgroundFactor: 5 };
const EAGER_FOR = { justChanged: MINUTE, checksRunning: 60 * MINUTE };

/** `eager`: the user has just come to look. */
type Attention = 'eager' | 'usual' | 'background';

export interface Watched {
  pull: PullRequest;
  /** Why the last look at GitHub, or the last word to Linear, failed. */
  failure?: FailureInfo;
}

/** Keeps one repository's pull requests up to date. It has no timer of its own, and never throws for GitHub's sake. */
export interface Watcher {
  /** Newest first. */
  all(): Watched[];
  /** Call it as often as you like: it asks only about those that are due. */
  poll(attention?: Attention): Promise<void>;
  /** Asks now about all that are open. */
  refresh(options?: { fresh: boolean }): Promise<void>;
  /** Reads the records again, after a change that was made here. */
  reload(): Promise<void>;
}

export function createWatcher(pulls: PullRequests, onChange: () => void): Watcher {
  const inTurn = createQueue();
  const looks = new Map<number, { at: number; changedAt: number; failure?: FailureInfo }>();
  let known: PullRequest[] = [];
  let listedAt = -Infinity;
  let polling: Promise<void> | undefined;

  async function reload(): Promise<void> {
    listedAt = Date.now();
    known = await pulls.list();
    onChange();
  }

  function paceOf({ number, status }: PullRequest): number {
    const { changedAt = 0, failure } = looks.get(number) ?? {};
    const quietFor = Date.now() - changedAt;
    if (failure) return PACE.idle;
    if (!status || quietFor < EAGER_FOR.justChanged) return PACE.justChanged;
    const isMoving = status.ci === 'pending' || ['unknown', 'queued'].includes(status.mergeability);
    return isMoving && quietFor < EAGER_FOR.checksRunning ? PACE.checksRunning : PACE.idle;
  }

  async function look({ number, status }: PullRequest, fresh: boolean): Promise<void> {
    let { changedAt = 0 } = looks.get(number) ?? {};
    let failure: FailureInfo | undefined;
    try {
      const { pullRequest, linearFailure } = await pulls.refresh(number, { fresh });
      if (pullRequest.status?.revision !== status?.revision) changedAt = Date.now();
      known = known.map((it) => (it.number === number ? pullRequest : it));
      failure = linearFailure;
    } catch (error) {
      failure = describeFailure(error);
    }
    looks.set(number, { at: Date.now(), changedAt, failure });
    onChange();
  }

  async function poll(attention: Attention): Promise<void> {
    const paced = (ms: number): number =>
      ({ eager: Math.min(ms, PACE.eager), usual: ms, background: ms * PACE.backgroundFactor })[attention];
    // Another window or the command line may have opened one.
    if (Date.now() - listedAt >= paced(PACE.idle)) await reload();
    for (const pull of known.filter(needsWatching)) {
      const { at = -Infinity, failure } = looks.get(pull.number) ?? {};
      if (Date.now() >= (failure?.retryAt ?? at + paced(paceOf(pull)))) await look(pull, false);
    }
  }

  return {
    all: () =>
      known.map((pull) => ({ pull, failure: needsWatching(pull) ? looks.get(pull.number)?.failure : undefined })),
    poll: (attention = 'usual') => (polling ??= inTurn(() => poll(attention)).finally(() => (polling = undefined))),
    refresh: ({ fresh } = { fresh: false }) =>
      inTurn(async () => {
        await reload();
        for (const pull of known.filter(needsWatching)) await look(pull, fresh);
      }),
    reload: () => inTurn(reload),
  };
}
