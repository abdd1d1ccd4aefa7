import type { Image } from '../agent/image';
import { Failure, type FailureInfo } from '../base/failure';
import type { Comment, DescribedIssue, Issue, IssueChanges, IssueDetail, NewIssue, State, Team, Viewer } from './issue';
import type { Projects } from './project';

export interface Credential {
  kind: 'apiKey' | 'oauth';
  token: string;
}

export interface TrackerDocument {
  id: string;
  title: string;
  url: string;
  /** Markdown. */
  content: string;
}

/**
 * Linear. A `reference` is an issue's id, its identifier in any letter case, or its URL. Faults are thrown as
 * `Failure`. Features write through the outbox, which saves each write before it calls the methods here.
 */
export interface Tracker extends Projects {
  viewer(signal?: AbortSignal): Promise<Viewer>;
  teams(signal?: AbortSignal): Promise<(Team & { isMine: boolean })[]>;
  /** In workflow order. */
  states(teamId: string, signal?: AbortSignal): Promise<State[]>;

  /** Every open issue that is assigned to the viewer. */
  assignedIssues(signal?: AbortSignal): Promise<Issue[]>;
  /** The viewer's issues and the `watched` ones that changed after `since`, closed and archived ones included. */
  changedIssues(since: string, watched: string[], signal?: AbortSignal): Promise<Issue[]>;
  /** Open issues that were created after `since`, by the viewer or in a team. */
  createdIssues(since: string, scope: 'byMe' | { teamKey: string }, signal?: AbortSignal): Promise<Issue[]>;
  issue(reference: string, signal?: AbortSignal): Promise<DescribedIssue>;
  issueDetail(reference: string, signal?: AbortSignal): Promise<IssueDetail>;
  issueForBranch(branch: string, signal?: AbortSignal): Promise<DescribedIssue | undefined>;
  /** Best match first. Linear allows 30 searches a minute. */
  searchIssues(term: string, limit: number, signal?: AbortSignal): Promise<DescribedIssue[]>;
  searchDocuments(term: string, limit: number, signal?: AbortSignal): Promise<TrackerDocument[]>;
  /** Undefined if it never existed or was deleted. */
  comment(id: string, signal?: AbortSignal): Promise<Comment | undefined>;

  /** A create with an id that exists returns that record. If the record was deleted, it fails as a `conflict`. */
  createIssue(id: string, issue: NewIssue, signal?: AbortSignal): Promise<DescribedIssue>;
  /** Only a comment that the user decided on should `subscribe` them to the issue. */
  createComment(
    id: string,
    issueId: string,
    body: string,
    signal?: AbortSignal,
    options?: { subscribe?: boolean },
  ): Promise<Comment>;
  updateIssue(id: string, changes: IssueChanges, signal?: AbortSignal): Promise<DescribedIssue>;
  /** Takes an issue out of the archive or the trash. */
  restoreIssue(id: string, signal?: AbortSignal): Promise<DescribedIssue>;
  updateComment(id: string, body: string, signal?: AbortSignal): Promise<Comment>;

  /** Whether the URL is on Linear's upload host. No other image is ever fetched. */
  isUpload(url: string): boolean;
  image(url: string, signal?: AbortSignal): Promise<Image>;
  /** The same, scaled down to what the model accepts. */
  imageForModel(url: string, signal?: AbortSignal): Promise<Image>;
  /** Stores a base64 JPEG on the upload host, and gives its address for Markdown. */
  uploadJpeg(base64: string, signal?: AbortSignal): Promise<string>;

  /** Reports when a wait for the rate limit will end, then undefined once it has. Returns a function that stops it. */
  onWait(listener: (until: number | undefined) => void): () => void;
}

/** `waiting` means that it is saved, and that the outbox will send it later. Do not submit it again. */
export type Delivery<T> = { status: 'sent'; result: T } | { status: 'waiting'; failure: FailureInfo };

export async function unlessNotFound<T>(lookup: Promise<T>): Promise<T | undefined> {
  try {
    return await lookup;
  } catch (error) {
    if (failedAs(error, 'not_found')) return undefined;
    throw error;
  }
}

export function failedAs(error: unknown, ...kinds: Failure['info']['kind'][]): error is Failure {
  return error instanceof Failure && kinds.includes(error.info.kind);
}
