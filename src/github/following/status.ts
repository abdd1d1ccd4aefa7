import * as z from 'zod';
import { shortKey } from '../../base/storage/files';
import { shorten } from '../../base/text';
import type { Client } from '../client/client';
import { type Pull, readPull, webAddressSchema } from '../client/pulls';
import type { Check, Status } from '../records';
import { isOurs } from './replies';
import { listReviews, type RawThread, readReview, type ReviewState, standingReviews } from './threads';

/** Resolving a thread changes nothing that has an ETag, so open threads are counted again after this long. */
const RECOUNT_MS = 15 * 60_000;
const SUMMARY_BYTES = 1_000;

const link = webAddressSchema.optional().catch(undefined);
const CONCLUSIONS: Partial<Record<string, Check['state']>> = {
  success: 'passed',
  neutral: 'skipped',
  skipped: 'skipped',
  action_required: 'waiting',
  stale: 'waiting',
};

const checkRunSchema = z
  .object({
    id: z.number(),
    name: z.string(),
    status: z.string(),
    conclusion: z.string().nullable(),
    html_url: link,
    output: z.object({ title: z.string().nullable(), summary: z.string().nullable() }),
    app: z.object({ slug: z.string().optional() }).nullable(),
  })
  .transform(({ id, name, status, conclusion, html_url: url, output, app }): Check => ({
    name,
    state: conclusion ? (CONCLUSIONS[conclusion] ?? 'failed') : status === 'waiting' ? 'waiting' : 'pending',
    url,
    summary: shorten([output.title, output.summary].filter(Boolean).join('\n'), SUMMARY_BYTES) || undefined,
    // A job of Actions is its own check run.
    jobId: app?.slug === 'github-actions' ? id : undefined,
  }));

const commitStatusSchema = z
  .object({ context: z.string(), state: z.string(), description: z.string().nullable(), target_url: link })
  .transform(({ context, state, description, target_url: url }): Check => ({
    name: context,
    state: state === 'success' ? 'passed' : state === 'pending' ? 'pending' : 'failed',
    url,
    summary: description ?? undefined,
  }));
const combinedSchema = z.object({ total_count: z.number(), statuses: z.array(commitStatusSchema) });

/** Check runs and commit statuses, which are GitHub's two systems for CI. */
export async function readChecks(client: Client, ref: string): Promise<Check[]> {
  const runs = await client.list('GET /commits/{ref}/check-runs', { ref }, checkRunSchema);
  const statuses: Check[] = [];
  for (let page = 1; ; page++) {
    const reply = await client.rest('GET /commits/{ref}/status', { ref, page, per_page: 100 }, combinedSchema);
    statuses.push(...reply.statuses);
    if (statuses.length >= reply.total_count || reply.statuses.length === 0) return [...runs, ...statuses];
  }
}

function ciOf(checks: Check[]): Status['ci'] {
  const has = (state: Check['state']): boolean => checks.some((check) => check.state === state);
  if (has('failed')) return 'failed';
  if (has('pending') || has('waiting')) return 'pending';
  return has('passed') ? 'passed' : 'none';
}

function mergeabilityOf({ mergeable, mergeState, isDraft }: Pull, isQueued: boolean): Status['mergeability'] {
  if (isQueued) return 'queued';
  if (mergeable === false) return 'conflicts';
  if (mergeState === 'behind') return 'behind';
  if (isDraft || mergeState === 'blocked') return 'blocked';
  return mergeable && mergeState !== 'unknown' ? 'mergeable' : 'unknown';
}

/** A thread that the user began, and in which only they have spoken, is a request of their own. */
function isUnanswered({ comments }: RawThread): boolean {
  const last = comments.at(-1);
  return !last?.viewerDidAuthor || (!isOurs(last) && comments.every((it) => it.viewerDidAuthor));
}

type StatusReader = (client: Client, number: number, isFresh: boolean) => Promise<{ pull: Pull; status: Status }>;

/** Reads what has an ETag each time, which is free while nothing changes, and GraphQL only after a change. */
export function createStatusReader(): StatusReader {
  const known = new Map<string, { signs: string; at: number; review: ReviewState }>();

  return async (client, number, isFresh) => {
    const pull = await readPull(client, number);
    const checks = await readChecks(client, pull.commit);
    const reviews = await listReviews(client, number);
    const signs = JSON.stringify([pull, reviews]);
    let last = known.get(pull.url);
    const mayChangeUnseen = last?.review.isQueued || last?.review.threads.some(({ isResolved }) => !isResolved);
    if (isFresh || last?.signs !== signs || (mayChangeUnseen && Date.now() - last.at >= RECOUNT_MS)) {
      last = { signs, at: Date.now(), review: await readReview(client, number) };
    }
    if (pull.state === 'open') known.set(pull.url, last);
    else known.delete(pull.url);

    const { decision, threads, isQueued, mergeMethods } = last.review;
    const open = threads.filter(({ isResolved }) => !isResolved);
    const requests = standingReviews(reviews).filter(
      (it) => it.state === 'CHANGES_REQUESTED' && it.commit_id === pull.commit,
    );
    const status = {
      commit: pull.commit,
      ci: ciOf(checks),
      checks,
      review: decision,
      openThreads: open.length,
      unanswered: open.filter(isUnanswered).length + requests.length,
      mergeability: mergeabilityOf(pull, isQueued),
      mergeMethods,
    };
    return { pull, status: { ...status, revision: shortKey(JSON.stringify([status, signs, threads])) } };
  };
}
