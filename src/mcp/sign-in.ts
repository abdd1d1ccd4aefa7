import { type OAuthClientProvider, UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as z from 'zod';
import type { Fetch } from '../base/connections/endpoint';
import { Failure } from '../base/failure';
import { timeLimit, untilAborted } from '../base/waiting';
import type { Remote } from './config';
import type { Browser } from './consent';
import type { Memory } from './memory';
import { remoteTransport, requireSafe } from './remote';

// Load this file with import(): it brings the MCP SDK, which does discovery, registration, PKCE and refreshing.

const MAX_WAIT_MS = 300_000;

// The SDK's own objects go back to it whole, since it marks each with the server that issued it.
const signInSchema = z.object({
  /** An entry's variables can lead to another server tomorrow, which must not get these tokens. */
  url: z.string(),
  redirectUrl: z.string(),
  client: z.custom<OAuthClientInformationMixed>((it) => 'client_id' in Object(it)).optional(),
  tokens: z.custom<OAuthTokens>((it) => 'access_token' in Object(it)).optional(),
});
type SignIn = z.infer<typeof signInSchema>;

/** Everything is read afresh at each use, since another window may have refreshed the tokens. */
function providerOf(server: Remote, redirectUrl: string, memory: Memory): OAuthClientProvider {
  const slot = memory.secret('sign-in', signInSchema);
  const read = (): Promise<SignIn | undefined> => slot.read().then((it) => (it?.url === server.url ? it : undefined));
  const save = async (more: Partial<SignIn>): Promise<void> =>
    slot.write({ ...(await read()), url: server.url, redirectUrl, ...more });
  const clientId = server.oauth?.clientId;
  let verifier = '';
  return {
    redirectUrl,
    clientMetadata: {
      client_name: 'Throughline',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: async () => (await read())?.client ?? (clientId ? { client_id: clientId } : undefined),
    saveClientInformation: (client) => save({ client }),
    tokens: async () => (await read())?.tokens,
    saveTokens: (tokens) => save({ tokens }),
    invalidateCredentials: (scope) => save({ tokens: undefined, ...(scope === 'all' && { client: undefined }) }),
    saveCodeVerifier: (given) => void (verifier = given),
    codeVerifier: () => verifier,
    // A browser opens only when the user has asked for it.
    redirectToAuthorization: () => undefined,
  };
}

/** Undefined until the user has signed in. `onToken` hears of each token that is used. */
export async function earlierSignIn(
  server: Remote,
  memory: Memory,
  onToken: (token: string) => void,
): Promise<OAuthClientProvider | undefined> {
  const saved = await memory.secret('sign-in', signInSchema).read();
  if (saved?.url !== server.url || !saved.tokens) return undefined;
  const provider = providerOf(server, saved.redirectUrl, memory);
  return {
    ...provider,
    async tokens() {
      const tokens = await provider.tokens();
      if (tokens) onToken(tokens.access_token);
      return tokens;
    },
  };
}

/** Sends the user to the server's own page, and saves the tokens that they come back with. */
export async function signIn(
  server: Remote,
  memory: Memory,
  browser: Browser,
  fetch: Fetch,
  version: string,
): Promise<void> {
  const late = timeLimit(MAX_WAIT_MS);
  const signal = AbortSignal.any([browser.signal, late]);
  const listener = createServer();
  await once(listener.listen(server.oauth?.callbackPort ?? 0, '127.0.0.1'), 'listening');
  const client = new Client({ name: 'throughline', version });
  try {
    const state = crypto.randomUUID();
    const answer = answerAt(listener, state);
    // A client that was registered by hand names its address, and other tools use this one.
    const host = server.oauth?.callbackPort ? 'localhost' : '127.0.0.1';
    const redirectUrl = await browser.addressOf(`http://${host}:${(listener.address() as AddressInfo).port}/callback`);
    const provider = providerOf(server, redirectUrl, memory);
    // An earlier registration has another port.
    await provider.invalidateCredentials?.('all');
    const transport = remoteTransport(server, fetch, {
      ...provider,
      state: () => state,
      redirectToAuthorization(url) {
        requireSafe(url, server);
        return browser.open(url.href);
      },
    });
    // Some servers let anyone connect, and ask only when their tools are listed.
    const asking = client.connect(transport).then(() => client.listTools());
    const isSentAway = await untilAborted(asking, signal).then(
      () => false,
      (error: unknown) => {
        if (error instanceof UnauthorizedError) return true;
        throw error;
      },
    );
    if (!isSentAway) return;
    const { code, error } = await untilAborted(answer, signal);
    if (!code) throw new Failure('refused', `It answered: ${error}`);
    await untilAborted(transport.finishAuth(code), signal);
  } catch (error) {
    throw late.aborted ? new Failure('unavailable', 'Nothing came back from the browser in five minutes') : error;
  } finally {
    listener.close();
    await client.close();
  }
}

/** Any program or page can call this address, so only an answer with our `state` counts. */
function answerAt(listener: Server, state: string): Promise<{ code: string | null; error: string }> {
  return new Promise((resolve) => {
    listener.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.split('?').slice(1).join('?'));
      const isOurs = query.get('state') === state;
      response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
      response.end(
        isOurs
          ? 'You can close this tab and go back to Throughline.'
          : 'This is not the sign-in that Throughline began.',
      );
      if (isOurs)
        resolve({ code: query.get('code'), error: query.get('error_description') ?? query.get('error') ?? 'nothing' });
    });
  });
}
