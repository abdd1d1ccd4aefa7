import fc from 'fast-check';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { createJournalStore } from '../../../src/agent/journal/journal-store';
import { textBlock } from '../../../src/agent/model';
import { createChatSearch, exportChat } from '../../../src/chat/history';
import { httpError, pauseTurn, pendingSearch, toolUse } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { tempFolder } from '../../support/temp';
import { useChats } from './fixture';

const fileOf = ({ storage, journal }) => join(storage, `${journal.header.id}.jsonl`);
const read = (file_path) => toolUse('read_file', { file_path });

describe('A conversation', () => {
  const chats = useChats();

  it('reopens as it was shown, with its staged edits and its switch', async () => {
    const first = await chats.start({ 'a.txt': 'one\n' });
    await first.edit('a.txt', 'one', 'two');
    first.chat.setAcceptsEdits(true);
    const second = await first.reopen();
    assert.deepEqual(JSON.parse(JSON.stringify(second.transcript)), JSON.parse(JSON.stringify(first.transcript)));
    assert.equal(second.chat.acceptsEdits, true);
    await second.acceptAll();
    assert.equal(second.text('a.txt'), 'two\n');
  });

  it('keeps the prompt and tools that it began with when the product’s own have changed', async () => {
    const first = await chats.start();
    chats.anthropic.script('One.', 'Two.');
    await first.say('Hi');
    const second = await first.reopen({
      roots: [first.folder, tempFolder()],
      setup: { language: { problems: () => [] } },
    });
    assert.equal((await second.say('Again')).reason, 'answered');
    const [before, after] = chats.anthropic.requests;
    assert.deepEqual([after.system, after.tools], [before.system, before.tools]);
  });

  it('cut at any byte, reopens into a history that the API accepts', async () => {
    const whole = await chats.start({ 'a.txt': 'één\n', 'AGENTS.md': 'Be brief.' });
    const page = { url: 'https://example.com', title: 'Page' };
    chats.anthropic.script(
      [read('a.txt'), toolUse('edit_file', { file_path: 'a.txt', old_content: 'één', new_content: '二' }), read('b')],
      async () => (await whole.chat.post('And search'), pauseTurn(pendingSearch('q', [page]))),
      [pendingSearch('r', [page]), read('a.txt')],
      'Done.',
      'Searched.',
      { content: ['Cut'], stopReason: 'max_tokens' },
    );
    await whole.say('Change @a.txt');
    await whole.rejectAll();
    await whole.say('More');

    const bytes = readFileSync(fileOf(whole));
    const lineEnds = [...bytes.keys()].filter((at) => bytes[at - 1] === 10);
    const anywhere = fc.sample(fc.integer({ min: lineEnds[0], max: bytes.length }), { seed: 7, numRuns: 25 });
    chats.anthropic.respondWith(() => 'Recovered.');
    for (const length of [...lineEnds, ...anywhere]) {
      const storage = tempFolder();
      cpSync(join(whole.storage, whole.journal.header.id), join(storage, whole.journal.header.id), { recursive: true });
      writeFileSync(fileOf({ ...whole, storage }), bytes.subarray(0, length));
      const cut = await chats.start({}, { folder: whole.folder, storage, id: whole.journal.header.id });
      assert.equal(cut.transcript.idle, true);
      assert.equal((await cut.say('Still there?')).reason, 'answered', `cut at ${length}`);
      assert.match(chats.lastText(), /Still there\?/);
      assert.equal((await cut.reopen()).journal.entries.length, cut.journal.entries.length);
    }
    assert.equal(whole.text('a.txt'), 'één\n');
  });

  it('has one writer at a time, and a reader sees it all', async () => {
    const first = await chats.start();
    chats.anthropic.script('Hello.');
    await first.say('Hi');
    const other = createJournalStore(first.storage);
    const reader = await other.open(first.journal.header.id);
    assert.equal(reader.writable, false);
    assert.equal(reader.entries.length, first.journal.entries.length);
    assert.throws(() => reader.append({ type: 'started' }), /another window/);
    await assert.rejects(other.remove(first.journal.header.id), /another window/);
  });

  it('is never started again over what it holds', async () => {
    const { journals, journal, chat } = await chats.start();
    await chat.post('Precious');
    await journal.close();
    await assert.rejects(journals.create(journal.header), /another window/);
    assert.equal((await journals.read(journal.header.id)).entries[0].text, 'Precious');
  });

  it('can be taken from a living writer, which then writes no more', async () => {
    const first = await chats.start();
    const taker = await first.journals.open(first.journal.header.id, 'by_force');
    await eventually(() => !first.journal.writable);
    assert.throws(() => first.journal.append({ type: 'started' }), /another window/);
    await first.journal.close();
    taker.append({ type: 'mode', acceptEdits: true });
    assert.equal((await first.journals.open(first.journal.header.id)).writable, false);
    await taker.close();
  });

  it('keeps its date when opening it only marks a turn as cut short', async () => {
    const session = await chats.start();
    await session.chat.post('Never answered');
    utimesSync(fileOf(session), 1000, 1000);
    await (await session.reopen()).journal.close();
    assert.equal((await session.journals.read(session.journal.header.id)).entries.at(-1).reason, 'interrupted');
    assert.equal((await session.journals.list())[0].updatedAt, 1_000_000);
  });

  it('stays with a writer that has frozen for half a minute, but not with one that has died', async () => {
    const chat = await chats.start();
    await chat.journal.close();
    async function opensForWriting(pid) {
      const quietSince = new Date(Date.now() - 30_000);
      writeFileSync(`${fileOf(chat)}.pid`, String(pid));
      mkdirSync(`${fileOf(chat)}.lock`, { recursive: true });
      utimesSync(`${fileOf(chat)}.lock`, quietSince, quietSince);
      const journal = await createJournalStore(chat.storage).open(chat.journal.header.id);
      const { writable } = journal;
      await journal.close();
      return writable;
    }
    assert.equal(await opensForWriting(process.pid), false);
    assert.equal(await opensForWriting(spawnSync(process.execPath, ['--version']).pid), true);
  });

  it('is stored for its owner only, with a version', async function () {
    if (process.platform === 'win32') this.skip();
    const session = await chats.start({ 'a.txt': 'one' });
    await session.edit('a.txt', 'one', 'two');
    const paths = readdirSync(session.storage, { recursive: true }).map((name) => join(session.storage, name));
    const modes = paths
      .map((path) => statSync(path))
      .filter((stats) => stats.isFile())
      .map(({ mode }) => mode & 0o777);
    assert.deepEqual(modes, [0o600, 0o600, 0o600, 0o600]);
    assert.equal(JSON.parse(readFileSync(fileOf(session), 'utf8').split('\n')[0]).version, 1);
  });

  describe('history', () => {
    async function twoChats() {
      const storage = tempFolder();
      const csrf = await chats.start({}, { storage });
      const login = await chats.start({}, { storage });
      chats.anthropic.script(
        'Use a synchronizer token.',
        [toolUse('write_file', { file_path: 'a', content: 'a' })],
        'Fixed.',
      );
      await csrf.say('How do I stop CSRF?\nIn detail.');
      await login.say('Fix the login');
      const faults = [];
      return { csrf, login, faults, search: createChatSearch(csrf.journals, (error) => faults.push(error.message)) };
    }

    it('lists, searches, exports and deletes', async () => {
      const { csrf, login, search } = await twoChats();
      const listed = (await search('')).map(({ title, stagedFiles }) => [title, stagedFiles]);
      assert.deepEqual(listed.sort(), [
        ['Fix the login', 1],
        ['How do I stop CSRF?', 0],
      ]);
      assert.deepEqual(
        (await search('SYNCHRONIZER csrf')).map(({ id }) => id),
        [csrf.journal.header.id],
      );
      assert.match(
        exportChat(login.journal),
        /^# Fix the login\n[^]*## You\n\nFix the login\n[^]*- Created a\n\nFixed\.\n$/,
      );

      await login.journal.close();
      await login.journals.remove(login.journal.header.id);
      assert.equal((await search('')).length, 1);
      assert.deepEqual(
        readdirSync(login.storage).filter((name) => name.includes(login.journal.header.id)),
        [],
      );
    });

    it('has the chats of every root, in whatever order the roots are', async () => {
      const { csrf } = await twoChats();
      const reordered = createJournalStore(tempFolder(), csrf.storage);
      assert.equal((await reordered.list()).length, 2);
      assert.equal((await reordered.read(csrf.journal.header.id)).entries.length, csrf.journal.entries.length);
    });

    it('sets a damaged chat aside, says where, and leaves the others alone', async () => {
      const { csrf, search, faults } = await twoChats();
      await csrf.journal.close();
      appendFileSync(fileOf(csrf), 'not json\n{"type":"started"}\n');
      assert.deepEqual(
        (await search('')).map(({ title }) => title),
        ['Fix the login'],
      );
      assert.match(readFileSync(/kept as (.*)\.$/.exec(faults[0])[1], 'utf8'), /synchronizer/);
      assert.ok(!existsSync(fileOf(csrf)));
    });

    it('leaves a chat from a newer version untouched', async () => {
      const { csrf, search, faults } = await twoChats();
      writeFileSync(fileOf(csrf), '{"version":99}\n');
      await search('');
      assert.match(faults[0], /newer Throughline/);
      assert.ok(existsSync(fileOf(csrf)));
    });
  });

  describe('that grows long', () => {
    const issue = { id: 'id', identifier: 'ENG-1', title: 'Title' };
    const setup = { describeIssue: async () => [textBlock('The issue’s own words')] };

    it('is summarised in plain sight and goes on, with the issue and the request intact', async () => {
      chats.anthropic.configure({ contextWindow: 20_000 });
      const { say, transcript, journal } = await chats.start(
        { 'big.txt': 'many words here\n'.repeat(1000) },
        { issue, setup },
      );
      let steps = 0;
      chats.anthropic.respondWith(({ tools }) =>
        !tools ? 'What happened so far.' : ++steps < 9 ? read('big.txt') : 'Done.',
      );
      assert.equal((await say('Read it again and again')).reason, 'answered');

      const opening = JSON.stringify(chats.anthropic.requests.at(-1).messages[0]);
      assert.match(opening, /The issue’s own words.*Read it again and again.*What happened so far/);
      assert.ok(transcript.items.some(({ text }) => /Summarised/.test(text)));
      assert.equal(journal.entries.filter(({ type }) => type === 'reply').length, chats.anthropic.requests.length);
    });

    const overflows = {
      'the prompt is too long': httpError(400, { message: 'prompt is too long: 2 tokens > 1 maximum' }),
      'the reply outgrows the window': { content: ['Half'], stopReason: 'model_context_window_exceeded' },
    };
    for (const [name, overflow] of Object.entries(overflows)) {
      it(`is summarised when ${name}`, async () => {
        const { say } = await chats.start();
        chats.anthropic.script('First answer.', overflow, 'The summary.', 'Second answer.');
        await say('First');
        assert.equal((await say('Second')).reason, 'answered');
        assert.match(chats.lastText(), /^<surroundings[^]*>Second<summary[^]*The summary/);
      });
    }
  });
});
