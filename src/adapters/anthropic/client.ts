import type Anthropic from '@anthropic-ai/sdk';
import type { Endpoint } from '../../core/endpoint';

/** The SDK is large, so it loads with the first request. */
export async function createClient({ key, url }: Endpoint): Promise<Anthropic> {
  const { Anthropic } = await import('@anthropic-ai/sdk');
  return new Anthropic({
    apiKey: key,
    baseURL: url,
    // ANTHROPIC_CUSTOM_HEADERS would otherwise replace the key that the user gave us.
    defaultHeaders: { Authorization: `Bearer ${key}` },
    // The loop retries, where the user can see the wait and stop it.
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });
}
