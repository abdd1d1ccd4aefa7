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
import { numberedIds, unlessTaken, withFirstFreeId } from '../post-once';
import type { Tracker } from '../tracker';
import { type Write, type WriteOf } from '../writes';
import { withLinkList } from './link-list';

/** How often a topic's comment can be deleted and posted again. */
const IDS_FOR_A_TOPIC = 50;
const QUOTED_BYTES = 200;

export interface TopicComment {
  comment: Comment;
  /** `kept`: one was there already, and it was not to be replaced or is a teammate's, which only they can edit. */
  outcome: 'created' | 'updated' | 'kept';
}

const topicIds = (issueId: string, topic: string): string[] => numberedIds(IDS_FOR_A_TOPIC, 'comment', topic, issueId);

export function findTopicComment(issue: IssueDetail, topic: string): Comment | undefined {
  const ids = new Set(topicIds(issue.id, topic));
  return issue.comments.find(({ id }) => ids.has(id));
}

/**
 * Posts the issue's one comment about a topic, or updates it. One that was deleted is posted again. `merge` gives the
 * updated text, which keeps what the user has added in Linear. `comments` are the issue's, if they have just been read.
 */
export function deliverTopicComment(
  tracker: Tracker,
  { issue, topic, body, replace, subscribe, earlier = [] }: Omit<WriteOf<'topicComment'>, 'kind' | 'id'>,
  merge = (existing: string): string | Promise<string> => withLinkList(existing, body, earlier),
  comments?: Comment[],
): Promise<TopicComment> {
  async function post(id: string): Promise<TopicComment> {
    const existing = comments ? comments.find((it) => it.id === id) : await tracker.comment(id);
    if (!existing) {
      const comment = await tracker.createComment(id, issue.id, body, undefined, { subscribe });
      return { comment, outcome: comment.isMine ? 'created' : 'kept' };
    }
    if (!replace || !existing.isMine) return { comment: existing, outcome: 'kept' };
    const merged = await merge(existing.body);
    const comment = isSameMarkdown(existing.body, merged) ? existing : await tracker.updateComment(id, merged);
    return { comment, outcome: 'updated' };
  }
  const tooOften = `This comment has been deleted from ${issue.identifier} too often to post it again.`;
  return withFirstFreeId(topicIds(issue.id, topic), post, tooOften);
}

/** What a write left in Linear. */
export interface Landed {
  issue?: DescribedIssue;
  comment?: Comment;
}

/** Sends a write that has waited, and that may have landed already. What has been deleted since stays deleted. */
export async function redeliver(tracker: Tracker, write: Write): Promise<Landed> {
  if (write.kind === 'updateIssue') return { issue: await redeliverUpdate(tracker, write) };
  if (write.kind === 'topicComment') return deliverTopicComment(tracker, write);
  if (write.kind === 'createIssue') return { issue: await unlessTaken(tracker.createIssue(write.id, write.fields)) };
  const { id, issue, body } = write;
  return { comment: await unlessTaken(tracker.createComment(id, issue.id, body, undefined, { subscribe: true })) };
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
  const changedByOthers = changedFields(changes).filter(
    (field) =>
      before[field] !== undefined && ![before, changes, ...replaced].some((ours) => haveSameValue(field, now, ours)),
  );
  if (changedByOthers.length === 0) return deliverUpdate(tracker, { ...write, restore });
  const found: Record<keyof IssueChanges, string> = {
    title: `its title is now “${issue.title}”`,
    description: `its description is now “${shorten(issue.description, QUOTED_BYTES)}”`,
    priority: `its priority is now ${priorityName(issue.priority)}`,
    stateId: `its state is now ${issue.state.name}`,
    assigneeId: `it is now assigned to ${issue.assignee?.name ?? 'nobody'}`,
  };
  const theirs = changedByOthers.map((field) => found[field]).join(', and ');
  throw new Failure('conflict', `Someone changed ${issue.identifier} while your change was waiting: ${theirs}.`);
}
