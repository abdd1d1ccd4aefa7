import { Failure, isTransient } from '../../base/failure';
import { timeLimit, untilAborted } from '../../base/waiting';
import type { State, Team } from '../issue';
import type { Tracker } from '../tracker';
import type { IssueCache, Slot } from './cache';

const FRESH_MS = 60 * 60_000;
// Links in code ask for the teams at every edit, which must not become a request each while Linear is failing.
const FAILED_MS = 15_000;
const SLOW_MS = 800;

/** Teams and their states, which seldom change: read once an hour, and from the cache when Linear is slow or out of reach. */
export interface Directory {
  teams: Tracker['teams'];
  states(teamId: string): Promise<State[]>;
  /** What the cache has, with nothing asked of Linear. */
  cached: { teams(): Promise<Team[] | undefined>; states(teamId: string): Promise<State[] | undefined> };
  /** Reads the states of those teams that have none in the cache. It never fails. */
  cacheStates(teamIds: string[]): Promise<void>;
  /** Makes the next use read again. */
  forget(): void;
}

export function createDirectory(tracker: Tracker, cache: IssueCache, now: () => number): Directory {
  const recent = new Map<string, { value: Promise<unknown>; until: number }>();
  const cachedTeams = new Set<string>();

  function cachedRead<T>(key: string, slot: Slot<T>, fetch: () => Promise<T>): Promise<T> {
    const known = recent.get(key);
    if (known && now() < known.until) return known.value as Promise<T>;
    const fresh = fetch().then(async (fetched) => {
      await slot.write(fetched);
      return fetched;
    });
    const entry = { value: slot.read().then((cached) => orCached(fresh, cached)), until: now() + FRESH_MS };
    fresh.then(
      () => (entry.value = fresh),
      () => (entry.until = now() + FAILED_MS),
    );
    recent.set(key, entry);
    return entry.value;
  }

  const states = (teamId: string): Promise<State[]> =>
    cachedRead(teamId, cache.states(teamId), () => tracker.states(teamId));

  return {
    teams: () => cachedRead('teams', cache.teams, () => tracker.teams()),
    states,
    cached: { teams: () => cache.teams.read(), states: (teamId) => cache.states(teamId).read() },
    async cacheStates(teamIds) {
      const missing = [...new Set(teamIds)].filter((id) => !cachedTeams.has(id));
      await Promise.allSettled(
        missing.map(async (id) => {
          if (!(await cache.states(id).read())) await states(id);
          cachedTeams.add(id);
        }),
      );
    },
    forget: () => recent.clear(),
  };
}

/** Linear's answer, or the cached copy, if there is one, when Linear is slow or out of reach. */
export async function orCached<T>(answer: Promise<T>, cached: T | undefined): Promise<T> {
  if (cached === undefined) return answer;
  return failIfSlow(answer).catch((error: unknown) => {
    if (isOutOfReach(error)) return cached;
    throw error;
  });
}

/** Fails as `unavailable` unless Linear answers within `SLOW_MS`, for a user who is waiting after a click. */
export async function failIfSlow<T>(answer: Promise<T>): Promise<T> {
  const limit = timeLimit(SLOW_MS);
  return untilAborted(answer, limit).catch((error: unknown) => {
    throw error === limit.reason
      ? new Failure('unavailable', 'Linear is slow to answer.', { service: 'linear' })
      : error;
  });
}

/** Whether Linear cannot be asked now, because of a transient fault or of a proxy or certificate on the way. */
export function isOutOfReach(error: unknown): error is Failure {
  return (
    error instanceof Failure && (isTransient(error.info) || (error.info.kind === 'unauthorized' && !!error.info.fix))
  );
}
