import { Failure } from '../../core/failure';
import {
  changedFields,
  hasChanges,
  valuesOf,
  type Comment,
  type DescribedIssue,
  type IssueDetail,
} from '../../core/issue';
import { failedAs, type Tracker } from '../../core/tracker';
import { derivedId, type Write, type WriteOf } from '../../core/writes';

// Linear never frees an id, so each time that a topic's comment is deleted the next generation takes its place.
const GENERATIONS = 50;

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

export async function deliverTopicComment(tracker: Tracker, write: WriteOf<'topicComment'>): Promise<TopicComment> {
  const { issue, topic, body, replace } = write;
  for (const id of topicIds(issue.id, topic)) {
    const existing = await tracker.comment(id);
    if (existing && (!replace || !existing.isMine)) return { comment: existing, outcome: 'kept' };
    if (existing) {
      return { comment: existing.body === body ? existing : await tracker.updateComment(id, body), outcome: 'updated' };
    }
    try {
      const comment = await tracker.createComment(id, issue.id, body);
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
      : { comment: await tracker.createComment(write.id, write.issue.id, write.body) };
  } catch (error) {
    // A conflict means that it did land, and that someone has deleted it since.
    if (failedAs(error, 'conflict')) return {};
    throw error;
  }
}

async function redeliverUpdate(tracker: Tracker, write: WriteOf<'updateIssue'>): Promise<DescribedIssue> {
  const { changes, before } = write;
  const issue = await tracker.issue(write.issue.id);
  if (hasChanges(issue, changes)) return issue;
  const now = valuesOf(issue);
  const overtaken = changedFields(changes).some(
    (field) => before[field] !== undefined && now[field] !== before[field] && now[field] !== changes[field],
  );
  if (!overtaken) return tracker.updateIssue(issue.id, changes);
  throw new Failure('conflict', `Someone changed ${issue.identifier} while your change was waiting.`);
}
