import assert from 'node:assert/strict';
import { unsentView } from '../../../../src/editor/issues/views';
import { findTopicComment } from '../../../../src/linear/issues/deliver';
import { tempFolder } from '../../../support/temp';
import { assertFails, until } from '../client/setup';
import { MINUTE, useSessions } from './setup';

describe('Writing to Linear', () => {
  const t = useSessions();
  const bodies = () => t.workspace.comments.map(({ body }) => body);

  async function start(options = {}) {
    const issue = t.workspace.issues[0] ?? t.workspace.addIssue();
    const session = await t.synced(options);
    return { issue, session, outbox: session.outbox, mine: await session.tracker.issue(issue.id) };
  }

  const writes = {
    comment: {
      on: 'commentCreate',
      send: (outbox, issue) => outbox.comment(issue, 'Hi'),
      landed: () => bodies().length,
    },
    'topic comment': {
      on: 'commentCreate',
      send: (outbox, issue) => outbox.topicComment(issue, 'resources', 'Hi', true),
      landed: () => bodies().length,
    },
    'new issue': {
      on: 'issueCreate',
      send: (outbox, issue) => outbox.createIssue({ teamId: issue.team.id, title: 'New' }),
      landed: () => t.workspace.issues.length - 1,
    },
    change: {
      on: 'issueUpdate',
      send: (outbox, issue) => outbox.updateIssue(issue, { priority: 1 }),
      landed: () => (t.workspace.issues[0].priority === 1 ? t.sent('issueUpdate').length : 0),
    },
  };

  for (const [name, { on, send, landed }] of Object.entries(writes)) {
    for (const when of ['before it is sent', 'after it has landed']) {
      it(`lands a ${name} once when the network goes ${when} and two windows restart`, async () => {
        const { outbox, mine } = await start();
        if (when === 'before it is sent') t.linear.goOffline();
        else t.linear.failNext('drop-reply-and-go-offline', { on });
        assert.equal((await send(outbox, mine)).status, 'waiting');
        t.linear.goOnline();
        // A change has no id, so two windows that race may both set the same values.
        const windows =
          name === 'change' ? [await t.synced(), await t.synced()] : await Promise.all([t.synced(), t.synced()]);
        assert.equal(landed(), 1);
        assert.deepEqual(await windows[0].outbox.unsent(), []);
      });
    }

    it(`has a ${name} on disk while it is in flight, and lands it once if another process takes over`, async () => {
      const { outbox, mine } = await start();
      const release = t.linear.hold(on);
      const first = send(outbox, mine);
      await until(landed);
      const restarted = await t.open();
      assert.equal(restarted.unsent().length, 1);
      const flushing = restarted.outbox.flush();
      await until(() => t.sent(on).length === 2 || restarted.unsent().length === 0);
      release();
      await Promise.all([first, flushing]);
      assert.equal(landed(), 1);
    });
  }

  it('keeps this folder’s secrets out of a write that another folder’s window sends', async () => {
    const secret = 'canary-4f9a1c';
    const { outbox, mine } = await start({ secret });
    t.linear.goOffline();
    await outbox.comment(mine, `Try ${secret}`);
    await outbox.topicComment(mine, 'resources', secret, true);
    await outbox.createIssue({ teamId: mine.team.id, title: secret, description: secret });
    await outbox.updateIssue(mine, { title: secret, description: secret });
    t.linear.goOnline();
    await t.synced();
    assert.deepEqual(bodies(), ['Try [redacted]', '[redacted]']);
    assert.deepEqual(
      t.workspace.issues.flatMap(({ title, description }) => [title, description]),
      Array(4).fill('[redacted]'),
    );
  });

  it('posts a comment once when it is submitted twice before it has gone out, and again when asked later', async () => {
    const { outbox, mine } = await start();
    await Promise.all([outbox.comment(mine, 'Twice'), outbox.comment(mine, 'Twice')]);
    t.linear.goOffline();
    for (let press = 0; press < 2; press++) await outbox.comment(mine, 'Offline');
    assert.equal((await outbox.unsent()).length, 1);
    t.linear.goOnline();
    await outbox.comment(mine, 'Twice');
    assert.deepEqual(bodies(), ['Twice', 'Offline', 'Twice']);
  });

  it('keeps comments in order when the first had to wait', async () => {
    const { outbox, mine } = await start();
    t.linear.failNext('server-error', { on: 'commentCreate', times: 4 });
    assert.equal((await outbox.comment(mine, 'First')).status, 'waiting');
    assert.equal((await outbox.comment(mine, 'Second')).status, 'waiting');
    assert.equal((await outbox.comment(mine, 'Third')).status, 'sent');
    assert.deepEqual(bodies(), ['First', 'Second', 'Third']);
  });

  it('keeps a comment through a long rate limit, and sends nothing until it ends', async () => {
    const { session, outbox, mine } = await start();
    t.linear.failNext('rate-limit-400', { retryAfter: 1800 });
    const delivery = await outbox.comment(mine, 'Closing');
    assert.ok(delivery.status === 'waiting' && delivery.failure.retryAt! > Date.now() + 29 * MINUTE);
    t.linear.requests.length = 0;
    await session.refresh();
    assert.deepEqual([t.linear.requests.length, session.unsent().length], [0, 1]);
  });

  it('keeps a comment through an expired sign-in, and sends it as its author only', async () => {
    const token = t.linear.addToken();
    const { outbox, mine } = await start({ token });
    t.linear.expireToken(token);
    assert.equal((await outbox.comment(mine, 'Mine')).status, 'waiting');
    await t.synced({ token: t.workspace.addUser().apiKey });
    assert.deepEqual(bodies(), []);
    await t.synced({ token: t.linear.addToken() });
    assert.deepEqual(bodies(), ['Mine']);
  });

  it('keeps the text of a refused comment until it is discarded, and does not send it again', async () => {
    const { issue, session, outbox, mine } = await start();
    t.workspace.purgeIssue(issue);
    await assertFails(outbox.comment(mine, 'Long thoughts'), 'not_found');
    await session.refresh();
    const [kept] = (await t.open()).unsent();
    assert.deepEqual([kept.kind === 'comment' && kept.body, t.sent('commentCreate').length], ['Long thoughts', 1]);
    await outbox.discard(kept.id);
    assert.deepEqual(session.unsent(), []);
  });

  it('does not bring back a comment that landed unseen and was then deleted', async () => {
    const { session, outbox, mine } = await start();
    t.linear.failNext('drop-reply-and-go-offline');
    await outbox.comment(mine, 'Oops');
    t.workspace.deleteComment(t.workspace.comments[0]);
    t.linear.goOnline();
    await session.refresh();
    assert.deepEqual([bodies(), session.unsent()], [[], []]);
  });

  it('shows an offline change at once, and asks before it overwrites a newer one', async () => {
    const { issue, session, outbox, mine } = await start();
    const doing = (await session.directory.states(issue.team.id)).find(({ type }) => type === 'started')!;
    t.linear.goOffline();
    await outbox.updateIssue(mine, { stateId: doing.id });
    assert.equal((await t.open()).assigned()?.[0].state.name, 'In Progress');

    t.workspace.updateIssue(issue, { state: 'In Review' });
    t.linear.goOnline();
    await session.refresh();
    const [overtaken] = session.unsent();
    assert.match(overtaken.failure!.message, /Someone changed ENG-1/);
    assert.deepEqual([issue.state.name, session.assigned()?.[0].state.name], ['In Review', 'In Review']);
    await outbox.retry(overtaken.id);
    assert.equal(issue.state.name, 'In Progress');
  });

  it('applies two offline changes to one field in order, beside a teammate’s change to another', async () => {
    const { issue, session, outbox } = await start();
    t.linear.goOffline();
    for (const priority of [2, 4]) await outbox.updateIssue(session.assigned()![0], { priority });
    t.workspace.updateIssue(issue, { title: 'Renamed' });
    t.linear.goOnline();
    await session.refresh();
    assert.deepEqual([issue.priority, issue.title, session.unsent()], [4, 'Renamed', []]);
  });

  it('holds only my latest change to a field, and shows my value beside the teammate’s', async () => {
    const { issue, session, outbox } = await start();
    t.linear.goOffline();
    await outbox.updateIssue(session.assigned()![0], { priority: 2, title: 'Renamed' });
    await outbox.updateIssue(session.assigned()![0], { priority: 4 });
    t.workspace.updateIssue(issue, { priority: 1 });
    t.linear.goOnline();
    await session.refresh();
    const held = session.unsent().map((write) => unsentView(write, undefined, session));
    assert.deepEqual(
      held.map(({ label, failure }) => [label, failure?.message]),
      [
        [
          'New priority (No priority → Low) of ENG-1',
          'Someone changed ENG-1 while your change was waiting: its priority is now Urgent.',
        ],
      ],
    );
    await outbox.retry(held[0].id);
    assert.deepEqual([issue.priority, issue.title, session.unsent()], [4, 'Renamed', []]);
  });

  it('drops a held change once I have set that field again', async () => {
    const { issue, session, outbox, mine } = await start();
    t.linear.goOffline();
    await outbox.updateIssue(mine, { priority: 2 });
    t.workspace.updateIssue(issue, { priority: 1 });
    t.linear.goOnline();
    await session.refresh();
    await outbox.updateIssue(session.assigned()![0], { priority: 3 });
    assert.deepEqual([issue.priority, session.unsent()], [3, []]);
  });

  it('takes neither my own change that landed unseen, nor Linear’s spelling of it, for a teammate’s', async () => {
    const { issue, session, outbox, mine } = await start();
    t.linear.failNext('drop-reply-and-go-offline', { on: 'issueUpdate' });
    await outbox.updateIssue(mine, { priority: 2, description: 'See README.md' });
    await outbox.updateIssue(session.assigned()![0], { priority: 4 });
    t.linear.goOnline();
    await session.refresh();
    assert.deepEqual(
      [issue.priority, issue.description, session.unsent()],
      [4, 'See [README.md](<http://README.md>)', []],
    );
  });

  it('subscribes me by a comment of my own, and by none that the program decides on', async () => {
    const { issue, outbox, mine } = await start();
    await outbox.topicComment(mine, 'hand-off', 'One', true);
    await outbox.topicComment(mine, 'hand-off', 'Two', true);
    assert.equal(issue.subscribers.size, 0);
    await outbox.comment(mine, 'Mine');
    assert.equal(issue.subscribers.size, 1);
  });

  it('gives a topic one comment when two teammates race', async () => {
    const me = await start();
    const teammate = await start({ token: t.workspace.addUser().apiKey, folder: tempFolder() });
    const both = await Promise.all(
      [me, teammate].map(({ outbox }) => outbox.topicComment(me.mine, 'resources', 'Links', true)),
    );
    assert.deepEqual(both.map((it) => it.status === 'sent' && it.result.outcome).sort(), ['created', 'kept']);
    assert.deepEqual(bodies(), ['Links']);
  });

  it('updates a topic’s comment when asked to, and posts it anew after it was deleted', async () => {
    const { session, outbox, mine } = await start();
    await outbox.topicComment(mine, 'resources', 'One', false);
    await outbox.topicComment(mine, 'resources', 'Two', false);
    assert.deepEqual(bodies(), ['One']);
    await outbox.topicComment(mine, 'resources', 'Three', true);
    assert.deepEqual(bodies(), ['Three']);
    t.workspace.deleteComment(t.workspace.comments[0]);
    await outbox.topicComment(mine, 'resources', 'Four', true);
    await outbox.topicComment(mine, 'resources', 'Five', true);
    assert.deepEqual(bodies(), ['Five']);
    assert.equal(findTopicComment(await session.detail(mine.id), 'resources')?.body, 'Five');
  });
});
