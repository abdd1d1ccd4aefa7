import * as z from 'zod';
import { isSameMarkdown } from '../base/markdown';

export const viewerSchema = z.object({
  id: z.string(),
  name: z.string(),
  organization: z.object({ name: z.string(), urlKey: z.string() }),
});
export type Viewer = z.infer<typeof viewerSchema>;

export const stateSchema = z.object({
  id: z.string(),
  /** Belongs to the team and may be in any language. Decide by `type` and `position`. */
  name: z.string(),
  /** triage, backlog, unstarted, started, completed, canceled or duplicate. Linear may add more. */
  type: z.string(),
  color: z.string(),
  position: z.number(),
});
export type State = z.infer<typeof stateSchema>;

export const teamSchema = z.object({ id: z.string(), key: z.string(), name: z.string() });
export type Team = z.infer<typeof teamSchema>;

/** The team with this id, key or name, in any letter case. One team's name may be another's key, and the key wins. */
export function teamCalled<T extends Team>(teams: T[], wanted: string | null | undefined): T | undefined {
  const isWanted = (text: string): boolean => text.toLowerCase() === wanted?.trim().toLowerCase();
  return teams.find(({ id, key }) => isWanted(id) || isWanted(key)) ?? teams.find(({ name }) => isWanted(name));
}

/** Enough to name an issue. The identifier changes when the issue moves to another team; the id never does. */
export const issueNameSchema = z.object({ id: z.string(), identifier: z.string(), title: z.string() });
export type IssueName = z.infer<typeof issueNameSchema>;

export const issueLinkSchema = issueNameSchema.extend({ state: stateSchema });
export type IssueLink = z.infer<typeof issueLinkSchema>;

export const issueSchema = issueLinkSchema.extend({
  url: z.string(),
  branchName: z.string(),
  /** Linear's number: an index into PRIORITIES. */
  priority: z.number(),
  createdAt: z.string(),
  updatedAt: z.string(),
  archivedAt: z.string().nullable(),
  /** An issue in the trash is archived too. Lists do not ask for this. */
  trashed: z.boolean().nullish(),
  team: teamSchema,
  assignee: z.object({ id: z.string(), name: z.string() }).nullable(),
  /** The app that the issue is delegated to. Lists leave it out. */
  delegate: z.object({ id: z.string() }).nullish(),
  project: z.object({ id: z.string(), name: z.string(), url: z.string() }).nullable(),
  cycle: z.object({ id: z.string(), name: z.string().nullable(), number: z.number(), startsAt: z.string() }).nullable(),
  labels: z.array(z.object({ name: z.string(), color: z.string() })),
});
export type Issue = z.infer<typeof issueSchema>;
export type DescribedIssue = Issue & { description: string };

const commentSchema = z.object({
  id: z.string(),
  body: z.string(),
  url: z.string(),
  createdAt: z.string(),
  /** The comment that this one replies to. */
  parentId: z.string().nullable(),
  author: z.string(),
  isMine: z.boolean(),
});
export type Comment = z.infer<typeof commentSchema>;

export const attachmentSchema = z.object({
  id: z.string(),
  title: z.string(),
  subtitle: z.string().nullable(),
  url: z.string(),
});

export const issueDetailSchema = issueSchema.extend({
  description: z.string(),
  parent: issueLinkSchema.nullable(),
  children: z.array(issueLinkSchema),
  blockedBy: z.array(issueLinkSchema),
  blocks: z.array(issueLinkSchema),
  attachments: z.array(attachmentSchema),
  /** All of them, oldest first. */
  comments: z.array(commentSchema),
});
export type IssueDetail = z.infer<typeof issueDetailSchema>;

/** Enough of an issue to tell whether it is free to be worked on. */
export type Standing = Issue & { blockedBy: IssueLink[]; comments: Pick<Comment, 'id' | 'body'>[] };

export const issueChangesSchema = z.object({
  title: z.string().optional(),
  description: z.string().optional(),
  priority: z.number().optional(),
  stateId: z.string().optional(),
  assigneeId: z.string().nullable().optional(),
});
export type IssueChanges = z.infer<typeof issueChangesSchema>;

export const newIssueSchema = issueChangesSchema.extend({
  teamId: z.string(),
  title: z.string(),
  parentId: z.string().optional(),
  projectId: z.string().optional(),
});
export type NewIssue = z.infer<typeof newIssueSchema>;

export const groupingSchema = z.enum(['state', 'priority', 'project', 'cycle']);
export type Grouping = z.infer<typeof groupingSchema>;

export const MAX_TITLE_LENGTH = 255;
/** How many of its labels an issue has in a list. */
export const LISTED_LABELS = 8;

/** Indexed by Linear's number, in which 0 is the least pressing and 1 the most. */
export const PRIORITIES = ['none', 'urgent', 'high', 'medium', 'low'] as const;

export function priorityName(priority: number): string {
  return ['No priority', 'Urgent', 'High', 'Medium', 'Low'][priority] ?? 'No priority';
}

export function priorityRank(priority: number): number {
  return priority || PRIORITIES.length;
}

export const CLOSED_STATE_TYPES = ['completed', 'canceled', 'duplicate'];

export function isClosed(state: State): boolean {
  return CLOSED_STATE_TYPES.includes(state.type);
}

/** States in the order in which work passes through them. */
export function inWorkflowOrder(states: State[]): State[] {
  const types = ['triage', 'backlog', 'unstarted', 'started', ...CLOSED_STATE_TYPES];
  return states.toSorted((a, b) => types.indexOf(a.type) - types.indexOf(b.type) || a.position - b.position);
}

export function firstState(states: State[], type: string): State | undefined {
  return inWorkflowOrder(states).find((state) => state.type === type);
}

/** An issue's present values, in the shape of a change. */
export function valuesOf(issue: Issue & { description?: string }): IssueChanges {
  const { title, description, priority } = issue;
  return { title, description, priority, stateId: issue.state.id, assigneeId: issue.assignee?.id ?? null };
}

export function changedFields(changes: IssueChanges): (keyof IssueChanges)[] {
  return issueChangesSchema.keyof().options.filter((field) => changes[field] !== undefined);
}

export async function withTextsRedacted<T extends IssueChanges>(
  fields: T,
  redact: (text: string) => Promise<string>,
): Promise<T> {
  const { title, description } = fields;
  return { ...fields, title: title && (await redact(title)), description: description && (await redact(description)) };
}

export function haveSameValue(field: keyof IssueChanges, a: IssueChanges, b: IssueChanges): boolean {
  if (field !== 'description' || a.description === undefined || b.description === undefined)
    return a[field] === b[field];
  return isSameMarkdown(a.description, b.description);
}

export function hasChanges(issue: DescribedIssue, changes: IssueChanges): boolean {
  const values = valuesOf(issue);
  return changedFields(changes).every((field) => haveSameValue(field, values, changes));
}

/** The identifier in "eng-42", "#ENG-42" or a pasted Linear URL, as Linear spells it. */
export function parseIdentifier(text: string): string | undefined {
  const [, key, number] =
    /^#?([a-z0-9]{1,10})[-‐‑–]0*(\d{1,9})$/i.exec(text.trim()) ??
    /^<?(?:https?:\/\/|linear:\/\/)?[^\s]*\/issue\/([a-z0-9]{1,10})-(\d{1,9})(?:[/?#>]\S*)?$/i.exec(text.trim()) ??
    [];
  return key && number ? `${key.toUpperCase()}-${number}` : undefined;
}

/** The name of whoever has the issue, if that is someone else. An issue that is delegated to the viewer is the viewer's. */
export function otherOwner({ assignee, delegate }: Issue, viewerId: string): string | undefined {
  return assignee?.id === viewerId || delegate?.id === viewerId ? undefined : assignee?.name;
}

type Numbered = Pick<Issue, 'identifier'>;
type Dated = Pick<Issue, 'identifier' | 'createdAt'>;

export const byIdentifier = (a: Numbered, b: Numbered): number =>
  a.identifier.localeCompare(b.identifier, 'en', { numeric: true });

/** Oldest first. The issues of one batch can have the same time, so their numbers decide. */
export const byAge = (a: Dated, b: Dated): number => a.createdAt.localeCompare(b.createdAt) || byIdentifier(a, b);

export const issueNameOf = ({ id, identifier, title }: IssueName): IssueName => ({ id, identifier, title });
