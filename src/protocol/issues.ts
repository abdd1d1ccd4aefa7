import * as z from 'zod';
import type { FailureInfo } from '../base/failure';
import type { Comment, Grouping, IssueDetail } from '../linear/issue';

export type { Comment };

export interface StateView {
  name: string;
  type: string;
  /** A codicon. */
  icon: string;
}

export interface LinkedIssue {
  id: string;
  identifier: string;
  title: string;
  state: StateView;
}

export interface IssueRow extends LinkedIssue {
  priority: { level: number; name: string };
  project?: string;
  cycle?: string;
  cycleNumber?: number;
  labels: { name: string; color: string }[];
}

export interface IssueGroup {
  key: string;
  name: string;
  count: number;
  rows: IssueRow[];
}

export interface IssueSummary extends IssueRow {
  url: string;
  projectUrl?: string;
  assignee?: string;
  archived: boolean;
}

export interface IssueBody extends Pick<IssueDetail, 'description' | 'attachments' | 'comments'> {
  relatives: { heading: string; issues: LinkedIssue[] }[];
}

/** The detail view. The summary comes from the list at once, and the body follows. */
export interface OpenIssue {
  id: string;
  summary?: IssueSummary;
  body?: IssueBody;
  failure?: FailureInfo;
}

/** A write that has not reached Linear yet. */
export interface Unsent {
  id: string;
  issueId?: string;
  /** Such as "Comment on ENG-42". */
  label: string;
  text?: string;
  isComment: boolean;
  /** `waiting` goes out by itself. `stuck` needs the user. */
  status: 'sending' | 'waiting' | 'stuck';
  failure?: FailureInfo;
}

export interface IssuesState {
  /** Undefined until there is a cache or a first sync. A long one holds only its first rows, until `showAllIssues`. */
  issueList: { grouping: Grouping; groups: IssueGroup[] } | undefined;
  issueSync: { syncing: boolean; syncedAt?: number; failure?: FailureInfo; waitingUntil?: number };
  openIssue: OpenIssue | undefined;
  /** The open issue's protected images as data URIs, by address. */
  issueImages: Record<string, string>;
  unsent: Unsent[];
  /** The issue of the checked-out branch. */
  branchIssueId: string | undefined;
  /** The connected workspace, as Linear's addresses name it. */
  linearWorkspace: string | undefined;
}

const id = z.string();

export const issueIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('refreshIssues') }),
  z.object({ type: z.literal('showAllIssues') }),
  z.object({ type: z.literal('groupIssues') }),
  z.object({ type: z.literal('createIssue') }),
  z.object({ type: z.literal('closeIssue') }),
  z.object({ type: z.literal('searchIssues'), text: z.string() }),
  z.object({ type: z.literal('showIssue'), id }),
  z.object({ type: z.literal('showLinkedIssue'), identifier: z.string() }),
  z.object({ type: z.literal('startWork'), id }),
  z.object({ type: z.literal('changeState'), id }),
  z.object({ type: z.literal('changePriority'), id }),
  z.object({ type: z.literal('postComment'), id, body: z.string() }),
  z.object({ type: z.literal('retryWrite'), id }),
  z.object({ type: z.literal('discardWrite'), id }),
]);
export type IssueIntent = z.infer<typeof issueIntentSchema>;
