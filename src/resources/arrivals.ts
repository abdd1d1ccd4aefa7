import * as z from 'zod';
import type { Store } from '../base/storage/store';
import type { Tracker } from '../linear/tracker';

const FOLDER = 'automatic-resources/arrivals';
const MINUTE = 60_000;
const CLAIM_MS = 15 * MINUTE;
const MAX_ATTEMPTS = 3;
// After a longer absence or wait than this, an issue is no longer new and gets no automatic research.
const FRESH_MS = 7 * 24 * 60 * MINUTE;
// Linear's clock may differ from ours, so each query for created issues overlaps the last.
const OVERLAP_MS = 60 * MINUTE;

const arrivalsSchema = z.object({
  version: z.literal(1),
  /** When Linear was last asked for the issues that the user created. */
  lookedAt: z.number(),
  /** The user's issues at the start, and every issue that has arrived since. */
  known: z.array(z.string()),
  waiting: z.array(z.object({ id: z.string(), since: z.number(), attempts: z.number(), claimedUntil: z.number() })),
});
type State = z.infer<typeof arrivalsSchema>;
type Waiting = State['waiting'][number];

// A state so old that the next `notice` starts afresh.
const FORGOTTEN: State = { version: 1, lookedAt: 0, known: [], waiting: [] };

/** The issues that are new to one user, in a queue that all of their windows share. */
export interface Arrivals {
  /**
   * Queues the `assigned` issues that are new, and those that the user created if Linear was not asked within
   * `maxAgeMs`. The first call only learns what the backlog is.
   */
  notice(assigned: string[], maxAgeMs: number): Promise<void>;
  /** The next issue, which no other window gets until the claim runs out. That is also when a failed one is retried. */
  claim(): Promise<string | undefined>;
  /** Hands back an issue that was not attempted. */
  release(id: string): Promise<void>;
  finish(id: string): Promise<void>;
}

export function createArrivals(store: Store, tracker: Tracker, userId: string, now: () => Date): Arrivals {
  const name = `${FOLDER}/${userId}`;
  const isFresh = (state: State | undefined): state is State => !!state && +now() - state.lookedAt < FRESH_MS;
  const createdSince = async (time: number): Promise<string[]> =>
    (await tracker.createdIssues(new Date(time - OVERLAP_MS).toISOString(), 'byMe')).map(({ id }) => id);

  async function change(edit: (state: State) => Partial<State>): Promise<void> {
    await store.update(name, arrivalsSchema, (state = FORGOTTEN) => ({ ...state, ...edit(state) }));
  }
  const amend = (state: State, id: string, edit: (entry: Waiting) => Waiting): Partial<State> => ({
    waiting: state.waiting.map((entry) => (entry.id === id ? edit(entry) : entry)),
  });

  /**
   * Notes the issues that exist now as not new. It asks Linear, since a cached list may be incomplete, and includes
   * closed and archived issues, so that a reopened one does not look new.
   */
  async function learnBacklog(): Promise<void> {
    const lookedAt = +now();
    const everAssigned = await tracker.changedIssues(new Date(0).toISOString(), []);
    const known = [...everAssigned.map(({ id }) => id), ...(await createdSince(lookedAt))];
    await change((state) => (isFresh(state) ? {} : { lookedAt, known, waiting: [] }));
  }

  return {
    async notice(assigned, maxAgeMs) {
      const before = await store.read(name, arrivalsSchema);
      if (!isFresh(before)) return learnBacklog();
      const time = +now();
      const isDue = time - before.lookedAt >= maxAgeMs;
      const seen = new Set([...assigned, ...(isDue ? await createdSince(before.lookedAt) : [])]);
      await change((state) => {
        if (!isFresh(state)) return {};
        const known = new Set(state.known);
        const arrived = [...seen].filter((id) => !known.has(id));
        const waiting = [...state.waiting, ...arrived.map((id) => ({ id, since: time, attempts: 0, claimedUntil: 0 }))];
        return {
          lookedAt: isDue ? time : state.lookedAt,
          known: [...state.known, ...arrived],
          waiting: waiting.filter(({ since }) => time - since < FRESH_MS),
        };
      });
    },
    async claim() {
      const time = +now();
      let id: string | undefined;
      await change((state) => {
        id = state.waiting.find(({ attempts, claimedUntil }) => attempts < MAX_ATTEMPTS && claimedUntil <= time)?.id;
        const claimedUntil = time + CLAIM_MS;
        return id ? amend(state, id, (entry) => ({ ...entry, attempts: entry.attempts + 1, claimedUntil })) : {};
      });
      return id;
    },
    release: (id) =>
      change((state) => amend(state, id, (entry) => ({ ...entry, attempts: entry.attempts - 1, claimedUntil: 0 }))),
    finish: (id) => change(({ waiting }) => ({ waiting: waiting.filter((entry) => entry.id !== id) })),
  };
}

/** Makes everything that exists at the next notice count as backlog. */
export function forgetArrivals(store: Store): Promise<void> {
  return store.remove(FOLDER);
}
