import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { createChatSearch } from '../../../src/chat/history';
import { rewind } from '../../../src/chat/rewind';
import { gate } from '../../stand-ins/anthropic';
import { editOf, useChats } from './fixture';

const FILES = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' };
const all = ({ text }) => Object.keys(FILES).map(text).join('');
const staged = async ({ area }) => (await area.reviews()).map(({ name }) => name);
const texts = ({ transcript }, wanted) =>
  transcript.items.filter(({ kind }) => kind === wanted).map(({ text }) => text);

describe('Going back to an earlier message', () => {
  const chats = useChats();
  beforeEach(() => chats.anthropic.respondWith(() => 'Noted.'));

  async function goBack({ chat, journals, folder, storage }, turn: number) {
    const { id, message } = await rewind(chat, turn, journals);
    return { ...(await chats.start({}, { folder, storage, id })), message };
  }

  it('rewinds the conversation, the files and the staged changes, and keeps the old line in the history', async () => {
    const old = await chats.start(FILES);
    await old.edit('a.txt', 'a', 'A');
    await old.say('A wrong turn');
    await old.calls(editOf('a.txt', 'A', 'AA'), editOf('b.txt', 'b', 'B'));
    await old.acceptAll();
    await old.edit('c.txt', 'c', 'C');

    const line = await goBack(old, 2);
    assert.equal(line.message.text, 'A wrong turn');
    assert.equal(all(line), 'a\nb\nc\n');
    assert.deepEqual([await staged(line), await staged(old)], [['a.txt'], ['c.txt']]);
    assert.equal((await line.say('A better turn')).reason, 'answered');
    const [opening, ...later] = chats.anthropic.requests.at(-1).messages;
    // The first message lists the folder's files.
    assert.doesNotMatch(JSON.stringify(opening), /wrong turn/);
    assert.doesNotMatch(JSON.stringify(later), /wrong turn|b\.txt/);

    const listed = await createChatSearch(old.journals, assert.ifError)('');
    assert.deepEqual(
      listed.map(({ id, wasRewound }) => [id, wasRewound]),
      [
        [line.journal.header.id, false],
        [old.journal.header.id, true],
      ],
    );
    assert.equal((await old.say('Back again')).reason, 'answered');

    await old.journal.close();
    await old.journals.remove(old.journal.header.id);
    const alone = await line.reopen();
    await alone.acceptAll();
    assert.equal(all(alone), 'A\nb\nc\n');
  });

  it('leaves an earlier turn’s edit that was accepted later, with its Undo', async () => {
    const old = await chats.start(FILES);
    await old.edit('a.txt', 'a', 'A');
    await old.edit('b.txt', 'b', 'B');
    await old.acceptAll();
    const line = await goBack(old, 2);
    assert.equal(all(line), 'A\nb\nc\n');
    await line.say('Go on');
    assert.deepEqual(await line.undo(1), []);
    assert.equal(all(line), 'a\nb\nc\n');
    assert.deepEqual(await staged(line), []);
  });

  it('keeps Plan first on', async () => {
    const old = await chats.start(FILES);
    await old.say('Too soon');
    old.chat.setPlanFirst(true);
    assert.equal((await goBack(old, 1)).chat.plansFirst, true);
  });

  it('keeps what the user has typed over since, and says so', async () => {
    const old = await chats.start(FILES);
    await old.calls(editOf('a.txt', 'a', 'A'), editOf('b.txt', 'b', 'B'));
    await old.acceptAll();
    writeFileSync(old.path('b.txt'), 'mine\n');
    const line = await goBack(old, 1);
    assert.equal(all(line), 'a\nmine\nc\n');
    assert.deepEqual(texts(line, 'notice'), ['Going back could not undo the later changes to b.txt']);
    assert.equal((await line.say('Afresh')).reason, 'answered');
  });

  it('stops an agent that is at work, and refuses a turn that does not exist', async () => {
    const old = await chats.start(FILES);
    await old.say('First');
    const hold = gate();
    chats.anthropic.script(['Half', hold]);
    const working = old.say('Second');
    await hold.reached;
    const line = await goBack(old, 2);
    assert.equal((await working).reason, 'stopped');
    assert.deepEqual(texts(line, 'message'), ['First']);
    await assert.rejects(rewind(line.chat, 2, line.journals), /no longer in this chat/);
  });
});
