import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { findOperation } from './description';
import { named, readOperation } from './graphql';
import { type Answer, type Context, handlers, notAllowed, notFound, refusal } from './rest';

/** An hour's requests. REST and GraphQL are counted apart. Set `used` to `limit` to run out. */
export const createQuota = () => ({ limit: 5000, used: 0, reset: Math.floor(Date.now() / 1000) + 3600 });

export type Service = Pick<Context, 'repositories' | 'logAddress'> & {
  quota: Record<'core' | 'graphql', ReturnType<typeof createQuota>>;
  /** Enterprise Server lacks merge-async. */
  hasMergeAsync: boolean;
  /** Whatever broke the published descriptions, in a request or a reply. Tests assert that it is empty. */
  rejections: string[];
};

const restRoot = '/api/v3';
const overLimit = 'API rate limit exceeded for user.';

/** A request to the REST or the GraphQL API: its name, and how to answer it. */
export function readApiRequest(request: IncomingMessage, url: URL, sent, service: Service) {
  const { method = '', headers } = request;
  const graphql = url.pathname === '/api/graphql' ? readOperation(sent) : undefined;
  const path = url.pathname.startsWith(restRoot) ? url.pathname.slice(restRoot.length) : '';
  const operation = findOperation(method, path);
  const name = graphql?.name ?? operation?.name ?? `${method} ${url.pathname}`;
  const resource = graphql ? 'graphql' : 'core';
  const note = (problems: string[]) => service.rejections.push(...problems.map((it) => `${name}: ${it}`));

  function answerRest(grant: Context['grant']): Answer {
    if (!operation) return (note(['No such operation is published, or extracted.']), notFound);
    const values = { ...Object.fromEntries(url.searchParams), ...operation.values };
    const problems = operation.requestProblems(values, sent);
    if (headers['x-github-api-version'] !== '2022-11-28') problems.push('It names no version of the API.');
    if (!headers['user-agent']) problems.push('It has no user agent.');
    if (problems.length) return (note(problems), refusal(422, `Invalid request. ${problems.join(' ')}`));

    const repository = named(service.repositories, `${values.owner}/${values.repo}`);
    if (!repository?.roleOf(grant.login) || (name.includes('async') && !service.hasMergeAsync)) return notFound;
    if (repository.formerNames.includes(`${values.owner}/${values.repo}`)) {
      const location = url.href.replace(`${values.owner}/${values.repo}`, repository.name);
      return { ...refusal(method === 'GET' ? 301 : 307, 'Moved Permanently'), headers: { location } };
    }
    const context = { ...service, grant, repository, url };
    const answer = method === 'GET' || grant.canWrite ? handlers[name]({ ...values, ...sent }, context) : notAllowed;
    const checked = operation.checkedReply(answer.status, answer.body);
    note(checked.problems.map((problem) => `Its reply: ${problem}`));
    if (method !== 'GET' || answer.status !== 200) return { ...answer, body: checked.reply };
    const etag = `W/"${createHash('sha1').update(JSON.stringify(checked.reply)).digest('hex')}"`;
    if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    return { status: 200, body: checked.reply, headers: { ...answer.headers, etag } };
  }

  function answerGraphql(grant: Context['grant']): Answer {
    const { body, problems } = graphql!.run(service.repositories, grant);
    note(problems);
    return { status: 200, body };
  }

  function answer(grant: Context['grant'] | undefined): Answer {
    if (!grant) return refusal(401, 'Bad credentials');
    const quota = service.quota[resource];
    const limited = graphql
      ? { status: 200, body: { errors: [{ type: 'RATE_LIMITED', message: overLimit }] } }
      : refusal(403, overLimit);
    const given: Answer = quota.used >= quota.limit ? limited : (graphql ? answerGraphql : answerRest)(grant);
    if (given !== limited && given.status !== 304) quota.used += 1;
    const usage = Object.entries({ ...quota, remaining: quota.limit - quota.used, resource });
    const usageHeaders = Object.fromEntries(usage.map(([key, value]) => [`x-ratelimit-${key}`, String(value)]));
    return { ...given, headers: { ...given.headers, ...usageHeaders } };
  }

  return { name, isWrite: graphql?.isWrite ?? method !== 'GET', answer };
}
