import { LinearWebhookClient } from '@linear/sdk/webhooks';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as z from 'zod';
import { describeFailure, Failure } from '../../base/failure';

const MAX_BODY_BYTES = 1_000_000;
const REQUEST_TIMEOUT_MS = 10_000;

const createdSchema = z.object({ action: z.literal('create'), data: z.object({ id: z.string(), teamId: z.string() }) });

const sessionSchema = z.object({
  agentSession: z.object({ id: z.string() }),
  guidance: z.array(z.object({ body: z.string() })).nullish(),
});

interface WebhookOptions {
  secret: string;
  host: string;
  port: number;
  /** These must return at once: Linear is answered when they have. */
  onIssueCreated(issue: { id: string; teamId: string }): void;
  /** `guidance` is what the workspace and the team have written for agents. Only a webhook has it. */
  onSession(id: string, guidance: string[]): void;
}

/** The SDK refuses a body that is too large, wrongly signed or more than a minute old. */
export async function listenForWebhooks(options: WebhookOptions): Promise<{ url: string; close(): void }> {
  const { secret, host, port } = options;
  const handler = new LinearWebhookClient(secret).createHandler({ maxBodyBytes: MAX_BODY_BYTES });
  handler.on('Issue', (payload) => {
    const { data: created } = createdSchema.safeParse(payload);
    if (created) options.onIssueCreated(created.data);
  });
  handler.on('AgentSessionEvent', (payload) => {
    const { data: event } = sessionSchema.safeParse(payload);
    if (event) options.onSession(event.agentSession.id, event.guidance?.map(({ body }) => body) ?? []);
  });

  const timeouts = { requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS };
  const server = createServer(timeouts, (request, response) => void handler(request, response));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Failure('refused', `Cannot listen on port ${port} of ${host}: ${describeFailure(error).message}`);
  }
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    close: () => server.close().closeAllConnections(),
  };
}
