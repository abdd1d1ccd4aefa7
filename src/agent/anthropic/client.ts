import type Anthropic from '@anthropic-ai/sdk';
import type { Endpoint, Fetch } from '../../base/connections/endpoint';

export type Client = Pick<Anthropic, 'messages' | 'models'>;

/** After a redirect, Node 20 can send a text again, but not bytes. */
const resendable = (init?: RequestInit): RequestInit | undefined =>
  Buffer.isBuffer(init?.body) ? { ...init, body: init.body.toString() } : init;

/** `fetch` copies each body in case of a redirect. An address that gave none is spared that, until a request fails. */
function withoutSpareCopies(send: Fetch): typeof fetch {
  const direct = new Set<string>();
  return async (address, init) => {
    const url = address instanceof Request ? address.url : String(address);
    const response = await send(
      url,
      direct.delete(url) ? { ...init, redirect: 'error', window: null } : resendable(init),
    );
    if (!response.redirected) direct.add(url);
    return response;
  };
}

/** Makes the SDK's client. The SDK is large, so it loads with the first request. */
export async function createClient({ key, url, headers = {}, fetch }: Endpoint): Promise<Client> {
  const { BaseAnthropic, Messages, Models } = await import('./sdk');
  // Node loads its `fetch` at the first use, which takes longer than the SDK and should not wait for the request.
  new Headers();
  const base = new BaseAnthropic({
    apiKey: key,
    baseURL: url,
    // No custom header replaces the key. A gateway that takes it as x-api-key gets it only there.
    defaultHeaders: { ...headers, Authorization: headers['x-api-key'] === key ? null : `Bearer ${key}` },
    fetch: withoutSpareCopies(fetch ?? globalThis.fetch),
    // The loop retries, where the user can see the wait and stop it.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
  return { messages: new Messages(base), models: new Models(base) };
}
