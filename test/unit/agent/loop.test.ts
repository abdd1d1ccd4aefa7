import assert from 'node:assert/strict';
import * as z from 'zod';
import { defineTool } from '../../../src/agent/tool';
import { sleep } from '../../../src/base/waiting';
import {
  cutToolUse,
  gate,
  pauseTurn,
  pendingSearch,
  refusal,
  text,
  thinking,
  toolUse,
  webSearch,
} from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { useChats } from '../chat/fixture';

const page = { url: 'https://example.com/docs', title: 'Docs' };
const read = (file_path = 'a.txt') => toolUse('read_file', { file_path });
const tool = (name, readOnly, prepare) =>
  defineTool({ name, description: name, input: z.object({}), readOnly, prepare });
const withTools = (...tools) => ({ setup: { toolboxes: [() => tools] } });

describe('A turn', () => {
  const chats = useChats();

  it('streams thinking and text, and makes no request but the one that was asked for', async () => {
    const { say, progress, transcript } = await chats.start();
    chats.anthropic.script([thinking('Weighing it up'), text('Hello there, this is the answer.')]);
    assert.deepEqual(await say('Hi'), { reason: 'answered' });

    const streamed = (type) => progress.filter((event) => event.type === type).map((event) => event.text);
    assert.equal(streamed('thinking').join(''), 'Weighing it up');
    assert.equal(streamed('text').join(''), 'Hello there, this is the answer.');
    assert.ok(streamed('text').length > 1);
    assert.deepEqual(
      transcript.items.map(({ kind }) => kind),
      ['message', 'thinking', 'text', 'end'],
    );
    assert.equal(chats.anthropic.requests.length, 1);
  });

  it('answers every call of one reply, also unknown tools and bad arguments', async () => {
    const { calls } = await chats.start({ 'a.txt': 'one\n' });
    const [good, unknown, bad] = await calls(
      ['read_file', { file_path: 'a.txt' }],
      ['fly', {}],
      ['read_file', { path: 1 }],
    );
    assert.equal(good.text, '1\tone');
    assert.match(unknown.text, /fly is not available/);
    assert.match(bad.text, /Fix the arguments[^]*file_path/);
    assert.deepEqual([good.isError, unknown.isError, bad.isError], [false, true, true]);
  });

  it('runs reads together and effects in order', async () => {
    const events = [];
    const traced = (name, readOnly) =>
      tool(name, readOnly, () => ({
        line: { verb: name },
        async run() {
          events.push(`+${name}`);
          await new Promise(setImmediate);
          events.push(`-${name}`);
          return { content: name };
        },
      }));
    const { calls } = await chats.start({}, withTools(traced('r', true), traced('w', false)));
    await calls(['r', {}], ['r', {}], ['w', {}], ['w', {}], ['r', {}]);
    assert.equal(events.join(' '), '+r +r -r -r +w -w +w -w +r -r');
  });

  it('sends results in the order of their calls, also when a later read ends first', async () => {
    const fastEnded = gate();
    const waiting = (name, wait) =>
      tool(name, true, () => ({ line: { verb: name }, run: async () => (await wait(), { content: name }) }));
    const slow = waiting('slow', () => fastEnded.hold(new Promise(() => {})).then(() => new Promise(setImmediate)));
    const { calls } = await chats.start({}, withTools(slow, waiting('fast', fastEnded.release)));
    await calls(['slow', {}], ['fast', {}]);
    assert.match(JSON.stringify(chats.anthropic.requests[1].messages.at(-1)), /slow.*fast/);
  });

  it('runs a gated tool only with consent, and passes a refusal’s note on', async () => {
    const ran = [];
    const approval = { kind: 'command', title: 'Run?', fields: [], choices: [{ id: 'run', label: 'Run' }] };
    const gated = tool('gated', false, () => ({
      line: { verb: 'Run' },
      approval,
      run: async ({ values }) => (ran.push(values), { content: 'ok' }),
    }));
    const verdicts = [
      { approved: false, note: 'Use the other one.' },
      { approved: true, choice: 'run', values: { a: 'edited' } },
    ];
    const { calls } = await chats.start(
      {},
      { setup: { toolboxes: [() => [gated]], approver: { decide: async () => verdicts.shift() } } },
    );
    const [declined] = await calls(['gated', {}], ['gated', {}]);
    assert.match(declined.text, /declined.*Use the other one/);
    assert.deepEqual(ran, [{ a: 'edited' }]);
  });

  it('reads its earlier steps from the prompt cache', async () => {
    const { say, journal } = await chats.start({ 'a.txt': 'word '.repeat(2000) });
    chats.anthropic.script(
      read(),
      Array.from({ length: 15 }, () => read()),
      read(),
      'Done.',
    );
    await say('Go');
    const spends = journal.entries.filter(({ type }) => type === 'reply').map(({ spend }) => spend);
    assert.equal(spends.length, 4);
    for (const [index, spend] of spends.slice(1).entries()) {
      assert.equal(spend.cacheRead, spends[index].cacheRead + spends[index].cacheWrite);
      assert.ok(spend.cacheRead > 0);
    }
  });

  it('works on a server without the Models API', async () => {
    chats.anthropic.configure({ modelsApi: false });
    chats.anthropic.script('Hi.');
    assert.equal((await (await chats.start()).say('Hi')).reason, 'answered');
  });

  it('shows a web search with its cited sources, and counts it', async () => {
    const { say, transcript } = await chats.start();
    chats.anthropic.script([webSearch('csrf', [page]), text('Use '), text('tokens', [page]), text('.')]);
    await say('How?');
    const [search, answer] = transcript.items.filter(({ kind }) => kind === 'tool' || kind === 'text');
    assert.deepEqual(search.line, { verb: 'Searched the web', subject: 'csrf', remark: '1 result' });
    assert.deepEqual(answer, { kind: 'text', text: 'Use tokens.', sources: [page] });
    assert.equal(transcript.spend.searches, 1);
    assert.equal(chats.anthropic.requests[0].tools.at(-1).max_uses, 3);
  });

  describe('stop reasons', () => {
    it('stages nothing from a call cut off by max_tokens, tells the model why, and gives up after two retries', async () => {
      const { say, area } = await chats.start();
      const cut = () => cutToolUse('write_file', { file_path: 'big.txt', content: 'line\n'.repeat(50) });
      chats.anthropic.script(cut(), cut(), cut());
      assert.equal((await say('Write it')).reason, 'truncated');
      assert.deepEqual(area.changes(), []);
      assert.equal(chats.anthropic.requests.length, 3);
      assert.match(chats.lastText(), /hit the output limit/);
    });

    it('keeps text that was cut off, and continues after it', async () => {
      const { say, chat, transcript } = await chats.start();
      chats.anthropic.script({ content: ['First half'], stopReason: 'max_tokens' }, 'Second half');
      assert.equal((await say('Explain')).reason, 'truncated');
      assert.equal((await chat.run()).reason, 'answered');
      assert.deepEqual(
        transcript.items.filter(({ kind }) => kind === 'text').map((item) => item.text),
        ['First half', 'Second half'],
      );
      assert.equal(transcript.items.filter(({ kind }) => kind === 'end').length, 1);
    });

    it('resumes pause_turn with no text of its own, holding a typed message until it may be sent', async () => {
      const { say, chat } = await chats.start();
      chats.anthropic.script(
        async () => (await chat.post('Also this'), pauseTurn(pendingSearch('q', [page]))),
        'Found it.',
        'And that too.',
      );
      assert.equal((await say('Search')).reason, 'answered');
      assert.equal(chats.anthropic.requests[1].messages.at(-1).role, 'assistant');
      assert.equal(chats.lastText(), 'Also this');
    });

    it('sends only results while a search is pending beside a call', async () => {
      const { say, chat } = await chats.start({ 'a.txt': 'a' });
      chats.anthropic.script(
        async () => (await chat.post('Later'), [pendingSearch('q', [page]), read()]),
        'One.',
        'Two.',
      );
      await say('Go');
      assert.deepEqual(
        chats.anthropic.requests[1].messages.at(-1).content.map(({ type }) => type),
        ['tool_result'],
      );
      assert.equal(chats.lastText(), 'Later');
    });

    it('ends an endless pause_turn', async () => {
      const { say } = await chats.start();
      chats.anthropic.respondWith(() => pauseTurn(webSearch('again', [page])));
      assert.equal((await say('Search')).reason, 'search_limit');
      assert.equal(chats.anthropic.requests.length, 6);
    });

    it('discards a refusal without retrying, and takes the next message, also in the middle of a search', async () => {
      const { say, area } = await chats.start();
      const write = toolUse('write_file', { file_path: 'x', content: 'x' });
      chats.anthropic.script(pauseTurn(pendingSearch('q', [page])), refusal('cyber', 'Partial words', write), 'Fine.');
      assert.equal((await say('One')).reason, 'refused');
      assert.equal((await say('Two')).reason, 'answered');
      assert.deepEqual(area.changes(), []);
      assert.match(chats.lastText(), /Two$/);
      assert.doesNotMatch(chats.sent(), /Partial words/);
    });

    for (const stopReason of ['schema_enforcement_failed', 'a_reason_from_the_future']) {
      it(`runs nothing after ${stopReason}, and can retry`, async () => {
        const { say, chat, area } = await chats.start();
        chats.anthropic.script(
          { content: [toolUse('write_file', { file_path: 'x', content: 'x' })], stopReason },
          'Fine.',
        );
        assert.match((await say('Go')).failure.message, new RegExp(stopReason));
        assert.equal((await chat.run()).reason, 'answered');
        assert.deepEqual(area.changes(), []);
      });
    }

    it('takes stop_sequence as an answer, and follows an empty reply with a new message', async () => {
      const { say, chat } = await chats.start();
      chats.anthropic.script({ content: [] }, { content: ['Here.'], stopReason: 'stop_sequence' });
      assert.equal((await say('Go')).reason, 'empty');
      assert.equal((await chat.run()).reason, 'answered');
      assert.match(chats.lastText(), /Continue/);
    });
  });

  describe('limits', () => {
    const endless = (usage = {}) => chats.anthropic.respondWith(() => ({ content: [read()], usage }));

    it('pauses at the step limit, and Continue gives it as many again', async () => {
      const { say, chat } = await chats.start({ 'a.txt': 'a' }, { limits: { steps: 3 } });
      endless();
      assert.equal((await say('Go')).reason, 'step_limit');
      assert.equal((await chat.run()).reason, 'step_limit');
      assert.equal(chats.anthropic.requests.length, 6);
    });

    it('pauses close to the money limit, and under it', async () => {
      const { say, transcript } = await chats.start({ 'a.txt': 'a' });
      endless({ output_tokens: 200_000 });
      assert.equal((await say('Go')).reason, 'money_limit');
      assert.ok(transcript.spend.usd > 4.9 && transcript.spend.usd <= 5);
    });

    it('shows an unknown price as unknown and caps by tokens, unless a setting gives the price', async () => {
      chats.anthropic.configure({ extraModels: ['house-model'] });
      endless({ output_tokens: 100_000 });
      const unknown = await chats.start({ 'a.txt': 'a' }, { model: 'house-model', limits: { tokens: 150_000 } });
      assert.equal((await unknown.say('Go')).reason, 'token_limit');
      assert.equal(unknown.transcript.spend.usd, null);

      const priced = await chats.start(
        { 'a.txt': 'a' },
        { model: 'house-model', prices: { 'house-model': { input: 0, output: 60 } } },
      );
      assert.equal((await priced.say('Go')).reason, 'money_limit');
      assert.ok(priced.transcript.spend.usd > 4.8 && priced.transcript.spend.usd <= 5);
    });

    it('bills input, output, cache reads, cache writes and searches, by turn and by chat', async () => {
      const { say, transcript } = await chats.start();
      const usage = {
        input_tokens: 1e5,
        output_tokens: 1e4,
        cache_read_input_tokens: 5e4,
        cache_creation_input_tokens: 2e4,
      };
      chats.anthropic.respondWith(() => ({ content: [webSearch('q', [page]), 'Hi'], usage }));
      await say('One');
      await say('Two');
      assert.equal(transcript.items.at(-1).spend.usd.toFixed(4), (0.2 + 0.1 + 0.01 + 0.05 + 0.01).toFixed(4));
      assert.equal(transcript.spend.usd.toFixed(4), '0.7400');
    });
  });

  describe('Stop', () => {
    it('hangs up mid-stream, keeps the words on screen and counts their cost', async () => {
      const { say, chat, transcript, progress } = await chats.start();
      const hold = gate();
      chats.anthropic.script(['Half a thought', hold], 'Next.');
      const ending = say('Go');
      await eventually(() =>
        progress
          .map((event) => event.text)
          .join('')
          .endsWith('Half a thought'),
      );
      await chat.stop();
      await hold.aborted;
      assert.equal((await ending).reason, 'stopped');
      assert.equal(transcript.items.at(-2).text, 'Half a thought');
      assert.ok(transcript.spend.usd > 0);
      assert.equal((await say('Again')).reason, 'answered');
    });

    it('gives each of two calls one result when it lands in the first, and the chat goes on, also after a reload', async () => {
      let runs = 0;
      const slow = tool('slow', false, (_, signal) => ({
        line: { verb: 'Wait' },
        run: () => (runs++, sleep(1e6, signal)),
      }));
      let session = await chats.start({}, withTools(slow));
      for (const expectedRuns of [1, 2]) {
        chats.anthropic.script([toolUse('slow'), toolUse('slow')], 'Still here.');
        const ending = session.say('Go');
        await eventually(() => runs === expectedRuns);
        await session.chat.stop();
        assert.equal((await ending).reason, 'stopped');
        if (expectedRuns === 2) session = await session.reopen();
        assert.equal((await session.say('Hello?')).reason, 'answered');
      }
      assert.equal(session.journal.entries.filter(({ type }) => type === 'result').length, 4);
      assert.equal(runs, 2);
    });
  });

  it('delivers a message typed while it works at its next step', async () => {
    const { say, chat, transcript } = await chats.start({ 'a.txt': 'a' });
    let shownWaiting;
    chats.anthropic.script(async () => {
      await chat.post('Use tabs');
      shownWaiting = transcript.waiting.map((item) => item.text);
      return read();
    }, 'Done.');
    await say('Go');
    assert.deepEqual(shownWaiting, ['Use tabs']);
    assert.deepEqual(
      chats.anthropic.requests[1].messages.at(-1).content.map(({ type }) => type),
      ['tool_result', 'text'],
    );
    assert.deepEqual(
      transcript.items.map(({ kind }) => kind).filter((kind) => kind !== 'thinking'),
      ['message', 'tool', 'message', 'text', 'end'],
    );
  });
});
