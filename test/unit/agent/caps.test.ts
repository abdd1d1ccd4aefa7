import fc from 'fast-check';
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { createAnthropicModel } from '../../../src/agent/anthropic/model';
import { refuseAll } from '../../../src/agent/approval';
import { createCap } from '../../../src/agent/caps';
import { createMemoryJournal, newHeader } from '../../../src/agent/journal/journal';
import { runAgent } from '../../../src/agent/loop';
import { textBlock } from '../../../src/agent/model';
import { defineTool } from '../../../src/agent/tool';
import { cutSocket, gate, httpError, streamError, toolUse, webSearch } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { useChats } from '../chat/fixture';

const page = { url: 'https://example.com/a', title: 'A' };
const moment = { type: 'gate', hold: (hangUp) => Promise.race([hangUp, delay(100)]) };
const now = { 'retry-after-ms': '1' };

describe('The cap', () => {
  const chats = useChats();

  /** By the server's own count, at Sonnet's prices. */
  const billed = () =>
    chats.anthropic.billed.reduce((usd, usage) => {
      const input = usage.input_tokens + usage.cache_creation_input_tokens * 1.25 + usage.cache_read_input_tokens * 0.1;
      return (
        usd + (input * 2 + usage.output_tokens * 10) / 1e6 + (usage.server_tool_use?.web_search_requests ?? 0) / 100
      );
    }, 0);

  it('lowers max_tokens to fit, and pauses when the reply needs more', async () => {
    const { say, chat, area } = await chats.start({}, { limits: { usd: 0.1 } });
    chats.anthropic.respondWith(() => toolUse('write_file', { file_path: 'a', content: 'x'.repeat(100_000) }));
    assert.equal((await say('Go')).reason, 'money_limit');
    assert.equal((await chat.run()).reason, 'money_limit');
    assert.deepEqual([chats.anthropic.requests.length, area.changes()], [2, []]);
    assert.ok(billed() > 0.12 && billed() <= 0.2, String(billed()));
  });

  it('holds for a reply that breaks off each time', async () => {
    const { say } = await chats.start({}, { limits: { usd: 0.5 } });
    chats.anthropic.respondWith(() => ['word '.repeat(100_000), cutSocket()]);
    await say('Go');
    assert.ok(chats.anthropic.requests.length > 1);
    assert.ok(billed() > 0.2 && billed() <= 0.5, String(billed()));
  });

  it('sends nothing if no useful reply fits', async () => {
    assert.equal((await (await chats.start({}, { limits: { usd: 0.02 } })).say('Go')).reason, 'money_limit');
    assert.deepEqual(chats.anthropic.requests, []);
  });

  it('cuts off a search that there is no room for', async () => {
    const { say } = await chats.start({}, { limits: { usd: 0.06 } });
    const held = gate();
    chats.anthropic.script([webSearch('q', [page]), held, 'Found.']);
    assert.equal((await say('Go')).reason, 'money_limit');
    await held.aborted;
  });

  it('is passed by no sequence of replies, breaks, summaries and parallel agents', async () => {
    const look = defineTool({
      name: 'look',
      description: 'Looks.',
      input: z.object({}),
      readOnly: true,
      prepare: () => ({ line: { verb: 'Look' }, run: async () => ({ content: 'seen '.repeat(6000) }) }),
    });
    const search = { type: 'web_search_20250305', name: 'web_search', max_uses: 2 };
    const turn = fc.record({
      kind: fc.constantFrom('calls', 'calls', 'calls', 'searches', 'breaks', 'errs', 'busy', 'too long'),
      tokens: fc.oneof(fc.nat(2_000), fc.nat(90_000)),
    });
    const scene = fc.record({
      turns: fc.array(turn, { minLength: 5, maxLength: 30 }),
      agents: fc.integer({ min: 1, max: 8 }),
      ownCents: fc.integer({ min: 3, max: 200 }),
      sharedCents: fc.integer({ min: 3, max: 400 }),
    });
    const endings = new Set();

    const property = fc.asyncProperty(scene, async ({ turns, agents, ownCents, sharedCents }) => {
      chats.anthropic.reset();
      let next = 0;
      chats.anthropic.respondWith(({ tools, max_tokens }) => {
        const { kind, tokens } = turns[next++ % turns.length];
        const usage = { output_tokens: tokens };
        const words = 'abc '.repeat(Math.min(tokens, max_tokens) + 1);
        if (kind === 'breaks') return [words, streamError()];
        if (kind === 'errs' || kind === 'busy') return httpError(kind === 'errs' ? 500 : 529, { headers: now });
        if (kind === 'too long') return httpError(400, { message: 'prompt is too long' });
        if (!tools) return { content: ['A summary.'], usage };
        return { content: [...(kind === 'searches' ? [webSearch('q', [page]), moment] : []), toolUse('look')], usage };
      });
      const shared = createCap({ usd: sharedCents / 100, tokens: 0 });
      const real = createAnthropicModel({ key: chats.anthropic.apiKey, url: chats.anthropic.url }, 'claude-sonnet-5-6');
      // The waits between retries are not what is tested.
      const send = async (...call) => {
        const reply = await real.send(...call);
        return { ...reply, isBusy: false, failure: reply.failure && { ...reply.failure, retryAt: 0 } };
      };
      await Promise.all(
        Array.from({ length: agents }, async () => {
          const journal = createMemoryJournal(newHeader({ system: 'Work.', tools: [look.definition, search] }));
          journal.append({ type: 'message', text: 'Go', attachments: [], content: [textBlock('Go')] });
          const limits = { steps: 8, usd: ownCents / 100, tokens: 0 };
          const agent = { model: { ...real, send }, journal, tools: [look], approver: refuseAll, redact: String };
          const { reason, isShared } = await runAgent(
            { ...agent, limits, caps: [shared] },
            new AbortController().signal,
          );
          endings.add(`${reason} ${isShared}`);
        }),
      );
      assert.deepEqual(chats.anthropic.rejections, []);
      const cap = Math.min(sharedCents, ownCents * agents) / 100;
      // The server may not have noticed a hang-up yet.
      await eventually(() => assert.ok(billed() <= cap, `$${billed()} was spent under a cap of $${cap}`));
    });
    await fc.assert(property, { seed: 20_270_101, numRuns: 25 });
    assert.ok(endings.has('money_limit true') && endings.has('money_limit undefined'), [...endings].join());
  });
});
