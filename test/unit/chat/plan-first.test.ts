import assert from 'node:assert/strict';
import { proposedPlan } from '../../../src/chat/plan-first';
import { toolUse } from '../../stand-ins/anthropic';
import { useChats } from './fixture';

const steps = ['Edit a.txt', 'Test it'].map((text) => ({ text, status: 'pending' }));
const edit = { file_path: 'a.txt', old_content: 'one', new_content: 'two' };

describe('Plan first', () => {
  const chats = useChats();

  it('lets nothing change, even where edits are accepted as they come', async () => {
    const mcp = {
      definition: { name: 'mcp__a__b', input_schema: { type: 'object' } },
      readOnly: false,
      prepare: assert.fail,
    };
    const session = await chats.start({ 'a.txt': 'one\n' }, { setup: { toolboxes: [() => [mcp]] } });
    session.chat.setPlanFirst(true);
    session.chat.setAcceptsEdits(true);
    const [read, ...writes] = await session.calls(
      ['read_file', { file_path: 'a.txt' }],
      ['edit_file', edit],
      ['write_file', { file_path: 'b.txt', content: 'b' }],
      ['move_file', { file_path: 'a.txt', new_path: 'c.txt' }],
      ['delete_file', { file_path: 'a.txt' }],
      ['run_command', { command: 'touch d.txt', access: 'workspace' }],
      ['run_command', { command: 'touch d.txt', access: 'unsandboxed' }],
      ['browser', { action: 'click', target: 'button "Delete"' }],
      ['comment_on_issue', { issue: 'ENG-1', body: 'Hello' }],
      ['mcp__a__b', {}],
    );
    assert.equal(read.isError, false);
    for (const { text } of writes) assert.match(text, /^Plan first is on, so this did not run/);
    assert.deepEqual([session.text('a.txt'), await session.area.reviews()], ['one\n', []]);
  });

  it('runs no command where there is no sandbox, which the tool’s description says', async () => {
    const session = await chats.start({}, { platform: 'win32' });
    const { description } = session.journal.header.tools.find(({ name }) => name === 'run_command');
    assert.match(description, /^Run a cmd\.exe command.*There is no sandbox: it runs on the real files/);
    session.chat.setPlanFirst(true);
    assert.match((await session.call('run_command', { command: 'dir' })).text, /^Plan first is on/);
  });

  it('waits through a reload, takes no words for approval, and carries out the user’s version once', async () => {
    const first = await chats.start({ 'a.txt': 'one\n' });
    first.chat.setPlanFirst(true);
    await assert.rejects(first.chat.approvePlan(), /No plan is waiting/);
    chats.anthropic.script(toolUse('update_plan', { steps }), 'That is the plan.');
    await first.say('Change it.');
    assert.match(JSON.stringify(chats.anthropic.requests[0].messages), /Plan first is on/);

    const session = await first.reopen();
    const { chat, journal } = session;
    assert.equal(proposedPlan(journal.entries), '1. Edit a.txt\n2. Test it');
    assert.equal((await session.call('edit_file', edit)).isError, true);
    assert.equal(proposedPlan(journal.entries), 'Done.');
    await assert.rejects(chat.approvePlan(' '), /empty/);
    await assert.rejects(chat.approvePlan('x'.repeat(300_000)), /200 KB/);
    assert.equal(chat.plansFirst, true);

    const clicks = await Promise.allSettled([chat.approvePlan('1. Only edit\r\n'), chat.approvePlan('1. Only edit')]);
    assert.deepEqual(
      clicks.map(({ status }) => status),
      ['fulfilled', 'rejected'],
    );
    chats.anthropic.script(
      () => (
        assert.match(chats.lastText(), /this one:\n\n1\. Only edit<note>Plan first is off/),
        toolUse('edit_file', edit)
      ),
      'Done.',
    );
    await chat.run();
    assert.equal((await session.area.reviews()).length, 1);
    assert.deepEqual([chat.plansFirst, proposedPlan(journal.entries)], [false, undefined]);
  });
});
