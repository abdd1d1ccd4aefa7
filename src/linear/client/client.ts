import { LinearGraphQLClient } from '@linear/sdk';
import pRetry from 'p-retry';
import * as z from 'zod';
import type { Fetch } from '../../base/connections/endpoint';
import { failedAs } from '../../base/failure';
import { timeLimit } from '../../base/waiting';
import { connectionFailure, isRateLimit, linearFailure, refusalFailure, refusalIn } from './failures';
import type { Operation } from './operations';
import type { RateLimit } from './rate-limit';

const RATE_LIMIT_ATTEMPTS = 4;
const RETRY_PAUSE_MS = 200;

export interface Authorization {
  header(): Promise<string>;
  /** Only an app has this. It makes the next `header` another than the one that was rejected. */
  renew?(rejected: string): void;
}

export interface Connection {
  url: string;
  authorization: Authorization;
  timeoutMs: number;
  fetch: Fetch;
}

type Request = <T>(operation: Operation<T>, variables: Record<string, unknown>, signal?: AbortSignal) => Promise<T>;

export interface Client {
  /** Sends a query, and once more if the network or the server failed. */
  read: Request;
  /**
   * Sends a mutation. When it is unknown whether it landed, or its id is taken, `readBack` looks for the result, and
   * the mutation is sent again only if there is none.
   */
  write: <T>(
    operation: Operation<T>,
    variables: Record<string, unknown>,
    readBack: () => Promise<T | undefined>,
    signal?: AbortSignal,
  ) => Promise<T>;
}

export function createClient({ url, authorization, timeoutMs, fetch }: Connection, rateLimit: RateLimit): Client {
  const send: Request = async ({ query, reply }, variables, signal = new AbortController().signal) => {
    let isRenewed = false;
    for (let attempt = 0; attempt < RATE_LIMIT_ATTEMPTS; attempt++) {
      await rateLimit.pass(query, signal);
      const header = await authorization.header();
      // The SDK takes a signal for each client, not for each call.
      const client = new LinearGraphQLClient(url, {
        headers: { Authorization: header },
        redirect: 'manual',
        fetch,
        signal: AbortSignal.any([signal, timeLimit(timeoutMs)]),
      });
      try {
        const { data, headers } = await client.rawRequest(query, variables);
        rateLimit.note(query, headers, false);
        return reply.parse(data);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof z.ZodError) {
          throw linearFailure('unexpected', `Linear’s reply has an unexpected shape. ${z.prettifyError(error)}`);
        }
        const refusal = refusalIn(error);
        if (!refusal) throw connectionFailure(error);
        rateLimit.note(query, refusal.headers, isRateLimit(refusal));
        if (isRateLimit(refusal)) continue;
        const failure = refusalFailure(refusal);
        if (!authorization.renew || isRenewed || failure.info.kind !== 'unauthorized') throw failure;
        authorization.renew(header);
        isRenewed = true;
      }
    }
    throw rateLimit.failure(query);
  };

  return {
    read: (operation, variables, signal) =>
      pRetry(() => send(operation, variables, signal), {
        retries: 1,
        minTimeout: RETRY_PAUSE_MS,
        shouldRetry: ({ error }) => failedAs(error, 'offline', 'unavailable'),
        signal,
      }),
    async write(operation, variables, readBack, signal) {
      for (let attempt = 1; ; attempt++) {
        try {
          return await send(operation, variables, signal);
        } catch (error) {
          if (!failedAs(error, 'offline', 'unavailable', 'conflict')) throw error;
          const landed = await readBack();
          if (landed !== undefined) return landed;
          if (attempt === 2 || error.info.kind === 'conflict') throw error;
        }
      }
    },
  };
}
