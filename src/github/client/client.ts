import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import pRetry from 'p-retry';
import * as z from 'zod';
import { type Fetch, isSafeAddress } from '../../base/connections/endpoint';
import { Failure, failedAs } from '../../base/failure';
import { timeLimit } from '../../base/waiting';
import { type Token } from '../access';
import { gitHubFailure, rateLimited, refusalOf } from './failures';

// Load this file with import(): it brings Octokit.

const API_VERSION = '2022-11-28';
const TIMEOUT_MS = 30_000;
const RETRY_PAUSE_MS = 200;
const REMEMBERED_REPLIES = 500;
const KEPT_OF_A_DOWNLOAD = 2_000_000;

type Values = Record<string, unknown>;
type Request = <T>(route: string, values: Values, reply: z.ZodType<T>) => Promise<T>;

/**
 * One repository on GitHub. A route is such as `GET /pulls/{pull_number}`, below the repository's own. Reads are sent
 * once more after a fault of the network or the server. Writes never are: see `writeOnce`.
 */
export interface Client {
  rest: Request;
  /** Every row of a list. */
  list<T>(route: string, values: Values, row: z.ZodType<T>): Promise<T[]>;
  /** A query also gets the variables `owner` and `repo`. */
  graphql: Request;
  /** The end of the text that a route redirects to. The token is not sent there. */
  download(route: string, values: Values): Promise<string>;
}

/** Gives clients that share a token, its rate limits and the replies that it has had. */
export type Connection = (repository: string, signal?: AbortSignal) => Client;

/** Sends the token to the API's origin alone, and asks again with each ETag, since a 304 costs no quota. */
function apiFetch(fetch: Fetch, origin: string, token: string): Fetch {
  const replies = new Map<string, { body: string; headers: Headers }>();
  return async (url, init = {}) => {
    const headers = new Headers(init.headers);
    if (new URL(url).origin === origin) headers.set('authorization', `Bearer ${token}`);
    headers.set('x-github-api-version', API_VERSION);
    const key = String(url);
    const known = init.method === 'GET' ? replies.get(key) : undefined;
    if (known) headers.set('if-none-match', known.headers.get('etag') ?? '');
    const signal = AbortSignal.any([timeLimit(TIMEOUT_MS), ...(init.signal ? [init.signal] : [])]);
    const response = await fetch(url, { ...init, headers: Object.fromEntries(headers), signal });
    const isUnchanged = known && response.status === 304;
    if (!response.ok && !isUnchanged) return response;

    // Read here, since Octokit takes a body that breaks off for an empty one.
    const reply = isUnchanged ? known : { body: await response.text(), headers: response.headers };
    if (init.method === 'GET' && reply.headers.has('etag')) {
      replies.delete(key);
      replies.set(key, reply);
      for (const old of [...replies.keys()].slice(0, -REMEMBERED_REPLIES)) replies.delete(old);
    }
    return Object.defineProperty(new Response(reply.body, { headers: [...reply.headers] }), 'url', { value: key });
  };
}

export function connect(api: string, token: Token, fetch: Fetch): Connection {
  const octokit = new (Octokit.plugin(paginateRest))({
    baseUrl: api,
    userAgent: 'throughline',
    request: { fetch: apiFetch(fetch, new URL(api).origin, token.value) },
  });
  /** Nothing is sent before these times: GitHub bans those who keep asking. */
  const limitedUntil = { rest: 0, graphql: 0 };

  return (repository, signal) => {
    const [owner, repo] = repository.split('/');
    const below = (route: string): string => route.replace(/ \/?(.*)/, ' /repos/{owner}/{repo}/$1').replace(/\/$/, '');
    const given = (values: Values, request = {}): Values => ({
      ...values,
      owner,
      repo,
      request: { signal, ...request },
    });

    async function sendOnce(quota: keyof typeof limitedUntil, request: () => Promise<unknown>): Promise<unknown> {
      if (Date.now() < limitedUntil[quota]) throw new Failure(...rateLimited(limitedUntil[quota]));
      try {
        return await request();
      } catch (error) {
        signal?.throwIfAborted();
        const failure = gitHubFailure(error, new URL(api), token.source);
        const { retryAt } = failure.info;
        const isHourly = refusalOf(failure)?.headers['x-ratelimit-remaining'] === '0';
        if (retryAt) Object.assign(limitedUntil, isHourly ? { [quota]: retryAt } : { rest: retryAt, graphql: retryAt });
        throw failure;
      }
    }

    async function send<T>(what: string, reply: z.ZodType<T>, request: () => Promise<unknown>): Promise<T> {
      const data = await pRetry(() => sendOnce(/^(query|mutation)/.test(what) ? 'graphql' : 'rest', request), {
        retries: /^(GET|query)/.test(what) ? 1 : 0,
        minTimeout: RETRY_PAUSE_MS,
        shouldRetry: ({ error }) => isUnanswered(error),
        signal,
      });
      const parsed = reply.safeParse(data);
      if (parsed.success) return parsed.data;
      throw new Failure('unexpected', `GitHub’s reply has an unexpected shape. ${z.prettifyError(parsed.error)}`);
    }

    return {
      rest: (route, values, reply) =>
        send(route, reply, async () => (await octokit.request(below(route), given(values))).data as unknown),
      list: (route, values, row) =>
        send(route, z.array(row), () => octokit.paginate(below(route), given({ ...values, per_page: 100 }))),
      graphql: (query, values, reply) =>
        send(query, reply, () =>
          octokit.graphql(query, query.startsWith('query') ? given(values) : { ...values, request: { signal } }),
        ),
      async download(route, values) {
        const redirect = z.object({ headers: z.object({ location: z.string().refine(isSafeAddress) }) });
        const { headers } = await send(route, redirect, () =>
          octokit.request(below(route), given(values, { redirect: 'manual' })),
        );
        const limit = AbortSignal.any([timeLimit(TIMEOUT_MS), ...(signal ? [signal] : [])]);
        try {
          return await endOf(await fetch(headers.location, { signal: limit }));
        } catch (error) {
          signal?.throwIfAborted();
          throw error instanceof Failure ? error : gitHubFailure(error, new URL(headers.location), token.source);
        }
      },
    };
  };
}

async function endOf({ ok, status, body }: Response): Promise<string> {
  if (!ok || !body) throw new Failure('unavailable', `GitHub’s storage answered HTTP ${status}.`);
  let text = '';
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.length > 2 * KEPT_OF_A_DOWNLOAD) text = text.slice(-KEPT_OF_A_DOWNLOAD);
  }
  return text;
}

const isUnanswered = (error: unknown): boolean => failedAs(error, 'offline', 'unavailable');
