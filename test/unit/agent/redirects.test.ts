import assert from 'node:assert/strict';
import { createAnthropicModel } from '../../../src/agent/anthropic/model';
import { isTransient } from '../../../src/base/failure';
import { startAnthropic } from '../../stand-ins/anthropic';
import { sendJson, serve } from '../../stand-ins/http';

describe('A gateway that redirects', () => {
  it('is followed, also if it only begins to in the middle of a chat', async () => {
    const anthropic = await startAnthropic();
    let hasMoved = false;
    const gateway = await serve(async ({ url }, response) => {
      if (hasMoved) response.writeHead(307, { location: anthropic.url + url }).end();
      else sendJson(response, 404, {});
    });
    // A redirect to another origin drops the Authorization header.
    const endpoint = { key: anthropic.apiKey, url: gateway.url, headers: { 'x-api-key': anthropic.apiKey } };
    const model = createAnthropicModel(endpoint, 'claude-sonnet-5-6');
    const content = [{ type: 'text' as const, text: 'Say “hi”\n' }];
    const request = { system: 'Be brief.', tools: [], messages: [{ role: 'user' as const, content }] };
    const send = () => model.send(request, () => undefined, new AbortController().signal);
    try {
      assert.equal((await send()).failure?.kind, 'not_found');
      hasMoved = true;
      assert.ok(isTransient((await send()).failure!), 'The loop tries again');

      anthropic.script('One.', 'Two.');
      assert.deepEqual([(await send()).stopReason, (await send()).stopReason], ['end_turn', 'end_turn']);
      assert.deepEqual(anthropic.requests.at(-1)!.messages, request.messages);
    } finally {
      await Promise.all([gateway.close(), anthropic.close()]);
    }
  });
});
