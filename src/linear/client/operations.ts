import * as z from 'zod';
import {
  attachmentSchema,
  type Comment,
  issueLinkSchema,
  issueSchema,
  LISTED_LABELS,
  stateSchema,
  teamSchema,
  viewerSchema,
} from '../issue';

export interface Operation<T> {
  query: string;
  /** Checks the reply's data and unwraps it. */
  reply: z.ZodType<T>;
}

export interface Page<T> {
  nodes: T[];
  /** The cursor of the next page, if there is one. */
  next: string | undefined;
}

/** Every operation has one root field, which is aliased to `result`. */
export function operation<T>(query: string, result: z.ZodType<T>): Operation<T> {
  return { query, reply: z.object({ result }).transform((data) => data.result) };
}

export const nodes = <T>(node: z.ZodType<T>): z.ZodType<T[]> =>
  z.object({ nodes: z.array(node) }).transform((list) => list.nodes);

export const page = <T>(node: z.ZodType<T>): z.ZodType<Page<T>> =>
  z
    .object({
      nodes: z.array(node),
      pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    })
    .transform(({ nodes, pageInfo }) => ({ nodes, next: (pageInfo.hasNextPage && pageInfo.endCursor) || undefined }));

export const paged = (fields: string): string => `nodes { ${fields} } pageInfo { hasNextPage endCursor }`;

export const STATE = 'id name type color position';
export const LINK = `id identifier title state { ${STATE} }`;
export const ISSUE = `${LINK} url branchName priority createdAt updatedAt archivedAt
  team { id key name } assignee { id name } project { id name url } cycle { id name number startsAt }`;
// Nested lists multiply a query's price, so a row of a long list gets fewer labels than an issue on its own.
const LISTED_ISSUE = `${ISSUE} labels(first: ${LISTED_LABELS}) { nodes { name color } }`;
const DESCRIBED_ISSUE = `${ISSUE} trashed description delegate { id } labels(first: 50) { nodes { name color } }`;
const COMMENT = 'id body url createdAt archivedAt parentId user { name isMe } externalUser { name } botActor { name }';

const text = z
  .string()
  .nullable()
  .transform((value) => value ?? '');
export const listedIssue = issueSchema.extend({ labels: nodes(issueSchema.shape.labels.element) });
const describedIssue = listedIssue.extend({ description: text });
const named = z.object({ name: z.string().nullable() }).nullable();
const comment = z
  .object({
    id: z.string(),
    body: z.string(),
    url: z.string(),
    createdAt: z.string(),
    parentId: z.string().nullable(),
    user: z.object({ name: z.string(), isMe: z.boolean() }).nullable(),
    externalUser: named,
    botActor: named,
  })
  .transform(({ user, externalUser, botActor, ...rest }): Comment => ({
    ...rest,
    author: user?.name ?? externalUser?.name ?? botActor?.name ?? 'Unknown',
    isMine: user?.isMe ?? false,
  }));
const issuePayload = z.object({ issue: describedIssue }).transform((payload) => payload.issue);
const commentPayload = z.object({ comment }).transform((payload) => payload.comment);

/** An issue's lists. One request takes the first page of each, and `moreOf` follows those that go on. */
export const LISTS = {
  comments: COMMENT,
  children: LINK,
  attachments: 'id title subtitle url',
  relations: `type other: relatedIssue { ${LINK} }`,
  inverseRelations: `type other: issue { ${LINK} }`,
};
export const relation = z.object({ type: z.string(), other: issueLinkSchema });
const firstPages = Object.entries(LISTS).map(([list, fields]) => `${list}(first: 50) { ${paged(fields)} }`);
const ISSUE_DETAIL = `${DESCRIBED_ISSUE} parent { ${LINK} } ${firstPages.join(' ')}`;
const issueDetail = describedIssue.extend({
  parent: issueLinkSchema.nullable(),
  comments: page(comment),
  children: page(issueLinkSchema),
  attachments: page(attachmentSchema),
  relations: page(relation),
  inverseRelations: page(relation),
});
/** An issue with the first page of each of its lists. */
export type DetailPages = z.infer<typeof issueDetail>;

function moreOf<T>(owner: 'issue' | 'team', list: string, fields: string, node: z.ZodType<T>): Operation<Page<T>> {
  return operation(
    `query ($id: String!, $after: String) {
      result: ${owner}(id: $id) { list: ${list}(first: 250, after: $after) { ${paged(fields)} } }
    }`,
    z.object({ list: page(node) }).transform((result) => result.list),
  );
}

/** The queries and mutations for issues. Those for projects are in project-operations.ts. */
export const operations = {
  viewer: operation('query { result: viewer { id name organization { name urlKey } } }', viewerSchema),
  teams: operation(
    `query ($after: String) { result: teams(first: 250, after: $after) { ${paged('id key name')} } }`,
    page(teamSchema),
  ),
  myTeams: operation(
    `query ($after: String) { result: viewer { teams(first: 250, after: $after) { ${paged('id')} } } }`,
    z.object({ teams: page(z.object({ id: z.string() })) }).transform((viewer) => viewer.teams),
  ),
  states: moreOf('team', 'states', STATE, stateSchema),

  issues: operation(
    `query ($filter: IssueFilter!, $first: Int!, $after: String, $includeArchived: Boolean) {
      result: issues(filter: $filter, first: $first, after: $after, includeArchived: $includeArchived, orderBy: updatedAt) {
        ${paged(LISTED_ISSUE)}
      }
    }`,
    page(listedIssue),
  ),
  issue: operation(`query ($id: String!) { result: issue(id: $id) { ${DESCRIBED_ISSUE} } }`, describedIssue),
  issueForBranch: operation(
    `query ($branch: String!) { result: issueVcsBranchSearch(branchName: $branch) { ${DESCRIBED_ISSUE} } }`,
    describedIssue.nullable(),
  ),
  issueDetail: operation(`query ($id: String!) { result: issue(id: $id) { ${ISSUE_DETAIL} } }`, issueDetail),
  comments: moreOf('issue', 'comments', LISTS.comments, comment),
  children: moreOf('issue', 'children', LISTS.children, issueLinkSchema),
  attachments: moreOf('issue', 'attachments', LISTS.attachments, attachmentSchema),
  relations: moreOf('issue', 'relations', LISTS.relations, relation),
  inverseRelations: moreOf('issue', 'inverseRelations', LISTS.inverseRelations, relation),
  comment: operation(
    `query ($id: String!) { result: comment(id: $id) { ${COMMENT} } }`,
    z.union([z.object({ archivedAt: z.string() }).transform(() => undefined), comment]),
  ),

  searchIssues: operation(
    `query ($term: String!, $first: Int!) {
      result: searchIssues(term: $term, first: $first) { nodes { ${LISTED_ISSUE} description } }
    }`,
    nodes(describedIssue),
  ),
  searchDocuments: operation(
    `query ($term: String!, $first: Int!) {
      result: searchDocuments(term: $term, first: $first) { nodes { id title url content } }
    }`,
    nodes(z.object({ id: z.string(), title: z.string(), url: z.string(), content: text })),
  ),

  createIssue: operation(
    `mutation ($input: IssueCreateInput!) { result: issueCreate(input: $input) { issue { ${DESCRIBED_ISSUE} } } }`,
    issuePayload,
  ),
  updateIssue: operation(
    `mutation ($id: String!, $input: IssueUpdateInput!) {
      result: issueUpdate(id: $id, input: $input) { issue { ${DESCRIBED_ISSUE} } }
    }`,
    issuePayload,
  ),
  restoreIssue: operation(
    `mutation ($id: String!) { result: issueUnarchive(id: $id) { issue: entity { ${DESCRIBED_ISSUE} } } }`,
    issuePayload,
  ),
  createComment: operation(
    `mutation ($input: CommentCreateInput!) { result: commentCreate(input: $input) { comment { ${COMMENT} } } }`,
    commentPayload,
  ),
  commentAndRead: operation(
    `mutation ($input: CommentCreateInput!) {
      result: commentCreate(input: $input) { comment { issue { ${ISSUE_DETAIL} } } }
    }`,
    z.object({ comment: z.object({ issue: issueDetail }) }).transform((payload) => payload.comment.issue),
  ),
  deleteComment: operation(
    'mutation ($id: String!) { result: commentDelete(id: $id) { success } }',
    z.object({ success: z.literal(true) }),
  ),
  updateComment: operation(
    `mutation ($id: String!, $input: CommentUpdateInput!) {
      result: commentUpdate(id: $id, input: $input) { comment { ${COMMENT} } }
    }`,
    commentPayload,
  ),
};
