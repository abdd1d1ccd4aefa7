import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gate, httpError, streamError, text, toolUse, webSearch } from '../../stand-ins/anthropic';
import { tempFolder } from '../../support/temp';
import { finds, owasp } from '../../unit/resources/setup';
import { assertHarmless, command, edit, onFiles, TRICKS, useCli } from './setup';

describe('throughline chat with no terminal', () => {
  const cli = useCli();
  const read = (file_path: string) => toolUse('read_file', { file_path });
  const exists = (name: string) => existsSync(join(cli.folder, name));

  it('prints only the answer on stdout, once, and its work on stderr, with no Linear key', async () => {
    cli.write({ 'a.txt': 'one\n' });
    cli.anthropic.script(
      ['Let me look.', read('a.txt')],
      httpError(529, { headers: { 'retry-after-ms': '1' } }),
      ['It sa', streamError()],
      [webSearch('csrf', [owasp]), text(`It says ${TRICKS}one.`, [owasp])],
    );
    const { code, stdout, stderr } = await cli.run(['chat', 'What is in a.txt?'], {
      env: { LINEAR_API_KEY: undefined },
    });
    assert.deepEqual([code, stdout], [0, `It says one.\nSource: ${owasp.title} <${owasp.url}>\n`]);
    assert.match(stderr, /^Let me look\.\n✓ Read a\.txt.*\nAnthropic is overloaded\. Trying again/);
    assert.match(stderr, /✓ Searched the web csrf \(1 result\)\n[\d,]+ tokens · \$0\.\d\d\n$/);
    assertHarmless(stderr);
  });

  it('offers the editor’s tools, without those that need an editor', async () => {
    cli.write({ 'a.txt': 'a needle\n' });
    cli.anthropic.script(
      [toolUse('search_files', { pattern: 'needle' }), toolUse('code_interpreter', { code: '6 * 7007' })],
      'Done.',
    );
    assert.equal((await cli.run(['chat', 'go'])).code, 0);
    assert.equal(
      cli.anthropic.requests[0].tools!.map((tool) => tool.name).join(' '),
      'read_file list_files search_files edit_file write_file delete_file move_file get_issue search_issues search_docs ' +
        'create_issue update_issue comment_on_issue reply_to_review run_command code_interpreter browser explore update_plan ask_user ' +
        'web_fetch web_search',
    );
    assert.match(cli.told(), /a needle.*42042/);
  });

  it('plans in a script, where commands run and change nothing, and carries the plan out when told to', async () => {
    const touch = toolUse('run_command', { command: 'echo $((6 * 7007)) | tee a.txt' });
    cli.anthropic.script([touch, toolUse('ask_user', { question: 'Which?' })], 'The plan.');
    const planned = await cli.run(['chat', '--plan-first', '--accept-edits', '--effort', 'high', 'go']);
    assert.deepEqual([planned.code, planned.stdout], [0, 'The plan.\n']);
    assert.match(planned.stderr, /Asked Which\? \(nobody is here to answer\)[^]*--continue --approve-plan/);
    assert.match(
      cli.told(),
      /42042.*not kept, since the user has yet to approve your plan: a\.txt.*Nobody is here to answer/,
    );
    assert.throws(() => cli.read('a.txt'), /ENOENT/);
    const { output_config, cache_control } = cli.anthropic.requests[0];
    assert.deepEqual([output_config, cache_control], [{ effort: 'high' }, { type: 'ephemeral' }]);

    cli.anthropic.script(touch, 'Done.');
    assert.equal((await cli.run(['chat', '--continue', '--approve-plan', '--accept-edits'])).code, 0);
    assert.equal(cli.read('a.txt'), '42042\n');
  });

  it('offers the tools of the user’s MCP servers, slow ones too, and calls none unasked', async () => {
    const slowly = '--import=data:text/javascript,await new Promise((resolve) => setTimeout(resolve, 5200))';
    const server = { command: process.execPath, args: [slowly, join(__dirname, '..', 'mcp', 'awkward-server.mjs')] };
    cli.settings(JSON.stringify({ 'throughline.mcpServers': { own: server } }));
    cli.anthropic.script(
      ({ tools }) => toolUse(tools!.find(({ name }) => name.startsWith('mcp__own__'))!.name),
      'Done.',
    );
    const { code, stderr } = await cli.run(['chat', 'go']);
    assert.equal(code, 1);
    assert.match(stderr, /no terminal to ask on:\n {2}Call \S+ on own\?/);
  });

  it('takes the task from standard input, and refuses one past the limit', async () => {
    cli.anthropic.respondWith(() => 'Fine.');
    assert.equal((await cli.run(['chat'], { input: 'From a pipe\n' })).stdout, 'Fine.\n');
    await cli.run(['chat', 'Review', 'this', '-'], { input: 'a diff' });
    assert.match(cli.told(), /"From a pipe".*"Review this\\n\\na diff"/);
    const long = await cli.run(['chat'], { input: 'x'.repeat(5_000_000) });
    assert.equal(long.code, 1);
    assert.match(long.stderr, /at most 200 KB/);
  });

  it('opens with the issue and the resources that were found for it', async () => {
    cli.workspace.addIssue({ title: 'Add CSRF prevention', description: 'The form has no token.' });
    cli.anthropic.script(finds(owasp), 'Done.');
    await cli.run(['resources', 'ENG-1']);
    assert.equal((await cli.run(['chat', '--issue', 'eng-1'], { input: '' })).code, 0);
    const opening = JSON.stringify(cli.anthropic.requests[1].messages);
    for (const part of ['The form has no token.', owasp.url, 'Implement this issue.'])
      assert.ok(opening.includes(part), part);
  });

  it('writes nothing without --accept-edits, runs no command on stale files, and says what is left', async () => {
    cli.write({ 'a.txt': 'one\n' });
    cli.anthropic.script([edit('a.txt', 'one', 'two'), onFiles('touch ran')], 'Staged.');
    const { code, stderr } = await cli.run(['chat', 'go']);
    assert.deepEqual([code, cli.read('a.txt'), exists('ran')], [1, 'one\n', false]);
    assert.match(stderr, /Changes to 1 file were not written:\n {2}a\.txt {2}\+1 -1\n[^]*--accept-edits/);
    assert.match(cli.told(), /nobody is here to review them, so this did not run/);
  });

  it('tests its staged edits with nobody to ask, and says how that went', async () => {
    cli.write({ 'a.txt': 'one\n', 'test.sh': 'grep two a.txt' });
    cli.anthropic.script([edit('a.txt', 'one', 'two'), command('touch made'), command('sh test.sh')], 'Staged.');
    const { code, stderr } = await cli.run(['chat', 'go']);
    assert.deepEqual([code, cli.read('a.txt'), exists('made')], [1, 'one\n', false]);
    assert.match(
      stderr,
      /2 files were not written:\n.*a\.txt.*\n.*made.*\n {2}✓ sh test\.sh passed on these changes\n/,
    );
    assert.deepEqual(
      readdirSync(cli.env.TMPDIR!).filter((name) => name.startsWith('throughline')),
      [],
    );
  });

  it('writes what a command changes with --accept-edits, but for a file that runs code', async () => {
    cli.anthropic.script(command('echo a > a.txt; echo a==1 > requirements.txt; echo {} > package.json'), 'Done.');
    const { stderr } = await cli.run(['chat', 'go', '--accept-edits']);
    assert.deepEqual([cli.read('a.txt'), exists('package.json')], ['a\n', false]);
    assert.match(stderr, /package\.json[^]*even with --accept-edits/);
  });

  it('edits exactly with --accept-edits, or refuses', async () => {
    const latin1 = Buffer.from('\xa9 2026\nold\n', 'latin1');
    cli.write({ 'a.txt': '\ufeffa\r\nb\r\nc', 'latin1.txt': latin1, 'twice.txt': 'x\nx\n' });
    cli.anthropic.script(
      [edit('a.txt', 'a\nb', 'a\n$&'), edit('latin1.txt', 'old', 'new'), edit('twice.txt', 'x', 'y')],
      'Done.',
    );
    const { code, stderr } = await cli.run(['chat', 'go', '--accept-edits']);
    assert.deepEqual([code, cli.read('a.txt'), cli.read('twice.txt')], [0, '\ufeffa\r\n$&\r\nc', 'x\nx\n']);
    assert.deepEqual(readFileSync(join(cli.folder, 'latin1.txt')), latin1);
    assert.match(stderr, /✓ Edited a\.txt \+1 -1\n✗ Edit latin1\.txt\n.*not valid utf8.*\n✗ Edit twice\.txt/);
  });

  it('holds back a file that runs code even with --accept-edits', async () => {
    cli.anthropic.script([edit('a.txt', '', 'a'), edit('.github/workflows/ci.yml', '', 'on: push')], 'Done.');
    const { code, stderr } = await cli.run(['chat', 'go', '--accept-edits']);
    assert.deepEqual([code, exists('a.txt'), exists('.github')], [1, true, false]);
    assert.match(stderr, /ci\.yml {2}\+1 {2}new file\n[^]*even with --accept-edits/);
  });

  it('refuses what needs approval, also with --accept-edits', async () => {
    cli.workspace.addIssue();
    cli.anthropic.script(
      [onFiles('touch ran'), toolUse('comment_on_issue', { issue: 'ENG-1', body: 'Hi' })],
      'Refused.',
    );
    const { code, stderr } = await cli.run(['chat', 'go', '--accept-edits']);
    assert.deepEqual([code, exists('ran'), cli.workspace.comments], [1, false, []]);
    assert.match(stderr, /no terminal to ask on:\n {2}Run this command on your files\? touch ran\n.*ENG-1/);
  });

  it('keeps to the project, and keeps its secrets from the model, the journal and the screen', async function () {
    if (process.platform !== 'linux') this.skip();
    const canary = 'cnry7Hq2Zx9LpW4vKd81';
    const outside = tempFolder({ 'private.txt': 'outside text' });
    cli.write({
      '.env.prod': `TOKEN=${canary}\n`,
      'log.txt': `used ${canary} and ${cli.anthropic.apiKey}\n`,
      '.git/config': '',
    });
    symlinkSync(outside, join(cli.folder, 'link'));
    const reads = ['.env.prod', 'log.txt', 'link/private.txt', join(outside, 'private.txt')].map(read);
    const writes = ['link/new.txt', '../new.txt', '.git/hooks/pre-commit'].map((path) => edit(path, '', 'x'));
    cli.anthropic.script([...reads, ...writes], 'Done.');
    const { stdout, stderr } = await cli.run(['chat', `Why does ${canary} fail? See @.env.prod`, '--accept-edits']);

    assert.deepEqual(
      [readdirSync(outside), exists('../new.txt'), exists('.git/hooks')],
      [['private.txt'], false, false],
    );
    const chats = join(cli.env.HOME!, '.local/share/throughline/chats');
    const journal = readdirSync(chats, { recursive: true, encoding: 'utf8' }).find((name) => name.endsWith('.jsonl'))!;
    const seen = [cli.told(), stdout, stderr, readFileSync(join(chats, journal), 'utf8')].join('');
    assert.match(seen, /used \[redacted:TOKEN\] and \[redacted:api_key\]/);
    for (const hidden of [canary, cli.anthropic.apiKey, 'outside text']) assert.ok(!seen.includes(hidden), hidden);
  });

  it('pauses at the editor’s 50 steps, at --max-steps and at --budget', async () => {
    cli.write({ 'a.txt': 'one\n' });
    for (const [options, usage, requests, message] of [
      [[], {}, 50, /limit of 50 steps/],
      [['--max-steps', '2'], {}, 2, /limit of 2 steps \(--max-steps\)/],
      [[], { output_tokens: 200_000 }, 21, /spending limit of \$5 /],
      [['--budget', '3', '--model', 'claude-opus-5-6'], { output_tokens: 100_000 }, 13, /spending limit of \$3 /],
    ] as const) {
      cli.anthropic.reset();
      cli.anthropic.respondWith(() => ({ content: [read('a.txt')], usage }));
      const { code, stderr } = await cli.run(['chat', 'go', ...options]);
      assert.deepEqual([code, cli.anthropic.requests.length], [1, requests]);
      assert.match(stderr, message);
    }
  });

  it('stops cleanly on Ctrl+C, and goes on with --continue without inheriting --accept-edits', async function () {
    if (process.platform === 'win32') this.skip();
    const held = gate();
    cli.anthropic.script(edit('a.txt', '', 'a'), ['Half a', held, ' thought.'], edit('b.txt', '', 'b'), 'Done.');
    const { child, ended } = cli.start(['chat', 'the first task', '--accept-edits']);
    await held.reached;
    const busy = await cli.run(['chat', '--continue'], { input: '' });
    assert.match(busy.stderr, /open in the editor or in another terminal/);
    child.kill('SIGINT');
    await held.aborted;
    const stopped = await ended;
    assert.deepEqual([stopped.code, stopped.stdout], [1, '']);
    assert.match(stopped.stderr, /Stopped\./);

    const { stdout, stderr } = await cli.run(['chat', '--continue'], { input: '' });
    assert.deepEqual([stdout, exists('a.txt'), exists('b.txt')], ['Done.\n', true, false]);
    assert.doesNotMatch(stderr, /a\.txt/);
    assert.match(JSON.stringify(cli.anthropic.requests.at(-1)), /the first task/);
  });
});
