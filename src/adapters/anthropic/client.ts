import type Anthropic from '@anthropic-ai/sdk';
import type { Endpoint } from '../../core/endpoint';

export type Client = Pick<Anthropic, 'messages' | 'models'>;

/** The SDK is large, so it loads with the first request. */
export async function createClient({ key, url }: Endpoint): Promise<Client> {
  const { BaseAnthropic, Messages, Models } = await import('./sdk');
  const base = new BaseAnthropic({
    apiKey: key,
    baseURL: url,
    // ANTHROPIC_CUSTOM_HEADERS would otherwise replace the key that the user gave us.
    defaultHeaders: { Authorization: `Bearer ${key}` },
    // The loop retries, where the user can see the wait and stop it.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
  return { messages: new Messages(base), models: new Models(base) };
}
