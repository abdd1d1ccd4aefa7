import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { accept } from '../../../src/workspace/changes/decisions';
import { partsOf } from '../../../src/workspace/changes/review';
import { git, gitRepository } from '../../support/temp';
import { editOf, useChats } from './fixture';

const THREE = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' };
const shoutAll = ['a', 'b', 'c'].map((it) => editOf(`${it}.txt`, it, it.toUpperCase()));
const all = ({ text }) => Object.keys(THREE).map(text).join('');
const ends = ({ transcript }) =>
  transcript.items.filter(({ kind }) => kind === 'end').map(({ accepted, undo }) => `${accepted} ${undo}`);
const lastNotice = ({ transcript }) => transcript.items.findLast(({ kind }) => kind === 'notice').text;

describe('Undo', () => {
  const chats = useChats();
  beforeEach(() => chats.anthropic.respondWith(() => 'Noted.'));

  it('belongs to the turn that made the edit, however many messages and reloads came before it was accepted', async () => {
    let session = await chats.start(THREE);
    await session.calls(...shoutAll);
    for (let file = 0; file < 3; file++) {
      const [review] = await session.area.reviews();
      await accept(session.area, review.change.file, partsOf(review), session.transcript.current.turn);
      await session.say('A note');
      session = await session.reopen();
    }
    assert.deepEqual(ends(session), ['3 possible', '0 nothing', '0 nothing', '0 nothing']);
    assert.deepEqual(await session.undo(1), []);
    assert.equal(all(session), 'a\nb\nc\n');
    assert.equal(ends(session)[0], '3 done');
  });

  it('tells apart the hunks and the move that three turns staged in one file, when they are accepted at once', async () => {
    let session = await chats.start({ 'a.txt': 'one\n-\n-\ntwo\n' });
    await session.edit('a.txt', 'one', 'ONE');
    await session.call('move_file', { file_path: 'a.txt', new_path: 'b.txt' });
    await session.edit('b.txt', 'two', 'TWO');
    session = await session.reopen();
    await session.acceptAll();
    assert.equal(session.text('b.txt'), 'ONE\n-\n-\nTWO\n');
    assert.deepEqual(ends(session), ['1 possible', '1 possible', '1 possible']);
    await session.undo(3);
    assert.equal(session.text('b.txt'), 'ONE\n-\n-\ntwo\n');
    await session.undo(2);
    await session.undo(1);
    assert.equal(session.text('a.txt'), 'one\n-\n-\ntwo\n');
    assert.equal(existsSync(session.path('b.txt')), false);
  });

  it('says that stashed edits are not in the files, and works once they are back', async () => {
    const folder = gitRepository(THREE);
    const session = await chats.start({}, { folder });
    await session.calls(...shoutAll);
    await session.acceptAll();
    git(folder, 'stash');
    assert.deepEqual(await session.undo(1), ['a.txt', 'b.txt', 'c.txt']);
    assert.match(lastNotice(session), /^Nothing was undone\. .* not in your files now, as after a stash/);
    assert.deepEqual(ends(session), ['3 possible']);

    git(folder, 'stash', 'pop');
    assert.deepEqual(await session.undo(1), []);
    assert.equal(all(session), 'a\nb\nc\n');
    assert.equal((await session.say('Still there?')).reason, 'answered');
  });

  it('says which lines a later turn has changed, and finishes once that turn is undone', async () => {
    let session = await chats.start(THREE);
    await session.calls(...shoutAll);
    await session.acceptAll();
    await session.edit('b.txt', 'B', 'later');
    await session.acceptAll();
    assert.deepEqual(await session.undo(1), ['b.txt']);
    assert.equal(all(session), 'a\nlater\nc\n');
    assert.match(lastNotice(session), /^Undid changes in a\.txt, c\.txt\. .*changed since in b\.txt.*tried again/);
    assert.deepEqual(ends(session), ['3 partly', '1 possible']);

    // What was undone is not undone a second time.
    writeFileSync(session.path('a.txt'), 'A\n');
    session = await session.reopen();
    await session.undo(2);
    assert.deepEqual(await session.undo(1), []);
    assert.equal(all(session), 'A\nb\nc\n');
    assert.deepEqual(ends(session), ['3 done', '1 done']);
  });
});

describe('Staged changes', () => {
  const chats = useChats();
  beforeEach(() => chats.anthropic.respondWith(() => 'Noted.'));
  const names = async ({ area }) => (await area.reviews()).map(({ name }) => name);

  it('are back with their branch, after a question on one that already has them or lacks their files', async () => {
    const folder = gitRepository(THREE);
    git(folder, 'switch', '-c', 'other');
    writeFileSync(`${folder}/a.txt`, 'A\n');
    git(folder, 'rm', 'b.txt', 'c.txt');
    git(folder, 'commit', '-am', 'Elsewhere');
    git(folder, 'switch', '-');

    let session = await chats.start({}, { folder });
    await session.calls(shoutAll[0], shoutAll[1], ['delete_file', { file_path: 'c.txt' }]);
    git(folder, 'switch', 'other');
    session = await session.reopen();
    await session.say('What is on this branch?');
    git(folder, 'switch', '-');
    assert.deepEqual(await names(session), ['a.txt', 'b.txt', 'c.txt']);
    await session.acceptAll();
    assert.equal(git(folder, 'diff', '--name-status'), 'M\ta.txt\nM\tb.txt\nD\tc.txt');
  });

  it('are forgotten once the user has made them by hand on that branch', async () => {
    const folder = gitRepository(THREE);
    const session = await chats.start({}, { folder });
    await session.calls(shoutAll[0]);
    writeFileSync(session.path('a.txt'), 'A\n');
    await session.say('I did it myself');
    git(folder, 'restore', '.');
    assert.deepEqual(await names(session), []);
  });
});
