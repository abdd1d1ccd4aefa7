import * as z from 'zod';
import { Failure } from '../../base/failure';
import { shortKey } from '../../base/storage/files';
import { shorten } from '../../base/text';
import { page } from '../../linear/client/operations';
import type { Client } from '../client/client';
import { writeOnce } from '../client/write-once';
import { inertMarkdown } from '../opening/inert-text';
import { type RawThread, readReview } from './threads';

// Each reply ends with an invisible mark of what it answers. That is how a second try finds the first, and how our
// replies are told from what the user wrote under the same account.

const REPLY_BYTES = 20_000;

const markFor = (answered: string): string => `<!-- throughline:answers ${shortKey(answered)} -->`;
const withMark = (text: string, answered: string): string =>
  `${inertMarkdown(shorten(text.trim(), REPLY_BYTES), [])}\n\n${markFor(answered)}`;

type Written = Pick<RawThread['comments'][number], 'body' | 'viewerDidAuthor'>;

/** Anyone can type a mark, so it counts only under our own account. */
export const isOurs = ({ body, viewerDidAuthor }: Written): boolean =>
  viewerDidAuthor && /<!-- throughline:answers \w+ -->\s*$/.test(body);

export const answerTo = <T extends Written>(id: string, comments: T[]): T | undefined =>
  comments.find((comment) => isOurs(comment) && comment.body.includes(markFor(id)));

async function postOnce(find: () => Promise<string | undefined>, post: () => Promise<string>): Promise<string> {
  return (await find()) ?? writeOnce(post, find);
}

const REPLY = `mutation Reply($id: ID!, $body: String!) {
  result: addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: $body }) { comment { url } }
}`;
const postedSchema = z.object({ result: z.object({ comment: z.object({ url: z.string() }) }) });

/** A thread as it was read. Comments that came later are not answered by a reply to it. */
export interface ThreadName {
  id: string;
  lastCommentId: string;
}

/** Gives the reply's address. */
export function replyOnce(client: Client, number: number, thread: ThreadName, text: string): Promise<string> {
  const { id, lastCommentId } = thread;
  return postOnce(
    async () => {
      const now = (await readReview(client, number)).threads.find((it) => it.id === id);
      if (!now) throw new Failure('not_found', `That review thread has been deleted from pull request #${number}.`);
      return answerTo(lastCommentId, now.comments)?.url;
    },
    async () =>
      (await client.graphql(REPLY, { id, body: withMark(text, lastCommentId) }, postedSchema)).result.comment.url,
  );
}

const COMMENTS = `query Comments($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { comments(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { body url viewerDidAuthor }
  } } }
}`;
const commentSchema = z.object({ body: z.string(), url: z.string(), viewerDidAuthor: z.boolean() });
const commentsSchema = z.object({
  repository: z.object({ pullRequest: z.object({ comments: page(commentSchema) }) }),
});

/** The pull request's conversation, outside its threads. */
export async function listComments(
  client: Client,
  number: number,
  after?: string,
): Promise<z.infer<typeof commentSchema>[]> {
  const { nodes, next } = (await client.graphql(COMMENTS, { number, after }, commentsSchema)).repository.pullRequest
    .comments;
  return next ? [...nodes, ...(await listComments(client, number, next))] : nodes;
}

/** Comments on the pull request, once for each topic. A review's id as the topic answers that review. */
export function commentOnce(client: Client, number: number, topic: string, text: string): Promise<string> {
  const fields = { issue_number: number, body: withMark(text, topic) };
  const posted = z.object({ html_url: z.string() });
  return postOnce(
    async () => answerTo(topic, await listComments(client, number))?.url,
    async () => (await client.rest('POST /issues/{issue_number}/comments', fields, posted)).html_url,
  );
}
