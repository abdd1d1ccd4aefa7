import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gate, toolUse } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { command, describeOnTerminal, edit, onFiles, TRICKS, useCli } from './setup';

const CTRL_C = '\x03';
const CTRL_D = '\x04';
const CLEAR_LINE = '\x15';

describeOnTerminal('throughline chat on a terminal', () => {
  const cli = useCli();
  const exists = (name: string) => existsSync(join(cli.folder, name));
  const lastTold = () => JSON.stringify(cli.anthropic.requests.at(-1)!.messages);
  const before = 'one\n2\n3\n4\n5\nsix\n';

  function scriptTwoHunks() {
    cli.write({ 'a.txt': before });
    cli.anthropic.script([edit('a.txt', 'one', 'ONE'), edit('a.txt', 'six', 'SIX')], 'Two edits.');
  }

  it('shows coloured hunks to accept or reject, passes the reason on, undoes, and leaves on quit', async () => {
    scriptTwoHunks();
    cli.anthropic.script('Understood.');
    const terminal = cli.terminal(['chat'], { after: 'stty -a' });
    await terminal.say('shout');
    await terminal.sees(/1 - one\n 1 \+ ONE\n 2 {3}2/);
    assert.ok(terminal.raw().includes('\x1b[31m- one\x1b[39m') && terminal.raw().includes('\x1b[32m+ ONE\x1b[39m'));
    await terminal.answer('');
    await terminal.answer('yes but not really');
    await terminal.sees(/Type one of/);
    assert.equal(cli.read('a.txt'), before);
    await terminal.answer('Y');
    await terminal.answer('n, too loud');
    await terminal.sees(/1 accepted, 1 rejected[^]*Understood\./);
    assert.equal(cli.read('a.txt'), before.replace('one', 'ONE'));
    assert.match(lastTold(), /I rejected the edit at a\.txt:6: too loud/);

    await terminal.say('undo');
    await terminal.say('quit');
    assert.deepEqual([await terminal.exitCode(), cli.read('a.txt')], [0, before]);
    assert.match(terminal.text(), / icanon .* echo /);
    assert.equal(cli.anthropic.requests.length, 3);
  });

  it('implements an issue that comes with no task, and pays for no slash command', async () => {
    cli.workspace.addIssue({ title: 'Add CSRF prevention' });
    cli.anthropic.script('Implemented.');
    const terminal = cli.terminal(['chat', '--issue', 'ENG-1']);
    await terminal.sees(/Implemented\./);
    assert.match(lastTold(), /Implement this issue/);
    await terminal.say('/model');
    await terminal.sees(/The model is claude.*--model ID/);
    await terminal.say('/compact');
    await terminal.sees(/\/compact is not a skill or a command/);
    await terminal.say('quit');
    assert.deepEqual([await terminal.exitCode(), cli.anthropic.requests.length], [0, 1]);
  });

  it('shows the checklist, and asks the agent’s question again after leaving', async () => {
    const steps = [{ text: `Choose${TRICKS}`, status: 'doing' }];
    const question = { question: `Which store?${TRICKS}`, options: ['Redis', 'Postgres'] };
    cli.anthropic.script([toolUse('update_plan', { steps }), toolUse('ask_user', question)], 'Using it.');
    const first = cli.terminal(['chat', 'add sessions']);
    await first.sees(/\[>\] Choose[^]*Which store\?[^]*2 {2}Postgres/);
    await first.answer('quit');
    await first.exitCode();
    assert.ok(!first.raw().includes('\x1b]52'));

    const second = cli.terminal(['chat', '--continue']);
    await second.answer('2');
    await second.sees(/Using it\./);
    assert.match(lastTold(), /The user answered:"},{"type":"text","text":"Postgres"/);
  });

  it('plans first, takes remarks, and edits only once the plan is approved', async () => {
    cli.write({ 'a.txt': 'one\n' });
    const shout = edit('a.txt', 'one', 'ONE');
    cli.anthropic.script(shout, 'I would shout.', 'I would shout once.', shout, 'Shouted.');
    const terminal = cli.terminal(['chat', '--accept-edits']);
    await terminal.say('/plan');
    await terminal.say('shout');
    await terminal.sees(/Carry out this plan\?\n {2}│ I would shout\./);
    await terminal.answer('n only once');
    await terminal.sees(/│ I would shout once\./);
    assert.equal(cli.read('a.txt'), 'one\n');
    await terminal.answer('y');
    await terminal.say('quit');
    assert.deepEqual([await terminal.exitCode(), cli.read('a.txt')], [0, 'ONE\n']);
    assert.equal(cli.anthropic.requests[0].cache_control?.ttl, '1h');
  });

  it('keeps what is left for later for --continue, and uses no colour with NO_COLOR', async () => {
    scriptTwoHunks();
    const first = cli.terminal(['chat', 'shout'], { env: { NO_COLOR: '1' } });
    await first.answer('q');
    assert.deepEqual([await first.exitCode(), cli.read('a.txt')], [1, before]);
    assert.match(first.text(), /\+ ONE[^]*not written/);
    assert.doesNotMatch(first.raw(), /\[[\d;]*m/);

    const second = cli.terminal(['chat', '--continue']);
    await second.answer('a');
    await second.sees(/^> /m);
    second.type(CTRL_D);
    assert.deepEqual([await second.exitCode(), cli.read('a.txt')], [0, 'ONE\n2\n3\n4\n5\nSIX\n']);
  });

  it('never overwrites a line that changed while its hunk was on screen', async () => {
    scriptTwoHunks();
    const terminal = cli.terminal(['chat', 'shout']);
    await terminal.sees(/\+ ONE/);
    cli.write({ 'a.txt': before.replace('one', 'mine') });
    await terminal.answer('a');
    await terminal.sees(/cannot be accepted/);
    await terminal.answer('n');
    assert.deepEqual([await terminal.exitCode(), cli.read('a.txt')], [0, 'mine\n2\n3\n4\n5\nSIX\n']);
  });

  it('streams the reply without control sequences, and spells out those in a hunk', async () => {
    const held = gate();
    cli.anthropic.script(
      [`First ${TRICKS}**words** come `, held, 'early.', edit('a.txt', '', `ok${TRICKS.replace('\r', '')}\n`)],
      'Done.',
    );
    const terminal = cli.terminal(['chat', 'go']);
    await terminal.sees(/\*\*words\*\* come/);
    held.release();
    await terminal.sees(/\+ ok\\u001b\]0;a title\\u0007.*\\u202e/);
    await terminal.answer('r');
    assert.deepEqual([await terminal.exitCode(), exists('a.txt')], [0, false]);
    for (const trick of ['\x1b]', '\x1b[2J', '\x07', '\x9b', '\b', '\u202e'])
      assert.ok(!terminal.raw().includes(trick));
  });

  it('offers the review when a command waits for it, then asks, and remembers “always” for scripts', async () => {
    cli.write({ 'a.txt': 'one\n' });
    cli.anthropic.script([edit('a.txt', 'one', 'two'), onFiles('cp a.txt b.txt'), onFiles('touch denied')], 'Done.');
    const terminal = cli.terminal(['chat', 'go']);
    await terminal.sees(/1 file to review before the agent can go on/);
    await terminal.answer('y');
    await terminal.sees(/Run this command on your files\?\n {2}Command │ cp a\.txt b\.txt\n[^]*\[a\] Always allow/);
    await terminal.answer('a');
    await terminal.answer('n leave that alone');
    assert.deepEqual([await terminal.exitCode(), cli.read('b.txt'), exists('denied')], [0, 'two\n', false]);
    assert.match(lastTold(), /The user says: leave that alone/);

    cli.anthropic.script([edit('a.txt', 'two', 'three'), onFiles('cp a.txt b.txt')], 'Done.');
    assert.equal((await cli.run(['chat', 'again', '--accept-edits'])).code, 0);
    assert.equal(cli.read('b.txt'), 'three\n');
  });

  it('shows how the tests went beside the review, runs them again on request, and offers the install', async () => {
    cli.write({ 'package.json': '{}', 'lib/package.json': '{"name":"lib"}', 'test.sh': 'test -e node_modules/lib' });
    const add = command('npm install --offline --no-audit --no-package-lock ./lib');
    cli.anthropic.script([add, command('sh test.sh'), edit('a.txt', '', 'a')], 'Done.');
    const terminal = cli.terminal(['chat']);
    await terminal.say('go');
    await terminal.sees(/2 files to review[^]*sh test\.sh passed earlier, on other changes/);
    await terminal.answer('q');
    await terminal.say('recheck');
    await terminal.sees(/sh test\.sh passed on these changes/);
    await terminal.say('review');
    await terminal.answer('a');
    await terminal.sees(/To install them: npm install --no-package-lock/);
    await terminal.answer('y');
    await terminal.say('quit');
    assert.deepEqual(
      [await terminal.exitCode(), exists('node_modules/lib'), cli.anthropic.requests.length],
      [0, true, 2],
    );
  });

  it('lets the user edit an issue before it is created', async () => {
    cli.workspace.addTeam();
    cli.anthropic.script(
      toolUse('create_issue', { title: 'Draft', description: 'One\nTwo', priority: 'low' }),
      'Done.',
    );
    const terminal = cli.terminal(['chat', 'go'], { env: { EDITOR: 'sed -i s/Two/Three/' } });
    await terminal.answer('e');
    await terminal.sees(/Title: Draft/);
    terminal.type(`${CLEAR_LINE}Better\r`);
    for (const answer of ['e', '2', '', 'y']) await terminal.answer(answer);
    assert.equal(await terminal.exitCode(), 0);
    assert.deepEqual(
      cli.workspace.issues.map(({ title, description, priority }) => [title, description, priority]),
      [['Better', 'One\nThree', 1]],
    );
  });

  it('says when a confirmed write did not reach Linear', async () => {
    cli.workspace.addIssue();
    cli.linear.failNext('server-error', { on: 'commentCreate', times: 9 });
    cli.anthropic.script(toolUse('comment_on_issue', { issue: 'ENG-1', body: 'Hi' }), 'Done.');
    const terminal = cli.terminal(['chat', 'go']);
    await terminal.answer('y');
    assert.equal(await terminal.exitCode(), 1);
    assert.match(terminal.text(), /1 write did not reach Linear/);
  });

  it('never takes what was typed before a question as its answer', async () => {
    const held = gate();
    cli.anthropic.script(['Wait', held, onFiles('touch ran')], 'Done.');
    const terminal = cli.terminal(['chat', 'go']);
    await held.reached;
    terminal.type('y\r');
    await terminal.sees(/y\n/);
    held.release();
    await terminal.answer('n');
    assert.deepEqual([await terminal.exitCode(), exists('ran')], [0, false]);
  });

  it('sends pasted lines as one message', async () => {
    cli.anthropic.script('Fine.');
    const terminal = cli.terminal(['chat']);
    await terminal.say('See \\\r\x1b[200~first\r\tquit\rthird\x1b[201~ here\rquit');
    assert.equal(await terminal.exitCode(), 0);
    assert.equal(cli.anthropic.requests.length, 1);
    assert.match(lastTold(), /"See \\nfirst\\n\\tquit\\nthird here"/);
  });

  it('stops a reply, a question or a command on Ctrl+C, and the conversation goes on', async () => {
    const held = gate();
    cli.anthropic.script(['Half a ', held], onFiles('touch ran'), onFiles('touch started; sleep 600'), 'Still here.');
    const terminal = cli.terminal(['chat']);
    await terminal.say('one');
    await held.reached;
    terminal.type(CTRL_C);
    await held.aborted;
    await terminal.say('two');
    await terminal.sees(/^\? /m);
    terminal.type(CTRL_C);
    await terminal.say('three');
    await terminal.answer('y');
    await terminal.sees(/Running: touch started/);
    await eventually(() => exists('started'));
    terminal.type(CTRL_C);
    await terminal.sees(/✗ .*sleep 600[^]*Stopped\./);
    await terminal.say('continue');
    await terminal.sees(/Still here\.[^]*^> /m);
    terminal.type(CTRL_C);
    assert.deepEqual(
      [await terminal.exitCode(), readdirSync(cli.folder), readdirSync(cli.env.TMPDIR!)],
      [0, ['started'], []],
    );
  });

  for (const [name, args, keys] of [
    ['Ctrl+C', ['chat', 'shout'], CTRL_C],
    ['quit', ['chat'], 'quit\r'],
  ] as const) {
    it(`leaves in the middle of a review on ${name}, and writes nothing`, async () => {
      scriptTwoHunks();
      const terminal = cli.terminal([...args]);
      if (args.length === 1) await terminal.say('shout');
      await terminal.sees(/^\? /m);
      terminal.type(keys);
      assert.deepEqual([await terminal.exitCode(), cli.read('a.txt')], [1, before]);
      assert.match(terminal.text(), /not written/);
    });
  }
});
