import { Failure, unlessFailedAs } from '../base/failure';
import type { IssueName } from './issue';
import type { AskLinear } from './tracker';
import { derivedId } from './writes';

// How a record is created exactly once, across retries, restarts and machines. We choose its id, and Linear accepts an
// id only once, so creating it again returns the same record. A deleted record keeps its id, and creating that one
// fails as a `conflict`. Then it either stays deleted (`unlessTaken`) or comes back under a new id (`withFirstFreeId`).

/** The result of a create, or undefined when its id is taken, usually by a deleted record. */
export const unlessTaken = <T>(create: Promise<T>): Promise<T | undefined> => unlessFailedAs('conflict', create);

/** Calls `create` with each id in turn, until one is not taken and gives a result. */
export async function withFirstFreeId<T>(
  ids: Iterable<string>,
  create: (id: string) => Promise<T | undefined>,
  whenNoneIsFree = 'This has been deleted from Linear too often to create it again. Give it a new name.',
): Promise<T> {
  for (const id of ids) {
    const result = await unlessTaken(create(id));
    if (result !== undefined) return result;
  }
  throw new Failure('refused', whenNoneIsFree);
}

/** The ids of a record and of its replacements, in order. They are the same on every machine. */
export function numberedIds(count: number, ...parts: string[]): string[] {
  return Array.from({ length: count }, (_, number) => derivedId(...parts, number));
}

export const commentIdOf = (issue: Pick<IssueName, 'id'>, topic: string): string =>
  derivedId('comment', topic, issue.id);

/** Posts a comment about `topic`, unless it is on the issue already or someone has deleted it. */
export async function postOnce(
  linear: AskLinear,
  issue: IssueName,
  topic: string,
  compose: () => string | Promise<string>,
): Promise<void> {
  const id = commentIdOf(issue, topic);
  // Composing may upload screenshots, so look first.
  if (await linear((tracker, signal) => tracker.comment(id, signal))) return;
  const body = await compose();
  await unlessTaken(linear((tracker, signal) => tracker.createComment(id, issue.id, body, signal)));
}
