import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { tempFolder } from '../../support/temp';
import { useChats } from '../chat/fixture';

// This is what users have on disk. A change of format needs a migration, not a change here.
describe('A chat stored in format 1', () => {
  const chats = useChats();

  it('opens whole, with its cost, its staged edit and its undo', async () => {
    const folder = tempFolder({ 'a.txt': 'ONE\n-\ntwo\n' });
    const file = join(folder, 'a.txt');
    const id = '11111111-1111-4111-8111-111111111111';
    const snapshots = {};
    function snapshot(value) {
      const key = createHash('sha256').update(JSON.stringify(value)).digest('hex');
      snapshots[`${id}/${key}`] = JSON.stringify(value);
      return key;
    }
    const change = (start, removed, added) => ({
      file,
      base: snapshot(['ONE\n', '-\n', 'two\n']),
      edits: snapshot({ kind: 'edit', hunks: [{ id: 'h', start, removed: [removed], added: [added] }] }),
    });
    const text = (text) => [{ type: 'text', text }];
    const line = { verb: 'Edited', subject: 'a.txt', isFile: true, added: 2, removed: 2 };
    const spend = { input: 10, output: 5, cacheRead: 0, cacheWrite: 0, searches: 0, usd: 0.25 };
    const reply = (content, stopReason) => ({
      type: 'reply',
      model: 'claude-sonnet-5-6',
      content,
      stopReason,
      spend,
      kept: true,
    });
    const lines = [
      {
        version: 1,
        id,
        createdAt: 1,
        system: 'An older prompt.',
        tools: [{ name: 'edit_file', input_schema: { type: 'object' } }],
      },
      { type: 'mode', acceptEdits: false },
      { type: 'message', text: 'Shout', attachments: [], content: text('Shout') },
      { type: 'started' },
      { type: 'delivered' },
      reply([{ type: 'tool_use', id: 'toolu_1', name: 'edit_file', input: {} }], 'tool_use'),
      { type: 'call', id: 'toolu_1', line },
      { type: 'result', id: 'toolu_1', content: text('Staged.'), isError: false, line },
      reply(text('Done.'), 'end_turn'),
      { type: 'end', reason: 'answered' },
      { type: 'writing', turn: 1, undo: change(0, 'ONE\n', 'one\n') },
      { type: 'staged', file, change: change(2, 'two\n', 'TWO\n') },
      { type: 'reviewed', accepted: 1, rejected: 0 },
      { type: 'note', content: text('<note>The user accepted one edit.</note>') },
    ];
    const storage = tempFolder({
      [`${id}.jsonl`]: lines.map((it) => `${JSON.stringify(it)}\n`).join(''),
      ...snapshots,
    });

    const session = await chats.start({}, { folder, storage, id });
    assert.deepEqual(
      session.transcript.items.map(({ kind }) => kind),
      ['message', 'tool', 'text', 'end'],
    );
    assert.equal(session.transcript.spend.usd, 0.5);
    await session.acceptAll();
    assert.equal(session.text('a.txt'), 'ONE\n-\nTWO\n');
    await session.undo(1);
    assert.equal(session.text('a.txt'), 'one\n-\ntwo\n');
    chats.anthropic.script('Still here.');
    assert.equal((await session.say('Hello?')).reason, 'answered');
  });
});
