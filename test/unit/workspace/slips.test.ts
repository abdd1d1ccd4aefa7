import assert from 'node:assert/strict';
import * as z from 'zod';
import { defineTool } from '../../../src/agent/tool';
import { toolUse } from '../../stand-ins/anthropic';
import { useChats } from '../chat/fixture';

describe('A model’s slips', () => {
  const chats = useChats();

  it('an argument of another agent’s tool is refused by name, and nothing runs', async () => {
    const { calls, area } = await chats.start({ 'web/a.txt': 'a\n' });
    const results = await calls(
      ['run_command', { command: 'touch made', cwd: 'web' }],
      ['list_files', { path: 'web' }],
      ['read_file', { file_path: 'web/a.txt', offset: 2 }],
      ['search_files', { pattern: 'A', '-i': true }],
      ['read_file', { path: 'web/a.txt' }],
    );
    const named = results.map(({ text, isError }) => isError && /no argument "(.+?)"/.exec(text)[1]);
    assert.deepEqual(named, ['cwd', 'path', 'offset', '-i', 'path']);
    assert.match(results[0].text, /There are: command, directory_path/);
    assert.deepEqual(area.changes(), []);
  });

  it('so is one inside a list, but not a key of a free-form object', () => {
    const input = z.object({ steps: z.array(z.object({ text: z.string() })).optional(), env: z.looseObject({}) });
    const tool = defineTool({ name: 't', description: '', input, readOnly: true, prepare: (given) => given });
    assert.throws(() => tool.prepare({ steps: [{ text: '', toString: 1 }], env: {} }), /"steps\.0\.toString"/);
    assert.deepEqual(tool.prepare({ env: { A: 1 }, unset: null }), { env: { A: 1 } });
  });

  it('new text with read_file’s line numbers is refused, but not a table’s rows', async () => {
    const { edit, call, area } = await chats.start({ 'a.js': 'one\ntwo\n', 'ids.txt': '1\tann\n' });
    const refused = [
      await edit('a.js', 'two', '2\tTWO'),
      await edit('a.js', 'one\ntwo', '1\tone\n2\ttwo\nthree\nfour\nfive'),
      await edit('new.js', '', '     1\tone\n     2\n     3\tthree\n'),
      await call('write_file', { file_path: 'a.js', content: '1\tone\r\n2\tTWO\r\n' }),
    ];
    for (const { text } of refused) assert.match(text, /number and a tab/);
    assert.match((await edit('a.js', '1\tone\n2\ttwo', 'x')).text, /Leave out the line numbers/);
    assert.deepEqual(area.changes(), []);
    assert.equal((await edit('ids.txt', 'ann\n', 'ann\n2\tbob\n3\tcy\n')).isError, false);
    assert.equal((await call('write_file', { file_path: 'b.tsv', content: '1\ta\n2\tb\n' })).isError, false);
  });

  const alike = {
    'a no-break space': ['const total = price\u00a0* 2;', 'price * 2', /Line 2 has U\+00A0 .* column 20/],
    'a curly quote': ['<p>Sorry, but it’s not here any more, so look elsewhere</p>', "it's", /Line 2 has U\+2019/],
    'a zero-width space': ['call(user\u200bName)', 'call(userName)', /Line 2 has U\+200B/],
    'a Cyrillic letter': ['passw\u043erd', 'password', /Line 2 has U\+043E/],
    'a combining accent': ['cafe\u0301 au lait', 'caf\u00e9 au lait', /U\+0301.*old_content has U\+00E9/],
    'a dash of the model’s own': ['from 1-2 days', 'from 1–2 days', /old_content has U\+2013/],
    'a tab for spaces': ['\treturn 1;', '  return 1;', /Line 2 has a tab at column 1/],
  };
  for (const [name, [line, old, named]] of Object.entries(alike)) {
    it(`a character that only looks the same is named: ${name}`, async () => {
      const { edit } = await chats.start({ f: `first\n${line}\nlast\n` });
      assert.match((await edit('f', old, 'x')).text, named);
    });
  }

  it('the same failing call is pointed out at the third and pauses the turn at the sixth', async () => {
    const { say, chat } = await chats.start({ 'a.txt': 'a\n' });
    const told = [];
    chats.anthropic.respondWith(() => {
      told.push(/has failed \d times/.test(chats.lastText()));
      return [toolUse('read_file', { file_path: 'a.txt' }), toolUse('read_file', { file_path: 'nope.txt' })];
    });
    assert.equal((await say('Go')).reason, 'repeating');
    assert.deepEqual(told, [false, false, false, true, true, true]);
    assert.equal((await chat.run()).reason, 'repeating');
    assert.equal(told.length, 12);
  });

  it('but not a call that fails again after each of several edits', async () => {
    const { say } = await chats.start();
    const attempt = (n) => [toolUse('write_file', { file_path: 'a', content: `${n}` }), toolUse('read_file', {})];
    chats.anthropic.script(...[1, 2, 3, 4, 5, 6, 7].map(attempt), 'Done.');
    assert.equal((await say('Go')).reason, 'answered');
    assert.doesNotMatch(chats.sent(), /has failed/);
  });

  it('another agent’s slash command is not sent, though a sentence about a route is', async () => {
    const { say } = await chats.start();
    for (const text of ['/clear', '/model opus']) await assert.rejects(say(text), /is not a skill or a command/);
    assert.equal(chats.anthropic.requests.length, 0);
    chats.anthropic.script('Fine.');
    assert.equal((await say('/login returns a 500')).reason, 'answered');
  });
});
