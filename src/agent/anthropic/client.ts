import type Anthropic from '@anthropic-ai/sdk';
import type { Endpoint } from '../../base/connections/endpoint';

export type Client = Pick<Anthropic, 'messages' | 'models'>;

/** Makes the SDK's client. The SDK is large, so it loads with the first request. */
export async function createClient({ key, url, headers = {}, fetch }: Endpoint): Promise<Client> {
  const { BaseAnthropic, Messages, Models } = await import('./sdk');
  const base = new BaseAnthropic({
    apiKey: key,
    baseURL: url,
    // No custom header replaces the key. A gateway that takes it as x-api-key gets it only there.
    defaultHeaders: { ...headers, Authorization: headers['x-api-key'] === key ? null : `Bearer ${key}` },
    fetch: fetch && ((address, init) => fetch(address instanceof Request ? address.url : address, init)),
    // The loop retries, where the user can see the wait and stop it.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
  return { messages: new Messages(base), models: new Models(base) };
}
