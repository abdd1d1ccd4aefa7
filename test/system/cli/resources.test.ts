import assert from 'node:assert/strict';
import { gate, httpError, refusal } from '../../stand-ins/anthropic';
import { tempFolder } from '../../support/temp';
import { express, finds, invented, owasp, search, submit } from '../../unit/resources/setup';
import { assertHarmless, TRICKS, useCli } from './setup';

describe('throughline resources', () => {
  const cli = useCli();
  const addIssue = (fields = {}) =>
    cli.workspace.addIssue({ title: 'Add CSRF prevention', description: 'The form has no token.', ...fields });

  it('prints only links that the search found, with progress on stderr, and posts nothing', async () => {
    addIssue();
    cli.anthropic.script([search(owasp), submit(invented, owasp)]);
    const { code, stdout, stderr } = await cli.run(['resources', 'eng-1', '--json']);
    assert.equal(code, 0);
    assert.deepEqual(JSON.parse(stdout).resources, [{ ...owasp, description: 'It helps.' }]);
    assert.match(stderr, /ENG-1: Searching the web\n[^]*tokens · \$0\.01/);
    assert.equal(cli.anthropic.requests[0].model, 'claude-haiku-5-5');
    assert.deepEqual(cli.workspace.comments, []);
  });

  it('posts what was shown without searching again, and updates that one comment after --refresh', async () => {
    const issue = addIssue();
    cli.anthropic.script([search(owasp), submit({ ...owasp, description: `Use ${TRICKS}tokens.` })], finds(express));
    const shown = await cli.run(['resources', issue.url]);
    assert.ok(shown.stdout.includes(`${owasp.title}\n  ${owasp.url}\n`), shown.stdout);
    assertHarmless(shown.stdout);

    assert.match((await cli.run(['resources', 'ENG-1', '--post'])).stderr, /Posted to ENG-1: https/);
    assert.equal(cli.anthropic.requests.length, 1);
    assert.ok(issue.comments[0].body.includes(owasp.url));

    const again = await cli.run(['resources', 'ENG-1', '--post', '--refresh', '--json']);
    assert.equal(JSON.parse(again.stdout).comment.outcome, 'updated');
    assert.deepEqual(
      issue.comments.map(({ body }) => body.includes(express.url)),
      [true],
    );
  });

  it('is unfinished when the post gets no answer, and posts once when run again', async () => {
    const issue = addIssue();
    cli.anthropic.script(finds(owasp));
    cli.linear.failNext('drop-reply-and-go-offline', { on: 'commentCreate' });
    const first = await cli.run(['resources', 'ENG-1', '--post']);
    assert.equal(first.code, 1);
    assert.match(first.stderr, /run this again to post it/);
    cli.linear.goOnline();
    assert.equal((await cli.run(['resources', 'ENG-1', '--post'])).code, 0);
    assert.equal(issue.comments.length, 1);
  });

  it('fails with the cause for an unknown issue or a failed search', async () => {
    addIssue();
    const unknown = await cli.run(['resources', 'ENG-9']);
    assert.equal(unknown.code, 1);
    assert.match(unknown.stderr, /ENG-9/);
    cli.anthropic.script(httpError(401));
    const failed = await cli.run(['resources', 'ENG-1', '--json']);
    assert.deepEqual([failed.code, failed.stdout], [1, '']);
    assert.match(failed.stderr, /Check ANTHROPIC_API_KEY/);
  });

  it('posts nothing after Ctrl+C', async function () {
    if (process.platform === 'win32') this.skip();
    addIssue();
    const held = gate();
    cli.anthropic.script([search(owasp), held, submit(owasp)]);
    const { child, ended } = cli.start(['resources', 'ENG-1', '--post']);
    await held.reached;
    child.kill('SIGINT');
    const { code, stderr } = await ended;
    assert.equal(code, 1);
    assert.match(stderr, /Stopped\.\n$/);
    assert.deepEqual(cli.workspace.comments, []);
  });

  describe('--new', () => {
    const cover = ['resources', '--new', '--team', 'eng', '--post'];
    const commented = () => cli.workspace.comments.map(({ issue }) => issue.identifier);

    it('covers the team’s recent open issues once, also from a second machine', async () => {
      addIssue();
      addIssue({ assignee: null, creator: cli.workspace.addUser() });
      addIssue({ createdAt: new Date(Date.now() - 30 * 86_400_000).toISOString() });
      addIssue({ state: 'Done' });
      addIssue({ team: cli.workspace.addTeam({ key: 'OPS' }) });
      cli.anthropic.respondWith(() => finds(owasp));

      const { code, stdout } = await cli.run([...cover, '--json']);
      assert.equal(code, 0);
      assert.deepEqual(
        JSON.parse(stdout).issues.map(({ identifier }) => identifier),
        ['ENG-1', 'ENG-2'],
      );
      assert.equal((await cli.run(cover, { env: { HOME: tempFolder() } })).code, 0);
      assert.deepEqual(commented(), ['ENG-1', 'ENG-2']);
      assert.equal(cli.anthropic.requests.length, 2);
    });

    it('goes on past an issue that the model declines, and ends as unfinished', async () => {
      addIssue();
      addIssue();
      cli.anthropic.script(refusal(), finds(owasp));
      const { code, stderr } = await cli.run(cover);
      assert.equal(code, 1);
      assert.match(stderr, /ENG-1: The model declined[^]*1 covered, 1 left/);
      assert.deepEqual(commented(), ['ENG-2']);
    });

    it('stops at the daily cap', async () => {
      addIssue();
      addIssue();
      cli.anthropic.respondWith(() => finds(owasp));
      const { code, stderr } = await cli.run([...cover, '--budget', '0.02']);
      assert.equal(code, 1);
      assert.match(stderr, /daily cap of \$0\.02 has no room for ENG-2/);
      assert.deepEqual(commented(), ['ENG-1']);
    });

    it('does not mistake a misspelt team for one with no new issues', async () => {
      addIssue();
      const { code, stderr } = await cli.run(['resources', '--new', '--team', 'EGN']);
      assert.equal(code, 1);
      assert.match(stderr, /no team “EGN”\. Use one of: ENG/);
    });
  });
});
