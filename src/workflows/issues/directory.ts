import type { State } from '../../core/issue';
import { failedAs, type Tracker } from '../../core/tracker';
import type { IssueCache, Slot } from './cache';

const FRESH_MS = 60 * 60_000;
// Links in code ask for the teams at every edit, which must not become a request each while Linear is failing.
const FAILED_MS = 15_000;

/** Teams and their states, which seldom change: read once an hour, and from the cache when Linear is out of reach. */
export interface Directory {
  teams: Tracker['teams'];
  states(teamId: string): Promise<State[]>;
  /** Makes the next use read again. */
  forget(): void;
}

export function createDirectory(tracker: Tracker, cache: IssueCache, now: () => number): Directory {
  const recent = new Map<string, { value: Promise<unknown>; until: number }>();

  function recall<T>(key: string, slot: Slot<T>, fetch: () => Promise<T>): Promise<T> {
    const known = recent.get(key);
    if (known && now() < known.until) return known.value as Promise<T>;
    const value: Promise<T> = fetch().then(
      async (fetched) => {
        await slot.write(fetched);
        return fetched;
      },
      async (error: unknown) => {
        recent.set(key, { value, until: now() + FAILED_MS });
        const cached = isOutOfReach(error) ? await slot.read() : undefined;
        if (cached === undefined) throw error;
        return cached;
      },
    );
    recent.set(key, { value, until: now() + FRESH_MS });
    return value;
  }

  return {
    teams: () => recall('teams', cache.teams, () => tracker.teams()),
    states: (teamId) => recall(teamId, cache.states(teamId), () => tracker.states(teamId)),
    forget: () => recent.clear(),
  };
}

export function isOutOfReach(error: unknown): boolean {
  return failedAs(error, 'offline', 'unavailable', 'rate_limited');
}
