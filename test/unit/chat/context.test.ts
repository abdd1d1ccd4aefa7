import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { textBlock } from '../../../src/agent/model';
import { Failure } from '../../../src/base/failure';
import { toolUse } from '../../stand-ins/anthropic';
import { useChats } from './fixture';

describe('What the model is told', () => {
  const chats = useChats();
  beforeEach(() => chats.anthropic.respondWith(() => 'Fine.'));

  it('mentioned files and issues, but not addresses or packages', async () => {
    const looked = [];
    const describeIssue = async (reference) => (looked.push(reference), [textBlock(`About ${reference}`)]);
    const { say } = await chats.start(
      { 'src/a.ts': 'first file', 'my notes.md': 'second file', host: 'third' },
      { setup: { describeIssue } },
    );
    await say('See @src/a.ts, @"my notes.md" and (@eng-7). Mail me@host about @types/node.');
    assert.match(chats.lastText(), /path="src\/a\.ts">\n1\tfirst file[^]*second file[^]*About eng-7$/);
    assert.doesNotMatch(chats.lastText(), /third/);
    assert.deepEqual(looked, ['eng-7']);
  });

  it('and the user too, when a mention could not be attached', async () => {
    const { say, transcript } = await chats.start({ 'data.bin': Buffer.from([137, 80, 0, 0]), 'src/nope.ts': '' });
    await say('@data.bin @ENG-1 @nope.js @src/gone @"no notes" @../out.txt, not @types/node, @ana or @pytest.fixture');
    const notices = transcript.items.filter(({ kind }) => kind === 'notice').map(({ text }) => text);
    assert.deepEqual(notices, [
      'data.bin was not attached: it is a binary file, which these tools can only move',
      'ENG-1 was not attached: Linear is not connected yet',
      'nope.js was not attached: it does not exist. Did you mean src/nope.ts?',
      'src/gone was not attached: it does not exist',
      'no notes was not attached: it does not exist',
      '../out.txt was not attached: it is outside the workspace',
    ]);
  });

  it('the files of a mentioned folder, with the staged ones', async () => {
    const { say, calls } = await chats.start({ 'src/a.ts': '', 'src/deep/b.ts': '', 'other.ts': '' });
    await calls(...['src/c.ts', 'new/d.ts'].map((file_path) => ['write_file', { file_path, content: 'x' }]));
    await say('Look at @src and @new/.');
    assert.match(
      chats.lastText(),
      /<folder path="src">\nsrc\/a\.ts\nsrc\/c\.ts\nsrc\/deep\/b\.ts\n<[^]*"new">\nnew\/d\.ts\n</,
    );
  });

  it('its issue, and no request is made until that has loaded', async () => {
    const answers = [
      () => Promise.reject(new Failure('offline', 'Linear is away.')),
      async () => [textBlock('Add CSRF prevention')],
    ];
    const issue = { id: 'id', identifier: 'ENG-42', title: 'Title' };
    const { say, chat } = await chats.start({}, { issue, setup: { describeIssue: () => answers.shift()() } });
    assert.equal((await say('Implement it')).failure.message, 'Linear is away.');
    assert.equal(chats.anthropic.requests.length, 0);
    await chat.run();
    assert.match(chats.lastText(), /Implement it[^]*Add CSRF prevention/);
  });

  it('what was accepted, rejected, undone or overtaken', async () => {
    const session = await chats.start({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' });
    await session.edit('a.txt', 'a', 'A');
    await session.acceptAll();
    await session.undo();
    await session.edit('b.txt', 'b', 'B');
    await session.rejectAll();
    await session.edit('c.txt', 'c', 'C');
    writeFileSync(session.path('c.txt'), 'mine\n');
    await session.say('Well?');
    const history = JSON.stringify(chats.anthropic.requests.at(-1).messages);
    assert.match(
      history,
      /accepted the edit at a\.txt:1.*undid.*a\.txt.*rejected the edit at b\.txt:1.*c\.txt changed.*out of date/,
    );
  });

  it('errors that accepted edits caused, before it ends its turn, but not older ones', async () => {
    const problems = [];
    const session = await chats.start({ 'a.ts': 'a\n' }, { setup: { language: { problems: () => [...problems] } } });
    const problem = (line, message) => ({ path: session.path('a.ts'), line, message, severity: 'error' });
    problems.push(problem(1, 'An old error'));
    session.chat.setAcceptsEdits(true);
    chats.anthropic.script(toolUse('edit_file', { file_path: 'a.ts', old_content: 'a', new_content: 'b' }), () => {
      problems.splice(0, 1, problem(2, 'An old error'), problem(1, 'Cannot find b'));
      return 'All done.';
    });
    await session.say('Edit');
    assert.equal(chats.anthropic.requests.length, 3);
    assert.match(chats.lastText(), /1 new error[^]*a\.ts:1: error: Cannot find b/);
    assert.doesNotMatch(chats.sent(), /An old error/);
  });

  it('diagnostics of visible files only, naming the staged files that they do not cover', async () => {
    const problems = [];
    const session = await chats.start(
      { 'a.ts': 'a\n', '.env': 'A=1' },
      { setup: { language: { problems: () => problems } } },
    );
    for (const path of [session.path('a.ts'), session.path('.env'), '/elsewhere/b.ts']) {
      problems.push({ path, line: 3, severity: 'warning', message: 'Unused' });
    }
    await session.edit('a.ts', 'a', 'b');
    const { text } = await session.call('get_diagnostics');
    assert.equal(text, 'a.ts:3: warning: Unused\nThis does not cover your staged changes to a.ts.');
  });

  it('nothing, of a message past 200 KB', async () => {
    const { say, journal } = await chats.start();
    await assert.rejects(say('x'.repeat(200_001)), /at most 200 KB/);
    await assert.rejects(say(`${'x'.repeat(9_000_000)}’`), /at most 200 KB/);
    assert.deepEqual(journal.entries, []);
  });
});
