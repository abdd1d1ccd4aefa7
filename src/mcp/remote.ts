import type { OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type Fetch, isLoopback } from '../base/connections/endpoint';
import { Failure } from '../base/failure';
import type { Remote } from './config';

/** A server names the addresses of its sign-in. Only one on this machine may name another here. */
export function requireSafe(address: URL, server: Remote): void {
  const isSafe = isLoopback(address) ? isLoopback(new URL(server.url)) : address.protocol === 'https:';
  if (!isSafe || !/^https?:$/.test(address.protocol))
    throw new Failure(
      'refused',
      `It names ${address.protocol}//${address.host}, which is no safe address for a sign-in`,
    );
}

export function remoteTransport(
  server: Remote,
  send: Fetch,
  authProvider: OAuthClientProvider | undefined,
): Transport & { finishAuth(code: string): Promise<void> } {
  const url = new URL(server.url);
  // Given to the SDK, the headers would also go to whichever host does the sign-in.
  const fetch: Fetch = async (address, init) => {
    requireSafe(new URL(address), server);
    if (new URL(address).origin !== url.origin) return send(address, init);
    const headers = new Headers(init?.headers);
    for (const [name, value] of Object.entries(server.headers)) headers.set(name, value);
    return send(address, { redirect: 'manual', ...init, headers });
  };
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Repositories still list such servers.
  return new (server.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(url, { fetch, authProvider });
}
