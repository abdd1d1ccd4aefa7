import assert from 'node:assert/strict';
import { latestPlan, openQuestion } from '../../../src/agent/journal/questions';
import { exportChat } from '../../../src/chat/history';
import { gate, pendingSearch, toolUse } from '../../stand-ins/anthropic';
import { useChats } from './fixture';

const ask = (question = 'Which store?') =>
  toolUse('ask_user', { question, options: ['Redis', ' Redis ', '', 'Postgres'] });
const plan = (...statuses: string[]) =>
  toolUse('update_plan', { steps: statuses.map((status, index) => ({ text: `Step ${index + 1}`, status })) });

describe('a question to the user', () => {
  const chats = useChats();
  const lastBlocks = () => chats.anthropic.requests.at(-1).messages.at(-1).content;
  const results = () => lastBlocks().map((block) => block.content?.map(({ text }) => text).join(' ') ?? block.text);

  it('ends the turn, outlives the process, and gets the next message as its result', async () => {
    const first = await chats.start({ 'a.txt': 'one\n' });
    chats.anthropic.script([ask(), toolUse('read_file', { file_path: 'a.txt' }), ask('And which port?')]);
    assert.equal((await first.say('Add sessions.')).reason, 'question');

    const later = await first.reopen();
    assert.deepEqual(openQuestion(later.journal.entries), { text: 'Which store?', options: ['Redis', 'Postgres'] });
    assert.deepEqual(
      later.transcript.items.map(({ kind }) => kind),
      ['message', 'question', 'tool', 'tool', 'end'],
    );
    chats.anthropic.script('Using Postgres.', 'You are welcome.');
    assert.equal((await later.say('Postgres')).reason, 'answered');
    assert.deepEqual(results(), ['The user answered: Postgres', '1\tone', 'Not asked. Ask one question at a time.']);
    assert.equal(openQuestion(later.journal.entries), undefined);
    assert.equal((await later.say('Thanks.')).reason, 'answered');
    assert.deepEqual(results(), ['Thanks.']);
    assert.match(exportChat(later.journal), /Which store\?\n- Redis\n- Postgres\n\n[^]*## You\n\nPostgres/);
  });

  it('takes no message for the answer that was written before it was shown', async () => {
    const { chat, say } = await chats.start();
    const held = gate();
    chats.anthropic.script(['Let me ask.', held, ask()], 'Fine.');
    const ending = say('Add sessions.');
    await held.reached;
    await chat.post('Yes, go ahead.');
    held.release();
    assert.equal((await ending).reason, 'answered');
    assert.match(results()[0], /^No answer was given/);
    assert.equal(results()[1], 'Yes, go ahead.');
  });

  it('says that there was no answer when the chat goes on without one', async () => {
    const { chat, say } = await chats.start();
    chats.anthropic.script(ask(), 'I assumed Redis.', 'Good.');
    await say('Add sessions.');
    await chat.run();
    assert.match(results()[0], /^No answer was given/);
    assert.equal((await say('Postgres')).reason, 'answered');
    assert.deepEqual(results(), ['Postgres']);
  });

  it('is answered also while a web search is still open', async () => {
    const { say } = await chats.start();
    chats.anthropic.script([pendingSearch('session stores', []), ask()], 'Postgres it is.', 'Done.');
    await say('Add sessions.');
    assert.equal((await say('Postgres')).reason, 'answered');
    assert.match(JSON.stringify(chats.anthropic.requests[1].messages.at(-1)), /The user answered.*Postgres/);
  });

  it('keeps the latest checklist, and shows no key in it or in a question', async () => {
    const { say, journal, transcript } = await chats.start();
    const key = chats.anthropic.apiKey;
    chats.anthropic.script(
      plan('doing', 'pending'),
      [plan('done', 'doing'), plan()],
      [
        toolUse('update_plan', { steps: [{ text: key, status: 'done' }] }),
        toolUse('ask_user', { question: key, options: [key] }),
      ],
    );
    await say('Go.');
    const plans = transcript.items.filter(({ kind }) => kind === 'plan');
    assert.deepEqual(
      plans.map(({ isLatest, steps }) => [isLatest, steps.map(({ status }) => status).join()]),
      [
        [false, 'doing,pending'],
        [false, 'done,doing'],
        [true, 'done'],
      ],
    );
    assert.deepEqual(latestPlan(journal.entries), plans[2].steps);
    assert.match(results()[1], /Give 1 to 30/);
    assert.ok(!JSON.stringify(transcript.items).includes(key));
  });
});
