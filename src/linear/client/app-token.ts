import * as z from 'zod';
import type { Fetch } from '../../base/connections/endpoint';
import { parseJson } from '../../base/json';
import { timeLimit } from '../../base/waiting';
import type { Authorization } from './client';
import { connectionFailure, linearFailure } from './failures';

/** Asking for other scopes revokes every token of the app, so these must never vary. */
const SCOPES = 'read,write,app:assignable,app:mentionable';
const TIMEOUT_MS = 30_000;
/** The part of its life after which a token is replaced. */
const USED_UP = 0.9;

const tokenSchema = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.number().positive() });
const refusalSchema = z.object({ error: z.string(), error_description: z.string().optional() });

/** An OAuth application of the workspace's own, with client credentials turned on. */
export interface LinearApp {
  clientId: string;
  clientSecret: string;
}

/** Gets the app's token at its first use, and a new one when that is old or has been rejected. It is kept only in memory. */
export function appAuthorization({ clientId, clientSecret }: LinearApp, url: string, fetch: Fetch): Authorization {
  let token: { header: string; renewAt: number } | undefined;
  let asking: Promise<string> | undefined;

  async function ask(): Promise<string> {
    const form = { grant_type: 'client_credentials', scope: SCOPES, client_id: clientId, client_secret: clientSecret };
    const request = { method: 'POST', body: new URLSearchParams(form), redirect: 'manual' } as const;
    const { status, text } = await fetch(new URL('/oauth/token', url), { ...request, signal: timeLimit(TIMEOUT_MS) })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error: unknown) => Promise.reject(connectionFailure(error)));
    const granted = parseJson(text, tokenSchema);
    if (granted) {
      token = { header: `Bearer ${granted.access_token}`, renewAt: Date.now() + granted.expires_in * 1000 * USED_UP };
      return token.header;
    }
    const refusal = status === 400 || status === 401 ? parseJson(text, refusalSchema) : undefined;
    if (!refusal) throw linearFailure('unavailable', `Linear gave the app no token (HTTP ${status}).`);
    const said = refusal.error_description ?? refusal.error;
    throw linearFailure(
      'unauthorized',
      `Linear gave the app no token: ${said}. Are client credentials turned on for it?`,
    );
  }

  return {
    header: async () =>
      token && Date.now() < token.renewAt ? token.header : (asking ??= ask().finally(() => (asking = undefined))),
    renew(rejected) {
      if (token?.header === rejected) token = undefined;
    },
  };
}
