import assert from 'node:assert/strict';
import { textOf } from '../../../src/agent/model';
import { gate, httpError, toolUse } from '../../stand-ins/anthropic';
import { useChats } from './fixture';

const explore = (question: string) => toolUse('explore', { question });
const isExplorer = ({ tools }) => !tools.some(({ name }) => name === 'explore');

describe('explore', () => {
  const chats = useChats();
  const toolItems = ({ transcript }) => transcript.items.filter(({ kind }) => kind === 'tool');

  it('answers several questions at once, each in its own context, and counts their cost', async () => {
    const session = await chats.start({ 'a.txt': 'a needle\n' });
    const gates = { first: gate(), second: gate() };
    chats.anthropic.script([explore('first'), explore('second')]);
    chats.anthropic.respondWith((request) => {
      if (!isExplorer(request)) return 'Done.';
      const question = textOf(request.messages[0].content);
      if (request.messages.length > 1) return { content: [`About ${question}.`], usage: { output_tokens: 10_000 } };
      return [
        gates[question],
        toolUse('read_file', { file_path: 'a.txt' }),
        toolUse('delete_file', { file_path: 'a.txt' }),
      ];
    });
    const ending = session.say('A private request');
    await Promise.all([gates.first.reached, gates.second.reached]);
    gates.second.release();
    gates.first.release();
    await ending;

    assert.deepEqual(
      toolItems(session).map(({ line, output }) => [line.verb, output]),
      [
        ['Explored', 'About first.'],
        ['Explored', 'About second.'],
      ],
    );
    assert.match(toolItems(session)[0].line.remark, /^\$0\.1\d$/);
    const { requests, billed } = chats.anthropic;
    const explorers = requests.filter(isExplorer);
    assert.equal(
      explorers[0].tools.map(({ name }) => name).join(' '),
      'read_file list_files search_files get_issue search_issues search_docs',
    );
    assert.doesNotMatch(JSON.stringify(explorers), /private request|"ttl"/);
    assert.doesNotMatch(JSON.stringify(requests.at(-1)), /needle/);
    assert.deepEqual(await session.area.reviews(), []);
    const output = billed.reduce((sum, usage) => sum + usage.output_tokens, 0);
    assert.equal(session.transcript.items.at(-1).spend.output, output);
    assert.equal((await session.reopen()).transcript.spend.output, output);
    assert.equal(session.chat.scope.seen.size, 0);
  });

  it('stops at the cap of the turn', async () => {
    const session = await chats.start({}, { limits: { usd: 0.5 } });
    chats.anthropic.script([explore('first'), explore('second'), explore('third')]);
    chats.anthropic.respondWith(() => ({ content: [toolUse('list_files')], usage: { output_tokens: 6_000 } }));
    assert.equal((await session.say('Go.')).reason, 'money_limit');
    const { usd } = session.transcript.spend;
    assert.ok(usd > 0.4 && usd <= 0.5, `$${usd}`);
    assert.match(toolItems(session)[0].output, /no answer\. The spending limit/);
  });

  it('is told to answer before its steps run out, and reports a failure as one', async () => {
    const session = await chats.start();
    chats.anthropic.script([explore('first')], httpError(404), [explore('second')]);
    chats.anthropic.respondWith((request) =>
      !isExplorer(request) || /no steps left/.test(JSON.stringify(request.messages.at(-1)))
        ? 'So far.'
        : toolUse('list_files'),
    );
    await session.say('Go.');
    assert.deepEqual(
      toolItems(session).map(({ status }) => status),
      ['error', 'done'],
    );
  });

  it('ends with Stop, and keeps what it had cost', async () => {
    const session = await chats.start();
    const held = gate();
    chats.anthropic.script(explore('first'), { content: [toolUse('list_files')], usage: { output_tokens: 9_000 } }, [
      'So',
      held,
    ]);
    const ending = session.say('Go.');
    await held.reached;
    await session.chat.stop();
    await held.aborted;
    assert.equal((await ending).reason, 'stopped');
    assert.ok(session.transcript.spend.output > 9_000);
  });
});
