import * as z from 'zod';
import { failedAs } from '../../base/failure';
import type { Client } from '../client/client';
import { readPull } from '../client/pulls';
import type { Check } from '../records';
import { usefulTail } from './log-tail';
import { answerTo, isOurs, listComments, type ThreadName } from './replies';
import { readChecks } from './status';
import { listReviews, type RawThread, readReview, standingReviews } from './threads';

const MAX_LOGS = 5;

export interface Remark {
  author: string;
  /** Whether the author may push to the repository. A bot never counts. */
  canWrite: boolean;
  body: string;
}

export interface Thread extends ThreadName {
  path: string;
  line: number | null;
  isOutdated: boolean;
  /** The part of the diff that it is about. */
  diff: string;
  /** `isNew`: no reply of Throughline's has answered it. */
  comments: (Remark & { isOurs: boolean; isNew: boolean })[];
}

export interface Review extends Remark {
  /** To answer the review, post a comment with this id as its topic. */
  id: string;
  requestsChanges: boolean;
  isNew: boolean;
}

/** What a pull request asks of its author. All of its text is other people's, and so is data. */
export interface Feedback {
  commit: string;
  /** `log` is the useful end of it, where there is one to be had. */
  failures: (Check & { log?: string })[];
  /** The unresolved ones. */
  threads: Thread[];
  /** The reviews that say something, and that their author has not since withdrawn by approving. */
  reviews: Review[];
}

export type Remarks = Pick<Feedback, 'threads' | 'reviews'>;

/** Only what a run may act on unasked: failures, and unanswered threads and reviews of people with write access. */
export function actionable(feedback: Feedback): Feedback {
  const counts = ({ isNew, canWrite }: { isNew: boolean; canWrite: boolean }): boolean => isNew && canWrite;
  const threads = feedback.threads.filter(({ comments }) => comments.some(counts));
  return { ...feedback, threads, reviews: feedback.reviews.filter(counts) };
}

type Author = (login: string | undefined, type: string | undefined) => Promise<Pick<Remark, 'author' | 'canWrite'>>;

/** Asks for each person's permission. What GitHub calls their association with the repository is not one. */
function authorsIn(client: Client): Author {
  const asked = new Map<string, Promise<{ permission: string } | undefined>>();
  const reply = z.object({ permission: z.string() });
  return async (username, type) => {
    // GraphQL gives a bot's name without [bot], and a person can have the same name.
    if (!username || type !== 'User') return { author: username ?? 'ghost', canWrite: false };
    const route = 'GET /collaborators/{username}/permission';
    const answer = asked.get(username) ?? unlessRefused(client.rest(route, { username }, reply));
    asked.set(username, answer);
    return { author: username, canWrite: ['admin', 'write'].includes((await answer)?.permission ?? '') };
  };
}

export async function readFeedback(
  client: Client,
  number: number,
  redact: (text: string) => string,
): Promise<Feedback> {
  const { commit } = await readPull(client, number);
  const failed = (await readChecks(client, commit)).filter(({ state }) => state === 'failed');
  const failures: Feedback['failures'] = [];
  for (const check of failed) {
    const isWanted = check.jobId !== undefined && failures.filter(({ log }) => log).length < MAX_LOGS;
    const route = 'GET /actions/jobs/{job_id}/logs';
    const log = isWanted ? await unlessRefused(client.download(route, { job_id: check.jobId })) : undefined;
    failures.push({ ...check, summary: check.summary && redact(check.summary), log: log && usefulTail(log, redact) });
  }
  return { commit, failures, ...(await readRemarks(client, number, redact)) };
}

export async function readRemarks(client: Client, number: number, redact: (text: string) => string): Promise<Remarks> {
  const authorOf = authorsIn(client);
  const threads: Thread[] = [];
  for (const thread of (await readReview(client, number)).threads) {
    if (!thread.isResolved) threads.push(await threadOf(thread, authorOf, redact));
  }
  const standing = standingReviews(await listReviews(client, number));
  const comments = standing.length > 0 ? await listComments(client, number) : [];
  const reviews: Review[] = [];
  for (const { node_id: id, user, state, body } of standing) {
    const said = { id, body: redact(body ?? ''), requestsChanges: state === 'CHANGES_REQUESTED' };
    reviews.push({ ...said, ...(await authorOf(user?.login, user?.type)), isNew: !answerTo(id, comments) });
  }
  return { threads, reviews };
}

/** A log can have expired, and a token can be refused a log or a permission. The rest is worth knowing without it. */
async function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (failedAs(error, 'not_found', 'refused', 'unauthorized')) return undefined;
    throw error;
  }
}

async function threadOf(thread: RawThread, authorOf: Author, redact: (text: string) => string): Promise<Thread> {
  const { id, path, line, isOutdated, comments: all } = thread;
  const lastAnswered = all.findLastIndex((comment) => answerTo(comment.id, all));
  const comments: Thread['comments'] = [];
  for (const [index, comment] of all.entries()) {
    const { author, body } = comment;
    const marks = { isOurs: isOurs(comment), isNew: index > lastAnswered && !isOurs(comment) };
    comments.push({ ...(await authorOf(author?.login, author?.__typename)), body: redact(body), ...marks });
  }
  const lastCommentId = all.findLast((comment) => !isOurs(comment))?.id ?? id;
  return { id, lastCommentId, path, line, isOutdated, diff: redact(all[0]?.diffHunk ?? ''), comments };
}
