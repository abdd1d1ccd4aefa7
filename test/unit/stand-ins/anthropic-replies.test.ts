import Anthropic from '@anthropic-ai/sdk';
import assert from 'node:assert/strict';
import * as reply from '../../stand-ins/anthropic';
import { assistant, page, resultFor, search, user, useStandIn } from './anthropic-client';

const types = (message) => message.content.map((block) => block.type);

describe('The Anthropic stand-in', () => {
  const api = useStandIn();

  it('streams a signed thinking block, then text in small pieces', async () => {
    const sentence = 'A sentence with 🧵 that is long enough to be cut into pieces.';
    api.standIn.script(sentence);
    const pieces = [];
    const message = await api
      .stream()
      .on('text', (piece) => pieces.push(piece))
      .finalMessage();
    assert.deepEqual(types(message), ['thinking', 'text']);
    assert.ok(pieces.length > 3);
    assert.equal(pieces.join(''), sentence);
    assert.equal(message.stop_reason, 'end_turn');
    assert.deepEqual(api.standIn.requests[0].messages, [user('Hello')]);
  });

  it('answers without a stream too', async () => {
    api.standIn.respondWith((request) => `You asked ${request.model}`);
    const message = await api
      .client()
      .messages.create({ model: 'claude-haiku-4-5', max_tokens: 9, messages: [user('Hi')] });
    assert.deepEqual(message.content, [{ type: 'text', text: 'You asked claude-haiku-4-5', citations: null }]);
  });

  it('shows thoughts only to a request that asks for them', async () => {
    api.standIn.respondWith(() => [reply.thinking('Hmm'), 'Done']);
    assert.equal((await api.send()).content[0].thinking, '');
    assert.equal(
      (await api.send({ thinking: { type: 'adaptive', display: 'summarized' } })).content[0].thinking,
      'Hmm',
    );
  });

  it('names an empty script, and a scripted reply that throws', async () => {
    await assert.rejects(api.send(), { status: 400 });
    api.standIn.script(() => assert.fail('wrong prompt'));
    await assert.rejects(api.send(), { status: 400 });
    assert.match(api.standIn.rejections.join('\n'), /no scripted reply.*\n.*wrong prompt/);
  });

  it('cites searches, bills only those that worked, and stops at max_uses', async () => {
    const searches = [reply.webSearch('a', [page]), reply.webSearch('b', 'unavailable'), reply.webSearch('c', [page])];
    api.standIn.script([...searches, reply.text('See the docs.', [page])]);
    const message = await api.send({ tools: [{ ...search, max_uses: 2 }] });
    const results = message.content.filter((block) => block.type === 'web_search_tool_result');
    assert.deepEqual(
      results.map(({ content }) => content.error_code ?? content[0].url),
      [page.url, 'unavailable', 'max_uses_exceeded'],
    );
    assert.equal(message.content.at(-1).citations[0].url, page.url);
    assert.equal(message.usage.server_tool_use.web_search_requests, 1);
  });

  it('opens the next response with the result of a pending search', async () => {
    api.standIn.script([reply.pendingSearch('http', [page]), reply.toolUse('read_file')], 'Found it', 'Welcome');
    const first = await api.send();
    const messages = [user('Hello'), assistant(first.content), user([resultFor(first)])];
    const second = await api.send({ messages });
    assert.deepEqual(types(second), ['web_search_tool_result', 'thinking', 'text']);
    assert.equal(second.content[0].tool_use_id, first.content[1].id);
    assert.equal(second.content[0].content[0].url, page.url);
    await api.send({ messages: [...messages, assistant(second.content), user('Thanks')] });
  });

  it('resumes a paused turn', async () => {
    api.standIn.script(reply.pendingSearch('http', [page]), reply.pauseTurn('Still looking'), 'Done');
    const messages = [user('Hello')];
    for (const expected of ['pause_turn', 'pause_turn', 'end_turn']) {
      const message = await api.send({ messages });
      assert.equal(message.stop_reason, expected);
      messages.push(assistant(message.content));
    }
  });

  it('refuses, with a category', async () => {
    api.standIn.script(reply.refusal('cyber', 'Here is'));
    const message = await api.send();
    assert.deepEqual([message.stop_reason, message.stop_details.category], ['refusal', 'cyber']);
  });

  it('cuts a tool call so that the SDK sees a valid input with a field missing', async () => {
    api.standIn.script(reply.cutToolUse('write_file', { file_path: 'a.txt', content: 'many lines of text' }));
    const message = await api.send();
    assert.equal(message.stop_reason, 'max_tokens');
    assert.deepEqual(message.content[1].input, { file_path: 'a.txt' });
  });

  it('writes the cache, reads it on the next turn, and misses it when the system prompt changes', async () => {
    api.standIn.respondWith(() => 'Yes');
    const request = { system: 'Be brief. '.repeat(400), cache_control: { type: 'ephemeral' } };
    const first = await api.send(request);
    const second = await api.send({ ...request, messages: [user('Hello'), assistant(first.content), user('More')] });
    assert.ok(first.usage.cache_creation_input_tokens > 1000);
    assert.equal(first.usage.cache_read_input_tokens, 0);
    assert.equal(second.usage.cache_read_input_tokens, first.usage.cache_creation_input_tokens);
    assert.equal((await api.send({ ...request, system: `${request.system}!` })).usage.cache_read_input_tokens, 0);
    assert.equal((await api.send({ ...request, system: 'Too short' })).usage.cache_creation_input_tokens, 0);
  });

  describe('faults', () => {
    it('sends an HTTP error with its code and headers', async () => {
      const errorCode = 'enforced_spend_limit_reached';
      api.standIn.script(reply.httpError(429, { errorCode, headers: { 'retry-after': '7' } }));
      const error = await api.send().catch((error) => error);
      assert.ok(error instanceof Anthropic.RateLimitError);
      assert.deepEqual([error.errorCode, error.headers.get('retry-after')], [errorCode, '7']);
      assert.deepEqual(api.standIn.rejections, []);
    });

    it('breaks a stream in each of three ways', async () => {
      api.standIn.script(['Par', reply.streamError()], ['Par', reply.cutSocket()], ['Par', reply.closeEarly()]);
      await assert.rejects(api.send(), { status: undefined, type: 'overloaded_error' });
      await assert.rejects(api.send(), Anthropic.APIConnectionError);
      await assert.rejects(api.send(), (error) => error.constructor === Anthropic.AnthropicError);
    });

    it('holds a stream until it is released', async () => {
      const gate = reply.gate();
      api.standIn.script(['Before', gate, 'After']);
      const stream = api.stream();
      await Promise.all([gate.reached, stream.emitted('text')]);
      assert.equal(stream.currentMessage.content.at(-1).text, 'Before');
      gate.release();
      assert.equal((await stream.finalMessage()).content.at(-1).text, 'After');
    });

    it('notices a client that hangs up on a held stream', async () => {
      const gate = reply.gate();
      api.standIn.script(['Before', gate]);
      const stream = api.stream();
      await gate.reached;
      stream.abort();
      await assert.rejects(stream.finalMessage(), Anthropic.APIUserAbortError);
      await gate.aborted;
    });

    it('goes offline and comes back at the same address', async () => {
      api.standIn.script('Back');
      api.standIn.goOffline();
      await assert.rejects(api.send(), Anthropic.APIConnectionError);
      api.standIn.goOnline();
      assert.equal((await api.send()).content[1].text, 'Back');
    });
  });

  describe('Models API', () => {
    it('lists models over several pages, retired ones only on request', async () => {
      const first = await api.client().models.list();
      assert.ok(first.hasNextPage());
      const ids = [];
      for await (const model of first) ids.push(model.id);
      assert.equal(ids.length, 8);
      assert.equal(new Set(ids).size, 8);
      const retired = await api.client().models.list({ lifecycle: ['retired'] });
      assert.ok(retired.data.length > 0 && retired.data.every(({ id }) => !ids.includes(id)));
    });

    it('resolves an alias and reports capabilities', async () => {
      const model = await api.client().models.retrieve('claude-haiku-4-5');
      assert.equal(model.id, 'claude-haiku-4-5-20251001');
      assert.equal(model.capabilities.thinking.types.adaptive.supported, false);
    });

    it('can be switched off', async () => {
      api.standIn.configure({ modelsApi: false });
      await assert.rejects(api.client().models.list(), { status: 404 });
      await assert.rejects(api.client().models.retrieve('claude-sonnet-5-6'), { status: 404 });
    });
  });
});
