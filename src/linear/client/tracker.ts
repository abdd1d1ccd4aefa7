import { validate as isUuid } from 'uuid';
import { fitImage, readImage } from '../../agent/image-scaling';
import type { Fetch } from '../../base/connections/endpoint';
import { unlessNotFound } from '../../base/failure';
import { isSameMarkdown } from '../../base/markdown';
import {
  CLOSED_STATE_TYPES,
  type Comment,
  type DescribedIssue,
  hasChanges,
  inWorkflowOrder,
  type Issue,
  type IssueChanges,
  type IssueDetail,
  type NewIssue,
  parseIdentifier,
  type Team,
  withTextsRedacted,
} from '../issue';
import { agentSessions } from './agent-sessions';
import { appAuthorization, type LinearApp } from './app-token';
import { createClient } from './client';
import { detailOf } from './detail';
import { linearFailure } from './failures';
import { linearLinks } from './links';
import { type DetailPages, type Operation, operations, type Page } from './operations';
import { linearProjects } from './projects';
import { createRateLimit } from './rate-limit';
import { download, isUpload, uploadJpeg } from './uploads';

export interface Credential {
  kind: 'apiKey' | 'oauth';
  token: string;
}

export interface LinearOptions {
  credential: Credential | ({ kind: 'app' } & LinearApp);
  url: string;
  /** Every text passes through this on its way to Linear. */
  redact: (text: string) => Promise<string>;
  timeoutMs?: number;
  fetch?: Fetch;
}

const FULL_PAGE = 250;
// A query is priced by the rows that it could return, and most polls find nothing.
const POLL_PAGE = 25;
const MAX_SEARCH_RESULTS = 50;

const MINE = { assignee: { isMe: { eq: true } } };
const OPEN = { state: { type: { nin: CLOSED_STATE_TYPES } } };

/**
 * Linear. A `reference` is an issue's id, its identifier in any letter case, or its URL. Faults are thrown as
 * `Failure`. What the user decides goes through the outbox, which saves each write before it calls a method here.
 */
export type Tracker = ReturnType<typeof createLinearTracker>;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- `Tracker` is inferred from this.
export function createLinearTracker(options: LinearOptions) {
  const { credential, url, redact, timeoutMs = 30_000, fetch = globalThis.fetch } = options;
  const authorization =
    credential.kind === 'app'
      ? appAuthorization(credential, url, fetch)
      : {
          header: () => Promise.resolve(credential.kind === 'oauth' ? `Bearer ${credential.token}` : credential.token),
        };
  const rateLimit = createRateLimit();
  const connection = { url, authorization, timeoutMs, fetch };
  const { read, write } = createClient(connection, rateLimit);

  async function all<T>(
    operation: Operation<Page<T>>,
    variables: Record<string, unknown>,
    signal: AbortSignal | undefined,
    firstPage?: Page<T>,
  ): Promise<T[]> {
    let { nodes, next } = firstPage ?? (await read(operation, variables, signal));
    while (next) {
      const page = await read(operation, { ...variables, after: next }, signal);
      nodes = nodes.concat(page.nodes);
      next = page.next;
    }
    return nodes;
  }

  async function listIssues(filter: object, first: number, archived: boolean, signal?: AbortSignal): Promise<Issue[]> {
    const variables = { filter, first, includeArchived: archived };
    const firstPage = await read(operations.issues, variables, signal);
    const issues = await all(operations.issues, { ...variables, first: FULL_PAGE }, signal, firstPage);
    if (!firstPage.next) return issues;
    // An issue that changes between two pages jumps to the front, where we have already been.
    const since = { and: [filter, { updatedAt: { gt: issues[0]?.updatedAt } }] };
    const jumped = await all(operations.issues, { ...variables, filter: since, first: POLL_PAGE }, signal);
    return [...new Map([...issues, ...jumped].map((issue) => [issue.id, issue])).values()];
  }

  async function lookUp<T>(operation: Operation<T>, reference: string, signal?: AbortSignal): Promise<T> {
    const id = isUuid(reference) ? reference : parseIdentifier(reference);
    if (!id) throw linearFailure('not_found', 'Name the issue by its identifier, such as ENG-42, or by its URL.');
    const found = await unlessNotFound(read(operation, { id }, signal));
    if (found) return found;
    const name = isUuid(id) ? 'This issue' : id;
    throw linearFailure('not_found', `${name} is not in Linear, or you have no access to it.`);
  }

  const withAllPages = (pages: DetailPages, signal?: AbortSignal): Promise<IssueDetail> =>
    detailOf(pages, (operation, firstPage) => all(operation, { id: pages.id }, signal, firstPage));

  /** `onStart` gets the issue with the first page of each list, which is enough to show while the rest comes. */
  async function issueDetail(
    reference: string,
    signal?: AbortSignal,
    onStart?: (start: IssueDetail) => void,
  ): Promise<IssueDetail> {
    const pages = await lookUp(operations.issueDetail, reference, signal);
    onStart?.(await detailOf(pages, (_, { nodes }) => Promise.resolve(nodes)));
    return withAllPages(pages, signal);
  }

  async function search<T>(operation: Operation<T>, term: string, limit: number, signal?: AbortSignal): Promise<T> {
    return read(operation, { term: await redact(term), first: Math.min(limit, MAX_SEARCH_RESULTS) }, signal);
  }

  const issue = (reference: string, signal?: AbortSignal): Promise<DescribedIssue> =>
    lookUp(operations.issue, reference, signal);
  const comment = (id: string, signal?: AbortSignal): Promise<Comment | undefined> =>
    unlessNotFound(read(operations.comment, { id }, signal));

  return {
    ...linearProjects({ read, write, all, redact }),
    ...linearLinks({ read, write }, redact),
    ...agentSessions({ read, write, all, redact }),
    viewer: (signal?: AbortSignal) => read(operations.viewer, {}, signal),
    async teams(signal?: AbortSignal): Promise<(Team & { isMine: boolean })[]> {
      const [teams, mine] = await Promise.all([all(operations.teams, {}, signal), all(operations.myTeams, {}, signal)]);
      const myIds = new Set(mine.map(({ id }) => id));
      return teams
        .map((team) => ({ ...team, isMine: myIds.has(team.id) }))
        .sort((a, b) => a.name.localeCompare(b.name));
    },
    states: async (id: string, signal?: AbortSignal) => inWorkflowOrder(await all(operations.states, { id }, signal)),

    assignedIssues: (signal?: AbortSignal) => listIssues({ ...MINE, ...OPEN }, FULL_PAGE, false, signal),
    /** The viewer's issues and the `watched` ones that changed after `since`, closed and archived ones included. */
    changedIssues: (since: string, watched: string[], signal?: AbortSignal) =>
      listIssues({ updatedAt: { gt: since }, or: [MINE, { id: { in: watched } }] }, POLL_PAGE, true, signal),
    createdIssues(since: string, scope: 'byMe' | { teamKey: string }, signal?: AbortSignal): Promise<Issue[]> {
      const where = scope === 'byMe' ? { creator: MINE.assignee } : { team: { key: { eq: scope.teamKey } } };
      return listIssues({ createdAt: { gt: since }, ...where, ...OPEN }, POLL_PAGE, false, signal);
    },
    issue,
    issueDetail,
    issueForBranch: async (branch: string, signal?: AbortSignal) =>
      (await read(operations.issueForBranch, { branch: await redact(branch) }, signal)) ?? undefined,
    /** Best match first. Linear allows 30 searches a minute. */
    searchIssues: (term: string, limit: number, signal?: AbortSignal) =>
      search(operations.searchIssues, term, limit, signal),
    searchDocuments: (term: string, limit: number, signal?: AbortSignal) =>
      search(operations.searchDocuments, term, limit, signal),
    /** Undefined if it never existed or was deleted. */
    comment,

    /** A create with an id that exists returns that record. If the record was deleted, it fails as a `conflict`. */
    async createIssue(id: string, fields: NewIssue, signal?: AbortSignal): Promise<DescribedIssue> {
      const input = { ...(await withTextsRedacted(fields, redact)), id };
      return write(operations.createIssue, { input }, () => unlessNotFound(issue(id, signal)), signal);
    },
    /** Only a comment that the user decided on should `subscribe` them to the issue. */
    async createComment(id: string, issueId: string, body: string, signal?: AbortSignal, { subscribe = false } = {}) {
      const input = { id, issueId, body: await redact(body), doNotSubscribeToIssue: !subscribe };
      return write(operations.createComment, { input }, () => comment(id, signal), signal);
    },
    /** As `createComment`, but gives the issue as it is with that comment. */
    async commentAndRead(id: string, issueId: string, body: string, signal?: AbortSignal): Promise<IssueDetail> {
      const input = { id, issueId, body: await redact(body), doNotSubscribeToIssue: true };
      const readBack = async (): Promise<DetailPages | undefined> =>
        (await comment(id, signal)) && lookUp(operations.issueDetail, issueId, signal);
      return withAllPages(await write(operations.commentAndRead, { input }, readBack, signal), signal);
    },
    async deleteComment(id: string, signal?: AbortSignal): Promise<void> {
      const readBack = async (): Promise<object | undefined> => ((await comment(id, signal)) ? undefined : {});
      await unlessNotFound(write<object>(operations.deleteComment, { id }, readBack, signal));
    },
    async updateIssue(id: string, changes: IssueChanges, signal?: AbortSignal): Promise<DescribedIssue> {
      const input = await withTextsRedacted(changes, redact);
      const readBack = async (): Promise<DescribedIssue | undefined> => {
        const now = await issue(id, signal);
        return hasChanges(now, input) ? now : undefined;
      };
      return write(operations.updateIssue, { id, input }, readBack, signal);
    },
    /** Takes an issue out of the archive or the trash. */
    restoreIssue(id: string, signal?: AbortSignal): Promise<DescribedIssue> {
      const readBack = async (): Promise<DescribedIssue | undefined> => {
        const now = await issue(id, signal);
        return now.archivedAt ? undefined : now;
      };
      return write(operations.restoreIssue, { id }, readBack, signal);
    },
    async updateComment(id: string, body: string, signal?: AbortSignal): Promise<Comment> {
      const input = { body: await redact(body) };
      const readBack = async (): Promise<Comment | undefined> => {
        const now = await comment(id, signal);
        return now && isSameMarkdown(now.body, input.body) ? now : undefined;
      };
      return write(operations.updateComment, { id, input }, readBack, signal);
    },

    /** Whether the address is on Linear's upload host. No other image is ever fetched. */
    isUpload: (address: string) => isUpload(address, url),
    image: async (address: string, signal?: AbortSignal) => readImage(await download(address, connection, signal)),
    imageForModel: async (address: string, signal?: AbortSignal) =>
      fitImage(await download(address, connection, signal)),
    /** Stores a JPEG on the upload host, and gives its address for Markdown. */
    uploadJpeg: (base64: string, signal?: AbortSignal) => uploadJpeg(write, connection, base64, signal),
    onWait: rateLimit.onWait,
  };
}
