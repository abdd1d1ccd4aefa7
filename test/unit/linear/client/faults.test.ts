import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { assertFails, until, useLinear } from './setup';

describe('When Linear fails', () => {
  const t = useLinear();

  it('says that a wrong key was rejected, without quoting it', async () => {
    const tracker = t.connect({ credential: { kind: 'apiKey', token: 'lin_api_wrong' } });
    await assertFails(tracker.viewer(), 'unauthorized', /^Linear rejected your key(?!.*lin_api)/);
  });

  it('says that a token is read-only', async () => {
    const tracker = t.connect({ credential: { kind: 'oauth', token: t.linear.addToken({ canWrite: false }) } });
    await assertFails(
      tracker.createComment(randomUUID(), t.workspace.addIssue().id, 'Hi'),
      'unauthorized',
      /read-only/,
    );
  });

  it('does not blame the key for a 404 from something that is not Linear', async () => {
    await assertFails(t.connect({ url: `${t.linear.url}/elsewhere` }).viewer(), 'unavailable', /HTTP 404/);
  });

  it('says so when there is no network or no answer', async () => {
    t.linear.goOffline();
    await assertFails(t.connect().viewer(), 'offline', /cannot be reached/);
    t.linear.goOnline();
    t.linear.hold();
    await assertFails(t.connect({ timeoutMs: 20 }).viewer(), 'offline', /did not answer in time/);
  });

  it('keeps its time limit through a garbage collection', async () => {
    setFlagsFromString('--expose-gc');
    setTimeout(runInNewContext('gc'), 20);
    t.linear.hold();
    await assertFails(t.connect({ timeoutMs: 100 }).viewer(), 'offline', /did not answer in time/);
  });

  it('rides out one server error and reports a second', async () => {
    t.linear.failNext('server-error');
    await t.connect().viewer();
    t.linear.failNext('server-error', { times: 2 });
    await assertFails(t.connect().viewer(), 'unavailable', /HTTP 500/);
  });

  it('stops a request, or a wait for the rate limit, when asked', async () => {
    const tracker = t.connect();
    const stop = new AbortController();
    t.linear.hold('teams');
    t.linear.failNext('rate-limit-429', { on: 'issues', retryAfter: 60 });
    const held = assert.rejects(tracker.teams(stop.signal), { name: 'AbortError' });
    await until(() => t.sent('teams').length);
    tracker.onWait((until) => until && stop.abort());
    await Promise.all([held, assert.rejects(tracker.assignedIssues(stop.signal), { name: 'AbortError' })]);
  });

  for (const fault of ['rate-limit-400', 'rate-limit-429'] as const) {
    it(`shows a wait after ${fault}, obeys it, and then posts exactly one comment`, async () => {
      const tracker = t.connect();
      const waits: (number | undefined)[] = [];
      tracker.onWait((until) => waits.push(until));
      t.linear.failNext(fault, { retryAfter: 0.3 });
      await tracker.createComment(randomUUID(), t.workspace.addIssue().id, 'Closing');
      assert.equal(t.workspace.comments.length, 1);
      assert.ok(t.linear.requests[1].receivedAt >= waits[0]!);
      assert.ok(waits[0]! >= t.linear.requests[0].receivedAt + 300);
      assert.equal(waits.at(-1), undefined);
    });
  }

  it('waits only for the quota to refill a little once it is spent, though the reset is an hour away', async () => {
    const tracker = t.connect();
    const waits: number[] = [];
    tracker.onWait((until) => until && waits.push(until));
    t.linear.quota.remaining.requests = 0;
    await tracker.viewer();
    assert.equal(t.linear.requests.length, 2);
    assert.ok(waits.length > 0);
    assert.ok(waits.every((until) => until <= t.linear.requests[1].receivedAt));
  });

  for (const fault of ['drop-request', 'drop-reply', 'server-error'] as const) {
    it(`applies each kind of write once after ${fault}`, async () => {
      const tracker = t.connect();
      const [issueId, commentId, teamId] = [randomUUID(), randomUUID(), t.workspace.addTeam().id];
      const writes = ['issueCreate', 'issueUpdate', 'commentCreate', 'commentUpdate'];
      for (const on of writes) t.linear.failNext(fault, { on });

      assert.equal((await tracker.createIssue(issueId, { teamId, title: 'New' })).identifier, 'ENG-1');
      assert.equal((await tracker.updateIssue(issueId, { priority: 1 })).priority, 1);
      assert.equal((await tracker.createComment(commentId, issueId, 'First')).body, 'First');
      assert.equal((await tracker.updateComment(commentId, 'Second')).body, 'Second');
      assert.deepEqual([t.workspace.issues.length, t.workspace.comments.length], [1, 1]);
      for (const on of writes) assert.equal(t.sent(on).length, fault === 'drop-reply' ? 1 : 2, on);
    });
  }

  for (const status of [200, 400]) {
    it(`reads a repeated create back, and knows a deleted one, when errors come as HTTP ${status}`, async () => {
      t.linear.errorStatus = status;
      const comment = t.workspace.addComment(t.workspace.addIssue(), 'First');
      const again = () => t.connect().createComment(comment.id, comment.issue.id, 'Again');
      assert.equal((await again()).body, 'First');
      t.workspace.deleteComment(comment);
      await assertFails(again(), 'conflict');
      assert.equal(await t.connect().comment(comment.id), undefined);
    });
  }

  it('passes on Linear’s reason for a refusal', async () => {
    const fields = { teamId: t.workspace.addTeam().id, title: 'x'.repeat(300) };
    await assertFails(t.connect().createIssue(randomUUID(), fields), 'refused', /1 to 255 characters/);
  });

  it('redacts every text on its way out', async () => {
    const tracker = t.connect({ redact: async (text) => text.replaceAll('canary', '[withheld]') });
    const [id, commentId, texts] = [randomUUID(), randomUUID(), { title: 'A canary', description: 'A canary' }];
    await tracker.createIssue(id, { teamId: t.workspace.addTeam().id, ...texts });
    await tracker.updateIssue(id, texts);
    await tracker.createComment(commentId, id, 'A canary');
    await tracker.updateComment(commentId, 'A canary');
    await tracker.searchIssues('canary', 5);
    await tracker.searchDocuments('canary', 5);
    await tracker.issueForBranch('canary');
    assert.doesNotMatch(JSON.stringify(t.linear.requests), /canary/);
    assert.equal(t.workspace.issues[0].title, 'A [withheld]');
  });
});
