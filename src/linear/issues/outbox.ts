import { v4 as randomId } from 'uuid';
import * as z from 'zod';
import { describeFailure, type FailureInfo } from '../../base/failure';
import type { Store } from '../../base/storage/store';
import { createQueue } from '../../base/waiting';
import {
  type Comment,
  type DescribedIssue,
  type Issue,
  type IssueChanges,
  type IssueName,
  issueNameOf,
  type NewIssue,
} from '../issue';
import { valuesOf, withTextsRedacted } from '../issue';
import type { Delivery, Tracker } from '../tracker';
import { willBeResent, type Write, type WriteOf, writeSchema } from '../writes';
import { deliverTopicComment, deliverUpdate, type Landed, redeliver, type TopicComment } from './deliver';
import { latestOnly } from './superseding';

const outboxSchema = z.object({ version: z.literal(1), writes: z.array(writeSchema) });

type Seen = Issue & { description?: string };
type TopicOptions = Pick<WriteOf<'topicComment'>, 'subscribe' | 'earlier'>;
type UpdateOptions = Pick<WriteOf<'updateIssue'>, 'restore'>;

/**
 * The one way to write to Linear. A write is on disk before it is sent and stays there until it has landed, so it lands
 * exactly once across retries, lost replies and restarts. If Linear refuses it the method throws, and any text in it
 * is kept for the user to retry or discard.
 */
export interface Outbox {
  /** The same text again, while the first is unsent, is that same comment. */
  comment(issue: IssueName, body: string): Promise<Delivery<Comment>>;
  /** The issue's one comment about a topic, however many windows or teammates post it. */
  topicComment(
    issue: IssueName,
    topic: string,
    body: string,
    replace: boolean,
    options?: TopicOptions,
  ): Promise<Delivery<TopicComment>>;
  createIssue(fields: NewIssue, id?: string): Promise<Delivery<DescribedIssue>>;
  /** `issue` is what the user saw. A change that had to wait never overwrites a newer one. */
  updateIssue(issue: Seen, changes: IssueChanges, options?: UpdateOptions): Promise<Delivery<DescribedIssue>>;
  /** Resolves once the change is saved. It is sent in the background, and never overwrites a newer one. */
  queueUpdate(issue: Seen, changes: IssueChanges, options?: UpdateOptions): Promise<void>;
  /** Oldest first. */
  unsent(): Promise<Write[]>;
  /** Sends what is waiting, from this process or an earlier one. */
  flush(): Promise<void>;
  /** Sends one write again, even if Linear refused it or someone has changed the issue since. */
  retry(id: string): Promise<void>;
  discard(id: string): Promise<void>;
}

interface OutboxOptions {
  tracker: Tracker;
  store: Store;
  /** The viewer's id. Writes belong to the user, so they outlast a key and are never sent as someone else. */
  userId: () => Promise<string>;
  /** Applied before a write is saved: the window that sends it may be on another folder, with other secrets. */
  redact: (text: string) => Promise<string>;
  onChange?: (unsent: Write[]) => Promise<void>;
  /** Called before the write leaves the unsent list. */
  onSent?: (write: Write, landed: Landed) => Promise<void>;
}

const issueIdOf = (write: Write): string => (write.kind === 'createIssue' ? write.id : write.issue.id);

export function createOutbox({ tracker, store, userId, redact, onChange, onSent }: OutboxOptions): Outbox {
  const inTurn = createQueue();
  const inOrder = createQueue();
  /** The ids of writes that `submit` is about to send. A flush skips them, so that the caller gets the result. */
  const submitting = new Set<string>();
  const commenting = new Map<string, Promise<Delivery<Comment>>>();
  const name = async (): Promise<string> => `outbox/${await userId()}`;

  const edit = (change: (writes: Write[]) => Write[]): Promise<void> =>
    inOrder(async () => {
      const saved = await store.update(await name(), outboxSchema, (current) => ({
        version: 1 as const,
        writes: latestOnly(change(latestOnly(current?.writes ?? []))),
      }));
      await onChange?.(saved.writes);
    });
  const unsent = async (): Promise<Write[]> => latestOnly((await store.read(await name(), outboxSchema))?.writes ?? []);
  const discard = (id: string): Promise<void> => edit((writes) => writes.filter((write) => write.id !== id));
  const amend = (id: string, change: (write: Write) => Write): Promise<void> =>
    edit((writes) => writes.map((write) => (write.id === id ? change(write) : write)));
  const markFailed = (id: string, failure: FailureInfo): Promise<void> => amend(id, (write) => ({ ...write, failure }));

  /** Sends the waiting writes in order. Returns, by issue id, the failure that keeps its writes waiting. */
  async function sendWaiting(wanted: (write: Write) => boolean): Promise<Map<string, FailureInfo>> {
    const heldUp = new Map<string, FailureInfo>();
    const tried = new Set<string>();
    // The list is read again each time, since the user or another window may have taken a write off it.
    for (;;) {
      const write = (await unsent()).find(
        (it) => !tried.has(it.id) && !submitting.has(it.id) && willBeResent(it.failure),
      );
      if (!write) return heldUp;
      tried.add(write.id);
      if (!wanted(write) || heldUp.has(issueIdOf(write))) continue;
      try {
        const landed = await redeliver(tracker, write);
        await onSent?.(write, landed);
        await discard(write.id);
      } catch (error) {
        const failure = describeFailure(error);
        await markFailed(write.id, failure);
        if (willBeResent(failure)) heldUp.set(issueIdOf(write), failure);
        // Only a server error can be particular to one write. The other faults would stop the rest too.
        if (willBeResent(failure) && failure.kind !== 'unavailable') return heldUp;
      }
    }
  }

  async function submit<T>(write: Write, send: () => Promise<T>, landed: (result: T) => Landed): Promise<Delivery<T>> {
    async function attempt(): Promise<Delivery<T>> {
      let failure = (await sendWaiting((earlier) => issueIdOf(earlier) === issueIdOf(write))).get(issueIdOf(write));
      if (!failure) {
        try {
          const result = await send();
          await onSent?.(write, landed(result));
          await discard(write.id);
          return { status: 'sent', result };
        } catch (error) {
          failure = describeFailure(error);
          if (!willBeResent(failure)) {
            const hasText = write.kind !== 'updateIssue' || write.changes.description !== undefined;
            await (hasText ? markFailed(write.id, failure) : discard(write.id));
            throw error;
          }
        }
      }
      await markFailed(write.id, failure);
      return { status: 'waiting', failure };
    }

    submitting.add(write.id);
    try {
      await edit((writes) => [...writes, write]);
      return await inTurn(attempt);
    } finally {
      submitting.delete(write.id);
    }
  }

  async function comment(issue: IssueName, text: string): Promise<Delivery<Comment>> {
    const body = await redact(text);
    const same = (await unsent()).find((it) => it.kind === 'comment' && it.issue.id === issue.id && it.body === body);
    const id = same?.id ?? randomId();
    return submit(
      { kind: 'comment', id, issue: issueNameOf(issue), body },
      () => tracker.createComment(id, issue.id, body, undefined, { subscribe: true }),
      (comment) => ({ comment }),
    );
  }

  async function flush(): Promise<void> {
    await inTurn(() => sendWaiting(() => true));
  }

  async function updateOf(issue: Seen, given: IssueChanges, options?: UpdateOptions): Promise<WriteOf<'updateIssue'>> {
    const changes = await withTextsRedacted(given, redact);
    const about = { issue: issueNameOf(issue), teamId: issue.team.id, before: valuesOf(issue) };
    return { kind: 'updateIssue', id: randomId(), ...about, changes, ...options };
  }

  return {
    comment(issue, text) {
      const key = `${issue.id} ${text}`;
      const delivery = commenting.get(key) ?? comment(issue, text).finally(() => commenting.delete(key));
      commenting.set(key, delivery);
      return delivery;
    },
    async topicComment(issue, topic, body, replace, options) {
      const write: WriteOf<'topicComment'> = {
        kind: 'topicComment',
        id: randomId(),
        issue: issueNameOf(issue),
        topic,
        body: await redact(body),
        replace,
        ...options,
        earlier: options?.earlier && (await Promise.all(options.earlier.map(redact))),
      };
      return submit(
        write,
        () => deliverTopicComment(tracker, write),
        ({ comment }) => ({ comment }),
      );
    },
    async createIssue(given, id = randomId()) {
      const fields = await withTextsRedacted(given, redact);
      return submit(
        { kind: 'createIssue', id, fields },
        () => tracker.createIssue(id, fields),
        (issue) => ({ issue }),
      );
    },
    async updateIssue(issue, changes, options) {
      const write = await updateOf(issue, changes, options);
      return submit(
        write,
        () => deliverUpdate(tracker, write),
        (issue) => ({ issue }),
      );
    },
    async queueUpdate(issue, changes, options) {
      const write = await updateOf(issue, changes, options);
      await edit((writes) => [...writes, write]);
      // A fault of Linear's is noted on the write. After any other, the next sync sends it.
      flush().catch(() => undefined);
    },
    unsent,
    flush,
    async retry(id) {
      await amend(id, (write) => {
        const isOverruling = write.kind === 'updateIssue' && write.failure?.kind === 'conflict';
        return { ...write, ...(isOverruling && { before: {} }), failure: undefined };
      });
      await flush();
    },
    discard,
  };
}
