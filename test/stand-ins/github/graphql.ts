import * as graphql from 'graphql';
import { readPublished } from './description';
import type { Comment, Pull, Thread } from './pull';
import type { Repository } from './repository';
import { type Grant, notAllowed } from './rest';

const schema = graphql.buildSchema(readPublished('schema.graphql'));

const failure = (type: string, message: string) => new graphql.GraphQLError(message, { extensions: { type } });

function connection<T>(rows: T[], { first, last, after = '0' }) {
  const size = first ?? last;
  if (!(size >= 1 && size <= 100)) throw failure('MISSING_PAGINATION_BOUNDARIES', 'Give first or last, from 1 to 100.');
  const start = first ? Number(after) : Math.max(rows.length - last, 0);
  const end = start + size;
  return { nodes: rows.slice(start, end), pageInfo: { hasNextPage: end < rows.length, endCursor: String(end) } };
}

function rootFor(repositories: Repository[], grant: Grant) {
  const visible = repositories.filter((it) => it.roleOf(grant.login));
  const pulls = visible.flatMap((it) => it.pulls);

  function found<T>(node: T | undefined): T {
    if (node) return node;
    throw failure('NOT_FOUND', 'Could not resolve to a node.');
  }

  function writable<T>(node: T | undefined): T {
    if (grant.canWrite) return found(node);
    throw failure('FORBIDDEN', notAllowed.body!['message']);
  }

  const comment = (it: Comment) => ({
    ...it,
    state: 'SUBMITTED',
    diffHunk: '@@ -1 +1 @@\n-before\n+after',
    viewerDidAuthor: it.author === grant.login,
    author: { __typename: it.author.endsWith('[bot]') ? 'Bot' : 'User', login: it.author.replace('[bot]', '') },
  });
  const thread = (it: Thread) => ({
    ...it,
    isOutdated: it.line === null,
    comments: (paging) => connection(it.comments.map(comment), paging),
  });
  const pull = (it: Pull) => ({
    id: it.id,
    isDraft: it.draft,
    isInMergeQueue: it.isQueued,
    reviewDecision: it.decision,
    reviewThreads: (paging) => connection(it.threads.map(thread), paging),
    comments: (paging) => connection(it.comments.map(comment), paging),
  });

  function setDraft(id: string, draft: boolean) {
    const it = writable(pulls.find((candidate) => candidate.id === id));
    it.edit({ draft });
    return { pullRequest: pull(it) };
  }

  return {
    repository({ owner, name }) {
      const it = found(named(visible, `${owner}/${name}`));
      return {
        pullRequest: ({ number }) => pull(found(it.pulls[number - 1])),
        pullRequestTemplates: () => it.templates(),
        mergeCommitAllowed: it.mergeMethods.includes('merge'),
        squashMergeAllowed: it.mergeMethods.includes('squash'),
        rebaseMergeAllowed: it.mergeMethods.includes('rebase'),
        viewerDefaultMergeMethod: it.mergeMethods[0].toUpperCase(),
      };
    },
    markPullRequestReadyForReview: ({ input }) => setDraft(input.pullRequestId, false),
    convertPullRequestToDraft: ({ input }) => setDraft(input.pullRequestId, true),
    addPullRequestReviewThreadReply({ input: { pullRequestReviewThreadId, body } }) {
      const isIt = ({ id }: Thread) => id === pullRequestReviewThreadId;
      const it = writable(pulls.find(({ threads }) => threads.some(isIt)));
      return { comment: comment(it.reply(it.threads.find(isIt)!, grant.login, body)) };
    },
  };
}

/** Names are matched in any letter case, and a former name still leads to the repository. */
export const named = (repositories: Repository[], name: string) =>
  repositories.find((it) => [it.name, ...it.formerNames].some((known) => known.toLowerCase() === name.toLowerCase()));

/** Reads a request against the published schema. */
export function readOperation({ query, variables }: { query: string; variables?: Record<string, unknown> }) {
  const document = graphql.parse(query);
  const operation = graphql.getOperationAST(document)!;
  return {
    name: `graphql/${operation.name?.value}`,
    isWrite: operation.operation === 'mutation',
    /** `problems` are what the schema does not allow, in the request or in the reply. */
    run(repositories: Repository[], grant: Grant) {
      const invalid = graphql.validate(schema, document);
      const rootValue = rootFor(repositories, grant);
      const { data, errors = [] }: graphql.ExecutionResult = invalid.length
        ? { errors: invalid }
        : graphql.executeSync({ schema, document, variableValues: variables, rootValue });
      const typed = errors.map(({ message, extensions }) => ({ type: extensions.type as string, message }));
      const problems = typed.filter(({ type }) => !['NOT_FOUND', 'FORBIDDEN'].includes(type)).map((it) => it.message);
      return { body: { data, errors: typed.length ? typed : undefined }, problems };
    },
  };
}
