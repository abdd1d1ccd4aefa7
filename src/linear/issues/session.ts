import { isDeepStrictEqual } from 'node:util';
import { describeFailure, failedAs, type FailureInfo } from '../../base/failure';
import type { Store } from '../../base/storage/store';
import { createQueue } from '../../base/waiting';
import { type Issue, type IssueDetail, issueSchema, type State, type Viewer } from '../issue';
import type { Tracker } from '../tracker';
import { willBeResent, type Write } from '../writes';
import { openIssueCache } from './cache';
import type { Landed } from './deliver';
import { createDirectory, type Directory } from './directory';
import { createOutbox, type Outbox } from './outbox';
import { belongsOnList, nextSyncAt, syncList, withIssues } from './sync';

export interface SyncStatus {
  syncing: boolean;
  syncedAt?: number;
  failure?: FailureInfo;
  /** When the present wait for the rate limit ends. */
  waitingUntil?: number;
}

export type SessionEvent =
  { type: 'changed' } | { type: 'synced'; manual: boolean } | ({ type: 'sent'; write: Write } & Landed);

/** One signed-in user's assigned issues, synced and cached, and their outbox. */
export interface IssueSession {
  tracker: Tracker;
  outbox: Outbox;
  directory: Directory;
  viewer(): Promise<Viewer>;
  /** Undefined before the first sync. */
  knownViewer(): Viewer | undefined;
  /** My open issues, as they will be once my unsent changes have landed. Undefined before the first sync. */
  assigned(): Issue[] | undefined;
  /** One of them as Linear last had it. */
  listed(id: string): Issue | undefined;
  /** The last copy of an issue that is listed, or that this window has opened or written, by id or identifier. */
  known(reference: string): Issue | undefined;
  /** The name of a state that an unsent change is from or to. */
  stateName(id: string): string | undefined;
  withUnsentChanges<T extends Issue>(issue: T): T;
  status(): SyncStatus;
  unsent(): Write[];
  /** Sends what is waiting and syncs in full. A fault shows in the status. */
  refresh(): Promise<void>;
  /** Syncs if it is time to, and in the background only to send what is waiting. Call it as often as you like. */
  poll(options?: { inBackground: boolean }): Promise<void>;
  detail: Tracker['issueDetail'];
  cachedDetail(id: string): Promise<IssueDetail | undefined>;
}

interface SessionOptions {
  tracker: Tracker;
  store: Store;
  redact: (text: string) => Promise<string>;
  /** Identifies the API key without revealing it. */
  account: string;
  /** Ends the session. */
  signal: AbortSignal;
  onEvent: (event: SessionEvent) => void;
  now?: () => number;
}

/** Resolves as soon as the cache is read. Nothing is asked of Linear before the first `poll` or `refresh`. */
export async function openIssueSession(options: SessionOptions): Promise<IssueSession> {
  const { tracker, store, redact, account, signal, now = Date.now } = options;
  const cache = await openIssueCache(store, account, signal);
  const directory = createDirectory(tracker, cache, now);
  const inTurn = createQueue();
  const knownStates = new Map<string, State>();
  const seen = new Map<string, Issue>();
  let list = await cache.list.read();
  let status: SyncStatus = { syncing: false, syncedAt: list?.syncedAt };
  let unsent: Write[] = [];
  let attemptedAt = -Infinity;
  /** Copies that arrived during a sync, and so may be newer than what it returns. */
  let arrived: Issue[] = [];

  const emit = (event: SessionEvent): void => (signal.aborted ? undefined : options.onEvent(event));
  const viewer = async (): Promise<Viewer> => list?.viewer ?? tracker.viewer(signal);

  const listed = (id: string): Issue | undefined => list?.issues.find((issue) => issue.id === id);

  function setStatus(changed: Partial<SyncStatus>): void {
    status = { ...status, ...changed };
    emit({ type: 'changed' });
  }

  function remember(issue: Issue): void {
    const copy = issueSchema.parse(issue);
    seen.set(copy.id, copy);
    if (status.syncing) arrived.push(copy);
    // A new list would be sorted and compared for the panel, which is slow if it is long.
    if (!isDeepStrictEqual(copy, listed(copy.id))) list &&= withIssues(list, [copy]);
  }

  async function showUnsent(writes: Write[]): Promise<void> {
    for (const write of writes) {
      if (write.kind !== 'updateIssue' || !write.changes.stateId) continue;
      for (const state of (await cache.states(write.teamId).read()) ?? []) knownStates.set(state.id, state);
    }
    unsent = writes;
    emit({ type: 'changed' });
  }

  const outbox = createOutbox({
    tracker,
    store,
    userId: async () => (await viewer()).id,
    redact,
    onChange: showUnsent,
    async onSent(write, { issue, comment }) {
      if (issue) remember(issue);
      emit({ type: 'sent', write, issue, comment });
      if (issue && list) await cache.list.write(list);
    },
  });

  function withUnsentChanges<T extends Issue>(issue: T): T {
    return unsent.reduce((shown, write) => {
      if (write.kind !== 'updateIssue' || write.issue.id !== issue.id || !willBeResent(write.failure)) return shown;
      const { title = shown.title, priority = shown.priority, stateId = '', assigneeId } = write.changes;
      const assignee = list && assigneeId === list.viewer.id ? list.viewer : shown.assignee;
      return { ...shown, title, priority, assignee, state: knownStates.get(stateId) ?? shown.state };
    }, issue);
  }

  async function sync(full: boolean): Promise<void> {
    attemptedAt = now();
    arrived = [];
    setStatus({ syncing: true });
    try {
      const before = list?.issues ?? [];
      const synced = await syncList(tracker, list, { now: now(), full, signal });
      list = withIssues(synced, arrived);
      const staying = new Set(list.issues.map(({ id }) => id));
      const leaving = before.filter(({ id }) => !staying.has(id));
      for (const { id } of leaving) if (!arrived.some((it) => it.id === id)) seen.delete(id);
      if (status.failure) directory.forget();
      setStatus({ syncing: false, syncedAt: list.syncedAt, failure: undefined });
      await cache.list.write(list);
      for (const { id } of leaving) await cache.detail(id).remove();
      await outbox.flush();
      await showUnsent(await outbox.unsent());
      emit({ type: 'synced', manual: full });
      // With these at hand, the state button and Start work need no answer from Linear.
      await directory.cacheStates(list.issues.map(({ team }) => team.id));
    } catch (error) {
      setStatus({ syncing: false, failure: describeFailure(error) });
    }
  }

  tracker.onWait((waitingUntil) => setStatus({ waitingUntil }));
  if (list) await showUnsent(await outbox.unsent());

  return {
    tracker,
    outbox,
    directory,
    viewer,
    knownViewer: () => list?.viewer,
    withUnsentChanges,
    assigned() {
      const viewerId = list?.viewer.id ?? '';
      if (!unsent.length) return list?.issues;
      return list?.issues.map(withUnsentChanges).filter((issue) => belongsOnList(issue, viewerId));
    },
    listed,
    known: (reference) =>
      [...(list?.issues ?? []), ...seen.values()].find(({ id, identifier }) => [id, identifier].includes(reference)),
    stateName: (id) => knownStates.get(id)?.name,
    status: () => status,
    unsent: () => unsent,
    refresh() {
      directory.forget();
      return inTurn(() => sync(true));
    },
    poll: (options) =>
      inTurn(async () => {
        // A write that needs a new sign-in waits for the user, not for time to pass.
        const waiting = unsent.filter(({ failure }) => willBeResent(failure) && failure?.kind !== 'unauthorized');
        if (options?.inBackground && waiting.length === 0) return;
        const held = waiting.find(({ failure }) => failure);
        if (now() >= nextSyncAt(attemptedAt, status.failure ?? held?.failure)) await sync(false);
      }),
    async detail(reference, detailSignal, onStart) {
      const issue = await tracker.issueDetail(reference, detailSignal, onStart).catch((error: unknown) => {
        // The cached copy is shown instead, and the status has to say why.
        if (failedAs(error, 'offline', 'rate_limited')) setStatus({ failure: error.info });
        throw error;
      });
      remember(issue);
      emit({ type: 'changed' });
      if (listed(issue.id)) await cache.detail(issue.id).write(issue);
      return issue;
    },
    cachedDetail: (id) => cache.detail(id).read(),
  };
}
