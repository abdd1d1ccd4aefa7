import * as z from 'zod';
import { Failure } from '../../base/failure';
import { sleep } from '../../base/waiting';
import type { Client } from '../client/client';
import { refusalOf } from '../client/failures';
import { readPull } from '../client/pulls';
import { writeOnce } from '../client/write-once';
import type { MergeMethod } from '../records';
import { readReview } from './threads';

const POLL = { firstMs: 100, longestMs: 3_000, totalMs: 60_000 };

/** Only `merged` is merged. A queue can still turn it down, and `pending` is still being worked on by GitHub. */
export type MergeOutcome = 'merged' | 'enqueued' | 'pending';

export interface MergeChoice {
  /** The head commit that the user saw. No other is merged. */
  commit: string;
  method: MergeMethod;
}

const resultSchema = z.object({
  status: z.enum(['pending', 'merged', 'enqueued', 'failed']),
  details: z.object({ message: z.string(), uuid: z.string().optional(), expected_head_sha: z.string().optional() }),
});
type Result = z.infer<typeof resultSchema>;

const MERGED: Result = { status: 'merged', details: { message: '' } };

export async function mergePull(
  client: Client,
  number: number,
  { commit, method }: MergeChoice,
  signal = new AbortController().signal,
): Promise<MergeOutcome> {
  const notMerged = (why: string, code: 'head_moved' | 'not_mergeable' = 'not_mergeable'): Failure =>
    new Failure(code === 'head_moved' ? 'conflict' : 'refused', `Pull request #${number} was not merged: ${why}`, {
      code,
    });

  /** Throws if the pull request is no longer what the user saw. */
  async function isMerged(): Promise<boolean> {
    const pull = await readPull(client, number);
    if (pull.state === 'merged') return true;
    if (pull.commit === commit) return false;
    throw notMerged('it has new commits since you looked. Review them, then merge again.', 'head_moved');
  }

  if (await isMerged()) return 'merged';
  const { mergeMethods } = await readReview(client, number);
  if (!mergeMethods.includes(method)) throw notMerged(`the repository allows only ${mergeMethods.join(' or ')}.`);

  const fields = { pull_number: number, sha: commit, merge_method: method };
  let result = await writeOnce(
    () => requestMerge(client, fields),
    async () => ((await isMerged()) ? MERGED : undefined),
  );
  if ((result.details.expected_head_sha ?? commit) !== commit) {
    throw notMerged('a merge of another commit is under way. Look again in a moment.', 'head_moved');
  }
  const { uuid } = result.details;
  const deadline = Date.now() + POLL.totalMs;
  for (let pause = POLL.firstMs; result.status === 'pending' && Date.now() < deadline; pause *= 2) {
    await sleep(Math.min(pause, POLL.longestMs), signal);
    const route = 'GET /pulls/{pull_number}/merge-async/{uuid}';
    result = await client.rest(route, { pull_number: number, uuid }, resultSchema);
  }
  if (result.status !== 'failed') return result.status;
  if (await isMerged()) return 'merged';
  throw notMerged(result.details.message);
}

async function requestMerge(client: Client, fields: Record<string, unknown>): Promise<Result> {
  try {
    return await client.rest('PUT /pulls/{pull_number}/merge-async', fields, resultSchema);
  } catch (error) {
    const refusal = refusalOf(error);
    // A request that is pending already, or a draft, is answered with a result.
    const result = resultSchema.safeParse(refusal?.data).data;
    if (result) return result;
    if (refusal?.status !== 404) throw error;
  }
  // Enterprise Server has only the older route, which knows no queue.
  try {
    await client.rest('PUT /pulls/{pull_number}/merge', fields, z.object({ merged: z.literal(true) }));
    return MERGED;
  } catch (error) {
    const { status, said = '' } = refusalOf(error) ?? {};
    if (status !== 405 && status !== 409) throw error;
    return { status: 'failed', details: { message: `${said}.` } };
  }
}
