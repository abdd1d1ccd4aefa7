import { Failure } from '../../base/failure';
import { isSameMarkdown } from '../../base/markdown';
import { shorten } from '../../base/text';
import {
  changedFields,
  type Comment,
  type DescribedIssue,
  hasChanges,
  haveSameValue,
  type IssueChanges,
  type IssueDetail,
  priorityName,
  valuesOf,
} from '../issue';
import { failedAs, type Tracker } from '../tracker';
import { derivedId, type Write, type WriteOf } from '../writes';
import { withLinkList } from './link-list';

// Linear never frees an id, so each time that a topic's comment is deleted the next generation takes its place.
const GENERATIONS = 50;
const QUOTED_BYTES = 200;

export interface TopicComment {
  comment: Comment;
  /** `kept`: one was there already, and it was not to be replaced or is a teammate's, which only they can edit. */
  outcome: 'created' | 'updated' | 'kept';
}

function topicIds(issueId: string, topic: string): string[] {
  return Array.from({ length: GENERATIONS }, (_, generation) => derivedId('comment', topic, issueId, generation));
}

export function findTopicComment(issue: IssueDetail, topic: string): Comment | undefined {
  const ids = new Set(topicIds(issue.id, topic));
  return issue.comments.find(({ id }) => ids.has(id));
}

/** `merge` gives the new text of a comment that is there, with what the user has added to it in Linear. */
export async function deliverTopicComment(
  tracker: Tracker,
  write: WriteOf<'topicComment'>,
  merge = (existing: string): string | Promise<string> => withLinkList(existing, write.body, write.earlier ?? []),
): Promise<TopicComment> {
  const { issue, topic, body, replace, subscribe } = write;
  for (const id of topicIds(issue.id, topic)) {
    const existing = await tracker.comment(id);
    if (existing && (!replace || !existing.isMine)) return { comment: existing, outcome: 'kept' };
    if (existing) {
      const merged = await merge(existing.body);
      const comment = isSameMarkdown(existing.body, merged) ? existing : await tracker.updateComment(id, merged);
      return { comment, outcome: 'updated' };
    }
    try {
      const comment = await tracker.createComment(id, issue.id, body, undefined, { subscribe });
      return { comment, outcome: comment.isMine ? 'created' : 'kept' };
    } catch (error) {
      if (!failedAs(error, 'conflict')) throw error;
    }
  }
  throw new Failure('refused', `This comment has been deleted from ${issue.identifier} too often to post it again.`);
}

/** What a write left in Linear. */
export interface Landed {
  issue?: DescribedIssue;
  comment?: Comment;
}

/** Sends a write that has waited, and that may have landed already. */
export async function redeliver(tracker: Tracker, write: Write): Promise<Landed> {
  if (write.kind === 'updateIssue') return { issue: await redeliverUpdate(tracker, write) };
  if (write.kind === 'topicComment') return deliverTopicComment(tracker, write);
  try {
    return write.kind === 'createIssue'
      ? { issue: await tracker.createIssue(write.id, write.fields) }
      : { comment: await tracker.createComment(write.id, write.issue.id, write.body, undefined, { subscribe: true }) };
  } catch (error) {
    // A conflict means that it did land, and that someone has deleted it since.
    if (failedAs(error, 'conflict')) return {};
    throw error;
  }
}

export async function deliverUpdate(tracker: Tracker, write: WriteOf<'updateIssue'>): Promise<DescribedIssue> {
  const restored = write.restore ? await tracker.restoreIssue(write.issue.id) : undefined;
  return restored && hasChanges(restored, write.changes)
    ? restored
    : tracker.updateIssue(write.issue.id, write.changes);
}

async function redeliverUpdate(tracker: Tracker, write: WriteOf<'updateIssue'>): Promise<DescribedIssue> {
  const { changes, before, replaced = [] } = write;
  const issue = await tracker.issue(write.issue.id);
  const restore = write.restore && issue.archivedAt !== null;
  if (hasChanges(issue, changes) && !restore) return issue;
  const now = valuesOf(issue);
  const overtaken = changedFields(changes).filter(
    (field) =>
      before[field] !== undefined && ![before, changes, ...replaced].some((ours) => haveSameValue(field, now, ours)),
  );
  if (overtaken.length === 0) return deliverUpdate(tracker, { ...write, restore });
  const found: Record<keyof IssueChanges, string> = {
    title: `its title is now “${issue.title}”`,
    description: `its description is now “${shorten(issue.description, QUOTED_BYTES)}”`,
    priority: `its priority is now ${priorityName(issue.priority)}`,
    stateId: `its state is now ${issue.state.name}`,
    assigneeId: `it is now assigned to ${issue.assignee?.name ?? 'nobody'}`,
  };
  const theirs = overtaken.map((field) => found[field]).join(', and ');
  throw new Failure('conflict', `Someone changed ${issue.identifier} while your change was waiting: ${theirs}.`);
}
