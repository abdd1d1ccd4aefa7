import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as reply from '../../stand-ins/anthropic';
import { assistant, page, readFile, resultFor, search, user, useStandIn } from './anthropic-client';

const text = (text, more = {}) => ({ type: 'text', text, ...more });
const call = (id) => ({ type: 'tool_use', id, name: 'read_file', input: {} });
const result = (id, more = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'ok', ...more });
const searching = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'q' } };
const system = (content) => ({ role: 'system', content });
const chat = (...messages) => ({ messages: [user('Hi'), ...messages] });
const marked = (ttl) => text('Rule', { cache_control: { type: 'ephemeral', ttl } });

function strict(properties, more = {}) {
  const input_schema = { type: 'object', properties, additionalProperties: false, ...more };
  return { tools: [{ name: 'tool', strict: true, input_schema }] };
}
const many = (count, schema) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`p${i}`, schema]));

function image(width, media_type = 'image/png') {
  const bytes = readFileSync('media/icon.png');
  bytes.writeUInt32BE(width, 16);
  return { type: 'image', source: { type: 'base64', media_type, data: bytes.toString('base64') } };
}
const images = (...content) => ({ messages: [user(content)] });

// prettier-ignore
const refused = [
  ['a call with no result', chat(assistant([call('a'), call('b')]), user([result('a')])), /without `tool_result`.*: b$/],
  ['a call at the very end', chat(assistant([call('a')])), /without `tool_result`/],
  ['text before a result', chat(assistant([call('a')]), user([text('Hm'), result('a')])), /without `tool_result`/],
  ['a result with no call', chat(assistant('Yes'), user([result('a')])), /unexpected `tool_use_id`/],
  ['two results for one call', chat(assistant([call('a')]), user([result('a'), result('a')])), /unexpected/],
  ['a call id used twice', chat(assistant([call('a'), call('a')]), user([result('a')])), /unique/],
  ['an empty error result', chat(assistant([call('a')]), user([result('a', { content: '', is_error: true })])), /empty/],
  ['status beside is_error', chat(assistant([call('a')]), user([result('a', { status: 'failed', is_error: true })])), /status/],
  ['text while a search is pending', chat(assistant([searching, call('a')]), user([result('a'), text('Note')])), /only `tool_result`/],
  ['a message after a paused search', chat(assistant([searching]), user('Note')), /only `tool_result`/],
  ['a search whose result was dropped', chat(assistant([searching, call('a')]), user([result('a')]), assistant('So'), user('And?')), /must come first/],
  ['a pending search whose tool is gone', { ...chat(assistant([searching])), tools: [] }, /stay declared/],
  ['prefill', chat(assistant('The answer is')), /prefill/],
  ['a system message first', { messages: [system('Rule'), user('Hi')] }, /system message/],
  ['a system message between call and result', chat(assistant([call('a')]), system('Rule'), user([result('a')])), /without/],
  ['blank text', { messages: [user([text(' \n')])] }, /non-whitespace/],
  ['an empty message', chat(assistant([]), user('Hi')), /non-empty content/],
  ['half of a surrogate pair', { messages: [user('🧵'.slice(0, 1))] }, /surrogate/],
  ['an unknown field on a block', { messages: [user([text('Hi', { id: 1 })])] }, /messages.0.content.0.*"id"/],
  ['citations on user text', { messages: [user([text('Hi', { citations: [{}] })])] }, /citations/],
  ['a document from the assistant', chat(assistant([{ type: 'document', source: {} }]), user('Hi')), /messages.1.content.0/],
  ['temperature', { temperature: 1 }, /temperature/],
  ['forced tool choice', { tool_choice: { type: 'any' } }, /tool_choice/],
  ['a retired model', { model: 'claude-sonnet-4-5' }, /retired/],
  ['an unknown model', { model: 'claude-unknown' }, /not a known model/],
  ['max_tokens above the limit', { max_tokens: 128_001 }, /max_tokens/],
  ['a thinking budget on a current model', { thinking: { type: 'enabled', budget_tokens: 2000 } }, /thinking.type/],
  ['adaptive thinking on an older model', { model: 'claude-haiku-4-5', thinking: { type: 'adaptive' } }, /thinking.type/],
  ['a small thinking budget', { model: 'claude-haiku-4-5', thinking: { type: 'enabled', budget_tokens: 9 } }, /budget/],
  ['effort on an older model', { model: 'claude-haiku-4-5', output_config: { effort: 'low' } }, /effort/],
  ['a beta option without its header', { thinking: { type: 'adaptive', display: 'updates' } }, /needs the beta/],
  ['a tool name with a dot', { tools: [{ ...readFile, name: 'a.b' }] }, /tools.0.name/],
  ['two tools of one name', { tools: [readFile, readFile] }, /unique/],
  ['an open object in a strict schema', strict({ a: { type: 'object' } }), /additionalProperties/],
  ['a bound in a strict schema', strict({ a: { type: 'array', items: { type: 'number', minimum: 0 } } }), /minimum/],
  ['minItems of 2 in a strict schema', strict({ a: { type: 'array', minItems: 2 } }), /minItems/],
  ['a recursive strict schema', strict({ a: { $ref: '#' } }), /recursive/],
  ['25 optional strict parameters', strict(many(25, { type: 'string' })), /24 optional/],
  ['17 strict unions', strict(many(17, { type: ['string', 'null'] })), /16 union/],
  ['allowed and blocked domains', { tools: [{ ...search, allowed_domains: ['a.org'], blocked_domains: ['b.org'] }] }, /not both/],
  ['filtered search without code execution', { model: 'claude-haiku-4-5' }, /allowed_callers/],
  ['five cache breakpoints', { system: Array(4).fill(marked()), cache_control: { type: 'ephemeral' } }, /maximum of 4/],
  ['a 1h marker after a 5m one', { system: [marked('5m'), marked('1h')] }, /1h/],
  ['an image of 8,001 px', images(image(8001)), /8000 pixels/],
  ['a large image among 21', images(image(2001), ...Array(20).fill(image(9))), /2000 pixels/],
  ['an image of another type than stated', images(image(9, 'image/jpeg')), /not a valid image\/jpeg/],
];

// prettier-ignore
const accepted = [
  ['results and text in adjacent messages', chat(assistant([call('a'), call('b')]), user([result('b')]), user([result('a')]), user('Note'))],
  ['a system message after a user turn', chat(system('Rule'))],
  ['forced tool choice on Haiku', { model: 'claude-haiku-5-5', tool_choice: { type: 'any' } }],
  ['bounds in a schema that is not strict', { tools: [{ ...readFile, input_schema: { type: 'object', minProperties: 1 } }] }],
  ['a strict schema with a reference', strict({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { type: 'string' } } })],
  ['an image of 8,000 px', images(image(8000))],
];

describe('The rules of the Anthropic stand-in', () => {
  const api = useStandIn();
  beforeEach(() => api.standIn.respondWith(() => 'Fine'));

  async function assertRefused(request, reason) {
    await assert.rejects(api.send(request), { status: 400, type: 'invalid_request_error' });
    assert.match(api.standIn.rejections.at(-1), reason);
  }

  async function assertAccepted(request) {
    assert.equal((await api.send(request)).content.at(-1).text, 'Fine');
  }

  for (const [name, request, reason] of refused) it(`refuse ${name}`, () => assertRefused(request, reason));
  for (const [name, request] of accepted) it(`accept ${name}`, () => assertAccepted(request));

  it('refuse a wrong key and an unknown version', async () => {
    await assert.rejects(api.client({ apiKey: 'wrong' }).models.list(), { status: 401, type: 'authentication_error' });
    await assert.rejects(api.client({ defaultHeaders: { 'anthropic-version': '1' } }).models.list(), { status: 400 });
  });

  it('refuse a prompt past the context window', async () => {
    api.standIn.configure({ contextWindow: 1000 });
    await assertAccepted({ messages: [user('word '.repeat(500))] });
    await assertRefused({ messages: [user('word '.repeat(1000))] }, /^prompt is too long: \d+ tokens > 1000 maximum$/);
  });

  describe('for history', () => {
    const changed = /bound to a different conversation/;
    const dropThinking = (message) => message.content.shift();
    let request;

    beforeEach(async () => {
      const searched = [reply.webSearch('http', [page]), reply.text('See this.', [page]), reply.toolUse('read_file')];
      api.standIn.script(searched, 'Second', 'Third');
      request = { system: 'Be brief.', messages: [user('One')] };
      for (const next of [(message) => [resultFor(message)], () => 'Three', () => 'Four']) {
        const message = await api.send(request);
        request.messages.push(assistant(message.content), user(next(message)));
      }
      request = JSON.parse(JSON.stringify(request));
    });

    it('refuse a changed system prompt', () => assertRefused({ ...request, system: 'Be kind.' }, changed));
    it('refuse changed tools', () => assertRefused({ ...request, tools: [search] }, changed));

    it('refuse a trimmed tool result, naming the first block that it breaks', async () => {
      request.messages[2].content[0].content = 'o';
      await assertRefused(request, /^messages\.3\.content\.0: .*bound to a different conversation/);
    });

    it('refuse thinking dropped from the middle', async () => {
      dropThinking(request.messages[3]);
      await assertRefused(request, changed);
    });

    it('refuse an edited thought', async () => {
      request.messages[5].content[0].thinking = 'Other';
      await assertRefused(request, /Invalid `signature`/);
    });

    it('refuse altered search results and citations', async () => {
      request.messages[1].content[3].citations[0].encrypted_index = 'x';
      await assertRefused(request, /encrypted_index/);
      delete request.messages[1].content[2].content[0].encrypted_content;
      await assertRefused(request, /encrypted_content/);
    });

    it('accept all thinking dropped up to some point', async () => {
      dropThinking(request.messages[1]);
      await assertAccepted(request);
    });

    it('accept moved cache markers, split messages and another model', async () => {
      request.messages[0] = user([text('One', { cache_control: { type: 'ephemeral' } })]);
      request.messages.splice(1, 1, ...request.messages[1].content.map((block) => assistant([block])));
      await assertAccepted({ ...request, system: [text('Be brief.')], model: 'claude-opus-5-6' });
    });
  });
});
