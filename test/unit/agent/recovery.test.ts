import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { advanceLive, WORKING } from '../../../src/agent/live';
import { textBlock } from '../../../src/agent/model';
import { httpError, onlyPings, pendingSearch, text, thinking, toolUse, webSearch } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { useChats } from '../chat/fixture';

const page = { url: 'https://example.com/a', title: 'A' };
const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
const write = toolUse('write_file', { file_path: 'new.txt', content: 'x' });
const tool = (name: string, output = {}) => ({
  definition: { name, input_schema: { type: 'object' } },
  prepare: () => ({ line: { verb: name }, run: async () => output }),
});

describe('When Anthropic refuses a request', () => {
  const chats = useChats();
  const notices = ({ transcript }) => transcript.items.flatMap((it) => (it.kind === 'notice' ? it.text : []));
  const latest = () => JSON.stringify(chats.anthropic.requests.at(-1));

  /** From now on, refuses whatever request holds a match. */
  function refuse(pattern: RegExp, message: string | ((request) => string) = 'Something is not right.') {
    chats.anthropic.respondWith((request) => {
      if (!pattern.test(JSON.stringify(request))) return 'Fine.';
      return httpError(400, { message: typeof message === 'string' ? message : message(request) });
    });
  }

  async function underWay() {
    const session = await chats.start(
      {},
      { setup: { toolboxes: [() => [tool('mcp__a__old'), tool('mcp__a__good')]] } },
    );
    chats.anthropic.script([webSearch('q', [page]), text('Cited.', [page]), write], 'Poison in the history.');
    await session.chat.post('Begin', [{ label: 'a.png', content: [image] }]);
    await session.chat.run();
    return session;
  }

  const oldTool = ({ tools }) =>
    `tools.${tools.findIndex(({ name }) => name === 'mcp__a__old')}.custom.input_schema: invalid`;
  for (const [what, pattern, message, notice, stays] of [
    ['a tool that it names', /"name":"mcp__a__old"/, oldTool, /without mcp__a__old$/, /mcp__a__good.*"image"/],
    [
      'thinking',
      /"signature"/,
      'messages.1.content.0: `thinking` blocks cannot be modified',
      /earlier thinking/,
      /Poison/,
    ],
    ['thinking, with no reason given', /"signature"/, undefined, /earlier thinking/, /"image"/],
    ['an image, with no reason given', /"image"/, undefined, /its images/, /An image was here/],
    [
      'options that a gateway lacks',
      /eager_input|cache_control/,
      'cache_control: Extra inputs are not permitted',
      /caching/,
      /Poison/,
    ],
    [
      'some MCP tool, with no reason given',
      /"name":"mcp__a__old"/,
      undefined,
      /mcp__a__good, web fetch, web search/,
      /Poison/,
    ],
    ['anything else in the history', /"text":"Poison/, undefined, /from a summary/, /mcp__a__old.*<summary/],
  ] as const) {
    it(`for ${what}, the chat goes on without it, says so, and keeps its staged edits, also after a reload`, async () => {
      const session = await underWay();
      refuse(pattern, message);
      assert.equal((await session.say('Go on')).reason, 'answered');
      assert.match(notices(session)[0], notice);
      assert.match(latest(), stays);

      const reopened = await session.reopen();
      const before = chats.anthropic.requests.length;
      chats.anthropic.script('Still fine.');
      assert.equal((await reopened.say('And again')).reason, 'answered');
      assert.deepEqual([chats.anthropic.requests.length - before, reopened.area.changes().length], [1, 1]);
      if (!/signature/.test(pattern.source)) assert.doesNotMatch(latest(), pattern);
    });
  }

  it('for web search that the organisation has turned off, also in the middle of a search, the chat goes on', async () => {
    const [fresh, searching] = [await chats.start(), await chats.start()];
    chats.anthropic.respondWith(() => 'Fine.');
    chats.anthropic.script(
      () => (chats.anthropic.configure({ webSearch: false }), ['Looking.', pendingSearch('q', [page])]),
    );
    for (const session of [searching, fresh]) {
      for (const message of ['Go', 'Again']) assert.equal((await session.say(message)).reason, 'answered');
      assert.deepEqual(notices(session), ['Anthropic refused the request, so this chat goes on without web search']);
    }
    assert.equal(chats.anthropic.rejections.splice(0).length, 2);
  });

  it('for a reason that no change mends, the chat is left as it was', async () => {
    const session = await underWay();
    refuse(/./, 'This model needs 30 days of retention.');
    assert.match((await session.say('Go on')).failure.message, /30 days of retention/);
    refuse(/^$/);
    assert.equal((await session.chat.run()).reason, 'answered');
    assert.deepEqual(notices(session), []);
    assert.match(latest(), /web_search.*"image".*"signature".*Poison/);
  });

  for (const message of [
    'input length and `max_tokens` exceed context limit: 190000 + 64000 > 200000',
    "This model's maximum context length is 128000 tokens.",
  ]) {
    it(`with “${message.slice(0, 40)}…”, the chat is summarised, from a shorter copy if need be`, async () => {
      const session = await chats.start();
      chats.anthropic.script('word '.repeat(8000));
      await session.say('Begin');
      refuse(/(word ){5000}/, message);
      assert.equal((await session.say('Go on')).reason, 'answered');
      assert.match(latest(), /<summary/);
    });
  }
});

describe('What is sent back to Anthropic', () => {
  const chats = useChats();

  it('has a failed call’s image in a result that the API takes', async () => {
    const failing = tool('replay', { content: [textBlock('Step 2 failed.'), image], isError: true });
    const { say, transcript } = await chats.start({}, { setup: { toolboxes: [() => [failing]] } });
    chats.anthropic.script(toolUse('replay'), 'I see.');
    assert.equal((await say('Go')).reason, 'answered');
    assert.match(
      JSON.stringify(chats.anthropic.requests[1].messages.at(-1)),
      /This call failed.*Step 2 failed.*"image"/,
    );
    assert.equal(transcript.items.find(({ kind }) => kind === 'tool').status, 'error');
  });

  it('keeps blank text that came before thinking', async () => {
    const { say, transcript } = await chats.start();
    chats.anthropic.script(
      { content: ['\n\n', thinking('Hm.'), ' ', toolUse('list_files')], thinking: false },
      'Done.',
    );
    await say('Go');
    const [, { content }] = chats.anthropic.requests[1].messages;
    assert.deepEqual(
      content.map(({ type }) => type),
      ['text', 'thinking', 'tool_use'],
    );
    assert.equal(transcript.items.filter(({ kind }) => kind === 'text').length, 1);
  });
});

describe('A slow reply', () => {
  const chats = useChats();
  afterEach(() => mock.restoreAll());

  it('shows how much of a long edit has arrived', async () => {
    const { say, progress } = await chats.start();
    chats.anthropic.script(toolUse('write_file', { file_path: 'a', content: 'x'.repeat(140_000) }), 'Done.');
    await say('Go');
    let live = WORKING;
    const shown = progress.map((it) => (live = advanceLive(live, it)).activity);
    assert.ok(shown.includes('Writing an edit (70 KB)'));
    assert.equal(
      chats.anthropic.requests[0].tools.find(({ name }) => name === 'write_file').eager_input_streaming,
      true,
    );
  });

  it('that only pings is given up, and tried again', async () => {
    const { say, progress } = await chats.start();
    chats.anthropic.script(['Half', onlyPings()], () => (mock.restoreAll(), 'Whole.'));
    const real = globalThis.setTimeout;
    const limits = [];
    mock.method(globalThis, 'setTimeout', (call, delay, ...rest) => {
      if (delay === 300_000) limits.push(call);
      return real(call, delay, ...rest);
    });
    const ending = say('Go');
    await eventually(() => progress.some(({ text }) => text === 'Half'));
    limits[0]();
    assert.equal((await ending).reason, 'answered');
    assert.equal(progress.find(({ type }) => type === 'retrying').failure.message, 'Anthropic stopped answering.');
  });

  it('is waited for through an overload of over a minute, and not for ever', async () => {
    const { say, progress } = await chats.start();
    chats.anthropic.respondWith(() => httpError(529));
    const real = globalThis.setTimeout;
    let waited = 0;
    mock.method(globalThis, 'setTimeout', (call, delay, ...rest) => {
      const isRetry = progress.at(-1)?.type === 'retrying' && !progress.at(-1).isHurried && delay >= 1000;
      if (isRetry) [waited, progress.at(-1).isHurried] = [waited + delay, true];
      return real(call, isRetry ? 0 : delay, ...rest);
    });
    assert.equal((await say('Go')).failure.message, 'Anthropic is overloaded.');
    assert.equal(waited, 120_000);
  });
});
