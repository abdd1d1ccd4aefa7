import * as z from 'zod';
import { networkFailure } from '../../base/connections/failures';
import { Failure } from '../../base/failure';
import { shorten } from '../../base/text';

const SHORTEST_WAIT_MS = 1_000;
const USUAL_WAIT_MS = 60_000;

const headersSchema = z.record(z.string(), z.coerce.string());
const errorsSchema = z.array(
  z.union([
    z.object({ type: z.string().optional(), field: z.string().optional(), message: z.string().optional() }),
    z.string().transform((message) => ({ type: undefined, field: undefined, message })),
  ]),
);
const bodySchema = z.object({ message: z.string().optional(), errors: errorsSchema.optional() });
const httpErrorSchema = z.object({
  response: z.object({ status: z.number(), headers: headersSchema, data: z.unknown().optional() }),
});
const graphqlErrorSchema = z.object({ headers: headersSchema, errors: errorsSchema });

/** GraphQL answers 200, and says by a type what REST says by a status. */
const STATUS_OF_TYPE: Partial<Record<string, number>> = {
  RATE_LIMITED: 429,
  RATE_LIMIT: 429,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
};

/** GitHub's answer to a request that it did not carry out. */
interface Refusal {
  status: number;
  headers: Partial<Record<string, string>>;
  data: unknown;
  /** GitHub's own words. Empty if the answer is not in its format. */
  said: string;
}

/** A failure that GitHub answered, for callers to whom a status means something. */
class GitHubFailure extends Failure {
  constructor(
    readonly refusal: Refusal,
    ...failure: ConstructorParameters<typeof Failure>
  ) {
    super(...failure);
  }
}

export const refusalOf = (error: unknown): Refusal | undefined =>
  error instanceof GitHubFailure ? error.refusal : undefined;

function refusalIn(error: unknown): Refusal | undefined {
  const graphql = graphqlErrorSchema.safeParse(error).data;
  const status = STATUS_OF_TYPE[graphql?.errors[0]?.type ?? ''] ?? 422;
  const answer = graphql
    ? { status, headers: graphql.headers, data: { errors: graphql.errors } }
    : httpErrorSchema.safeParse(error).data?.response;
  if (!answer) return undefined;
  const { message, errors = [] } = bodySchema.safeParse(answer.data).data ?? {};
  const details = errors.flatMap((it) => it.message ?? (it.field ? `${it.field} is not valid` : []));
  const said = shorten(details.join(' ') || (message ?? ''), 500).replace(/\.$/, '');
  return { ...answer, data: answer.data, said };
}

/** When requests may go on, if this is a rate limit. */
function retryTime({ status, headers, said }: Refusal): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const after = Number(headers['retry-after']);
  const reset = Number(headers['x-ratelimit-reset']);
  if (after >= 0) return Date.now() + Math.max(after * 1000, SHORTEST_WAIT_MS);
  if (headers['x-ratelimit-remaining'] === '0' && reset) return Math.max(reset * 1000, Date.now() + SHORTEST_WAIT_MS);
  return status === 429 || /rate limit/i.test(said) ? Date.now() + USUAL_WAIT_MS : undefined;
}

export const rateLimited = (retryAt = Date.now() + USUAL_WAIT_MS): ConstructorParameters<typeof Failure> => [
  'rate_limited',
  'GitHub’s rate limit was reached. Nothing is lost.',
  { code: 'github_rate_limit', retryAt },
];

export const tokenRejected = (source: string): ConstructorParameters<typeof Failure> => [
  'unauthorized',
  `GitHub rejected the token from ${source}. It may have expired: renew it, then try again.`,
  { code: 'github_sign_in' },
];

/** What Octokit threw, in the user's words. `source` says where the token came from. */
export function gitHubFailure(error: unknown, { host }: URL, source: string): Failure {
  const refusal = refusalIn(error);
  if (!refusal) {
    return networkFailure(error) ?? new Failure('offline', `GitHub cannot be reached at ${host}. Check your network.`);
  }
  const { status, said } = refusal;
  const failure = (...parts: ConstructorParameters<typeof Failure>): Failure => new GitHubFailure(refusal, ...parts);
  const retryAt = retryTime(refusal);
  if (retryAt) return failure(...rateLimited(retryAt));
  if (status === 401) return failure(...tokenRejected(source));
  if (status === 403 && !said) {
    const message =
      'A proxy or gateway on the way to GitHub blocked the request (HTTP 403). Ask its owner to allow it.';
    return failure('unauthorized', message, { fix: 'proxy' });
  }
  if (status === 403) {
    const fix = 'It needs to write contents and pull requests, and to read checks, statuses and actions.';
    const message = `GitHub does not allow this to the token from ${source}: ${said}. ${fix}`;
    return failure('unauthorized', message, { code: 'github_read_only' });
  }
  if (status === 404) {
    const fix = `Check the remote’s address, and that the token from ${source} has access.`;
    return failure('not_found', `GitHub has no such repository or pull request. ${fix}`);
  }
  if (status >= 500) return failure('unavailable', `GitHub is having trouble (HTTP ${status}). Try again later.`);
  return failure(status === 409 ? 'conflict' : 'refused', `GitHub refused: ${said || `HTTP ${status}`}.`);
}
