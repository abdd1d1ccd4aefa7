import * as z from 'zod';
import { page } from '../../linear/client/operations';
import type { Client } from '../client/client';
import { type MergeMethod, mergeMethodSchema, type Status } from '../records';

// Review threads, and the few other facts that only GraphQL has.

const REVIEW = `query Review($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    squash: squashMergeAllowed merge: mergeCommitAllowed rebase: rebaseMergeAllowed viewerDefaultMergeMethod
    pullRequest(number: $number) {
      reviewDecision isInMergeQueue
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          id isResolved isOutdated path line
          comments(last: 100) { nodes { id body url diffHunk state viewerDidAuthor author { __typename login } } }
        }
      }
    }
  }
}`;

const commentSchema = z.object({
  id: z.string(),
  body: z.string(),
  url: z.string(),
  diffHunk: z.string(),
  state: z.string(),
  viewerDidAuthor: z.boolean(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
});
const threadSchema = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  isOutdated: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  // The user sees the comments of a review that they have not yet submitted. Nobody else does.
  comments: z
    .object({ nodes: z.array(commentSchema) })
    .transform((it) => it.nodes.filter(({ state }) => state !== 'PENDING')),
});
export type RawThread = z.infer<typeof threadSchema>;

const replySchema = z.object({
  repository: z.object({
    squash: z.boolean(),
    merge: z.boolean(),
    rebase: z.boolean(),
    viewerDefaultMergeMethod: z.string(),
    pullRequest: z.object({
      reviewDecision: z.string().nullable(),
      isInMergeQueue: z.boolean(),
      reviewThreads: page(threadSchema),
    }),
  }),
});

const DECISIONS: Partial<Record<string, Status['review']>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
  REVIEW_REQUIRED: 'required',
};

export interface ReviewState {
  decision: Status['review'];
  isQueued: boolean;
  mergeMethods: MergeMethod[];
  threads: RawThread[];
}

export async function readReview(client: Client, number: number, after?: string): Promise<ReviewState> {
  const { repository } = await client.graphql(REVIEW, { number, after }, replySchema);
  const { reviewDecision, isInMergeQueue, reviewThreads } = repository.pullRequest;
  const more = reviewThreads.next ? (await readReview(client, number, reviewThreads.next)).threads : [];
  const isUsual = (method: string): number => Number(method === repository.viewerDefaultMergeMethod.toLowerCase());
  return {
    decision: DECISIONS[reviewDecision ?? ''] ?? 'none',
    isQueued: isInMergeQueue,
    mergeMethods: mergeMethodSchema.options.filter((it) => repository[it]).sort((a, b) => isUsual(b) - isUsual(a)),
    threads: [...reviewThreads.nodes.filter(({ comments }) => comments.length > 0), ...more],
  };
}

const reviewSchema = z.object({
  id: z.number(),
  node_id: z.string(),
  state: z.string(),
  body: z.string().nullable(),
  html_url: z.string(),
  commit_id: z.string().nullable(),
  user: z.object({ login: z.string(), type: z.string() }).nullable(),
});
type RawReview = z.infer<typeof reviewSchema>;

/** Oldest first. A reply in a thread counts as a review with no body. */
export const listReviews = (client: Client, number: number): Promise<RawReview[]> =>
  client.list('GET /pulls/{pull_number}/reviews', { pull_number: number }, reviewSchema);

/** The reviews that say something, and that their author has not since withdrawn by approving. */
export function standingReviews(all: RawReview[]): RawReview[] {
  return all.filter(
    ({ state, body, user }, index) =>
      ['CHANGES_REQUESTED', 'COMMENTED'].includes(state) &&
      body?.trim() &&
      !all.slice(index).some((later) => later.state === 'APPROVED' && later.user?.login === user?.login),
  );
}
