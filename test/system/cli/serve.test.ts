import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { freePort } from '../../../src/base/ports';
import { gate } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { finds, owasp, search, submit } from '../../unit/resources/setup';
import { useCli } from './setup';

const SECRET = 'lin_wh_stand_in_secret';

describe('throughline serve', () => {
  const cli = useCli();
  const addIssue = (fields = {}) =>
    cli.workspace.addIssue({ title: 'Add CSRF prevention', createdAt: new Date().toISOString(), ...fields });

  async function serve(...args: string[]) {
    const server = cli.start(['serve', '--port', String(await freePort()), ...args], {
      env: { LINEAR_WEBHOOK_SECRET: SECRET },
    });
    const url = await eventually(() => /Listening on (\S+)/.exec(server.printed.stdout)[1]);

    async function deliver(issue, { secret = SECRET, age = 0, action = 'create', padding = '' } = {}) {
      const data = { id: issue.id, teamId: issue.team.id, padding };
      const body = JSON.stringify({ type: 'Issue', action, data, webhookTimestamp: Date.now() - age });
      const headers = { 'linear-signature': createHmac('sha256', secret).update(body).digest('hex') };
      return (await fetch(url, { method: 'POST', body, headers })).status;
    }
    return { ...server, url, deliver };
  }

  it('does not start with a setting that would fail every issue', async () => {
    cli.settings('{ "throughline.resources.allowedDomains": ["not a domain"] }');
    const env = { LINEAR_WEBHOOK_SECRET: SECRET };
    const { code, stdout, stderr } = await cli.run(['serve', '--port', String(await freePort())], { env });
    assert.deepEqual([code, stdout], [1, '']);
    assert.match(stderr, /is not a domain/);
  });

  it('answers before the research is done, and comments once however often the event comes', async () => {
    const server = await serve();
    assert.match(server.url, /^http:\/\/127\.0\.0\.1:/);
    const [issue, later] = [addIssue(), addIssue()];
    const hold = gate();
    cli.anthropic.script([search(owasp), hold, submit(owasp)], finds(owasp));
    assert.equal(await server.deliver(issue), 200);
    await hold.reached;
    assert.equal(await server.deliver(issue), 200);
    hold.release();
    await eventually(() => issue.comments.length === 1);
    await server.deliver(issue);
    await server.deliver(later);
    await eventually(() => later.comments.length === 1);

    assert.ok(issue.comments[0].body.includes(owasp.url));
    assert.deepEqual([issue.comments.length, cli.anthropic.requests.length], [1, 2]);
    server.child.kill('SIGINT');
    assert.equal((await server.ended).code, 0);
  });

  it('acts on nothing that is wrongly signed, old, too large, not a creation or of another team', async () => {
    const [ignored, wanted] = [
      addIssue({ createdAt: '2020-01-01T00:00:00.000Z' }),
      addIssue({ createdAt: '2020-01-01T00:00:00.000Z' }),
    ];
    const elsewhere = addIssue({ team: cli.workspace.addTeam({ key: 'OPS', name: 'Operations' }) });
    const { deliver } = await serve('--team', wanted.team.key);
    assert.equal(await deliver(ignored, { secret: 'another' }), 400);
    assert.equal(await deliver(ignored, { age: 120_000 }), 400);
    // The server may hang up before all of it has been sent.
    assert.equal(await deliver(ignored, { padding: 'x'.repeat(1_000_000) }).catch(() => 413), 413);
    assert.equal(await deliver(ignored, { action: 'update' }), 200);
    assert.equal(await deliver(elsewhere), 200);

    cli.anthropic.script(finds(owasp));
    await deliver(wanted);
    await eventually(() => wanted.comments.length === 1);
    assert.equal(cli.workspace.comments.length, 1);
  });

  it('catches up on what was created while it was down, and never on the backlog', async () => {
    const backlog = addIssue();
    const first = await serve('--team', backlog.team.key);
    first.child.kill('SIGKILL');
    await first.ended;
    const missed = addIssue();
    cli.anthropic.script(finds(owasp));
    await serve();
    await eventually(() => missed.comments.length === 1);
    assert.equal(backlog.comments.length, 0);
  });

  it('spends nothing past the daily cap, and keeps the issue for later', async () => {
    const team = addIssue().team.key;
    const capped = await serve('--team', team, '--budget', '0.001');
    const issue = addIssue();
    await capped.deliver(issue);
    await eventually(() => assert.match(capped.printed.stderr, /cap of \$0\.001 is reached/));
    assert.equal(cli.anthropic.requests.length, 0);
    capped.child.kill('SIGTERM');
    await capped.ended;

    cli.anthropic.script(finds(owasp));
    await serve('--team', team);
    await eventually(() => issue.comments.length === 1);
  });

  it('names the variable when the signing secret is missing', async () => {
    const { code, stderr } = await cli.run(['serve']);
    assert.deepEqual([code, /LINEAR_WEBHOOK_SECRET is not set/.test(stderr)], [1, true]);
  });
});
