import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { createStore } from '../../../../src/base/storage/store';
import { clearIssueCache } from '../../../../src/linear/issues/cache';
import { groupIssues } from '../../../../src/linear/issues/groups';
import { DETAIL_POLL_MS } from '../../../../src/linear/issues/sync';
import { times, until } from '../client/setup';
import { MINUTE, titles, useSessions } from './setup';

describe('My issues', () => {
  const t = useSessions();

  it('cost at most 12 requests cold and under 5% of the quota in an idle hour, at 1,000 issues', async () => {
    const [open] = times(1000, () => t.workspace.addIssue());
    const session = await t.synced();
    await session.directory.teams();
    assert.equal(session.assigned()?.length, 1000);
    assert.ok(t.linear.requests.length <= 12, `${t.linear.requests.length} requests`);

    t.linear.requests.length = 0;
    for (let elapsed = 5_000; elapsed <= 60 * MINUTE; elapsed += 5_000) {
      t.clock += 5_000;
      await session.poll();
      if (elapsed % DETAIL_POLL_MS === 0) await session.detail(open.id);
    }
    const { requests, quota } = t.linear;
    const points = requests.reduce((sum, { complexity }) => sum + complexity, 0);
    assert.ok(requests.length >= 60 && requests.length < quota.limits.requests * 0.05, `${requests.length} requests`);
    assert.ok(points < quota.limits.complexity * 0.05, `${points} points`);
  });

  it('follow Linear within a minute and one request: new, edited, moved, closed, reassigned, archived', async () => {
    const [edited, moved, closed, reassigned, archived] = times(5, () => t.workspace.addIssue({ title: 'Moved' }));
    const session = await t.synced();
    t.workspace.addIssue({ title: 'New' });
    t.workspace.addIssue({ title: 'Not mine', assignee: null });
    t.workspace.updateIssue(edited, { title: 'Edited' });
    t.workspace.updateIssue(moved, { team: t.workspace.addTeam({ key: 'OPS' }) });
    t.workspace.updateIssue(closed, { state: 'Done' });
    t.workspace.updateIssue(reassigned, { assignee: t.workspace.addUser() });
    t.workspace.archiveIssue(archived);

    t.linear.requests.length = 0;
    t.clock += MINUTE;
    await session.poll();
    assert.deepEqual(titles(session.assigned()), ['Edited', 'Moved', 'New']);
    assert.equal(session.listed(moved.id)?.identifier, 'OPS-1');
    // The second is for the states of the new team.
    assert.deepEqual(
      t.linear.requests.map(({ field }) => field),
      ['issues', 'team'],
    );
  });

  it('lose an issue that vanished without a trace at the next reconcile, with its cached detail', async () => {
    const issue = t.workspace.addIssue();
    const session = await t.synced();
    await session.detail(issue.id);
    t.workspace.purgeIssue(issue);
    t.clock += 15 * MINUTE;
    await session.poll();
    assert.deepEqual(session.assigned(), []);
    assert.equal(await session.cachedDetail(issue.id), undefined);
  });

  it('are not synced behind another window, except until a waiting write has gone out', async () => {
    const issue = t.workspace.addIssue();
    const session = await t.synced();
    async function requestsInBackground() {
      t.linear.requests.length = 0;
      t.clock += 20 * MINUTE;
      await session.poll({ inBackground: true });
      return t.linear.requests.length;
    }
    assert.equal(await requestsInBackground(), 0);

    t.linear.goOffline();
    await session.outbox.comment(issue, 'Written offline');
    t.linear.goOnline();
    await requestsInBackground();
    assert.deepEqual([issue.comments.length, await requestsInBackground()], [1, 0]);

    t.linear.failNext('unauthorized', { on: 'commentCreate' });
    await session.outbox.comment(issue, 'Needs a sign-in');
    assert.equal(await requestsInBackground(), 0);
  });

  it('gain a first issue when there were none', async () => {
    const session = await t.synced();
    t.workspace.addIssue({ title: 'First' });
    t.clock += MINUTE;
    await session.poll();
    assert.deepEqual(titles(session.assigned()), ['First']);
  });

  it('do not bring back an issue that I closed while a sync was under way', async () => {
    const issue = t.workspace.addIssue();
    const session = await t.synced();
    const release = t.linear.hold('issues');
    const refreshing = session.refresh();
    await until(() => t.sent('issues').length === 2);
    const done = issue.team.states.find(({ type }) => type === 'completed')!;
    await session.outbox.updateIssue(session.listed(issue.id)!, { stateId: done.id });
    release();
    await refreshing;
    assert.deepEqual(session.assigned(), []);
  });

  it('are there offline after a restart, with their age, details and states, and catch up when back', async () => {
    const issue = t.workspace.addIssue({ title: 'Cached', description: 'Body' });
    const before = await t.synced();
    await before.detail(issue.id);
    const syncedAt = t.clock;
    t.linear.goOffline();
    t.clock += 5 * MINUTE;

    const session = await t.synced();
    assert.deepEqual(titles(session.assigned()), ['Cached']);
    assert.deepEqual([session.status().syncedAt, session.status().failure?.kind], [syncedAt, 'offline']);
    assert.equal((await session.cachedDetail(issue.id))?.description, 'Body');
    assert.equal((await session.directory.states(issue.team.id)).length, 7);

    t.linear.goOnline();
    t.clock += MINUTE / 4;
    await session.poll();
    assert.deepEqual([session.status().syncedAt, session.status().failure], [t.clock, undefined]);
  });

  it('have their teams’ states while Linear hangs', async () => {
    const { team } = t.workspace.addIssue();
    await t.synced();
    t.linear.hold();
    assert.equal((await (await t.open()).directory.states(team.id)).length, 7);
  });

  it('stay in view but stop syncing when the key is rejected, until the user acts', async () => {
    t.workspace.addIssue();
    const session = await t.synced();
    t.linear.failNext('unauthorized');
    t.linear.requests.length = 0;
    for (const minutes of [1, 60]) {
      t.clock += minutes * MINUTE;
      await session.poll();
    }
    assert.deepEqual([t.linear.requests.length, session.status().failure?.kind], [1, 'unauthorized']);
    assert.equal(session.assigned()?.length, 1);
    await session.refresh();
    assert.equal(session.status().failure, undefined);
  });

  it('do not ask a failing Linear for the teams again and again', async () => {
    const { directory } = await t.open();
    t.linear.failNext('unauthorized', { on: 'teams' });
    for (let edit = 0; edit < 3; edit++) await assert.rejects(directory.teams());
    t.clock += MINUTE;
    assert.deepEqual([await directory.teams(), t.sent('teams').length], [[], 2]);
  });

  it('leave the disk when the key changes', async () => {
    t.workspace.addIssue();
    await t.synced();
    assert.equal((await t.open({ token: t.workspace.addUser().apiKey })).assigned(), undefined);
    assert.equal((await t.open()).assigned(), undefined);
  });

  it('leave the disk on signing out, even in the middle of a sync', async () => {
    t.workspace.addIssue();
    const end = new AbortController();
    const session = await t.synced({ signal: end.signal });
    const reading = session.directory.teams();
    end.abort();
    await clearIssueCache(createStore(t.folder));
    await Promise.all([reading, session.refresh()]);
    const files = readdirSync(t.folder, { recursive: true, encoding: 'utf8' });
    assert.deepEqual(
      files.filter((name) => name.endsWith('.json')),
      [],
    );
  });

  describe('in groups', () => {
    const grouped = async (grouping) =>
      groupIssues(await t.connect().assignedIssues(), grouping).map(
        ({ name, issues }) => `${name}: ${issues.map(({ identifier }) => identifier).join(' ')}`,
      );

    it('are ordered 1, 4, 0 by priority, then by number', async () => {
      for (const [number, priority] of Object.entries({ 1: 0, 4: 1, 9: 4, 10: 4 }))
        t.workspace.addIssue({ number: Number(number), priority });
      assert.deepEqual(await grouped('state'), ['Todo: ENG-4 ENG-9 ENG-10 ENG-1']);
      assert.deepEqual(await grouped('priority'), ['Urgent: ENG-4', 'Low: ENG-9 ENG-10', 'No priority: ENG-1']);
    });

    it('put work in hand first, by each state’s type and position, in any language', async () => {
      const states = [
        { name: 'Rückstand', type: 'backlog' },
        { name: 'Todo', type: 'unstarted' },
        { name: 'Abnahme', type: 'started', position: 9 },
        { name: '進行中', type: 'started', position: 2 },
      ];
      t.workspace.addIssue();
      const team = t.workspace.addTeam({ key: 'DE', states });
      for (const { name } of states) t.workspace.addIssue({ team, state: name });
      assert.deepEqual(await grouped('state'), [
        '進行中: DE-4',
        'Abnahme: DE-3',
        'Todo: DE-2 ENG-1',
        'Rückstand: DE-1',
      ]);
    });

    it('go by project or cycle, with those that have none last', async () => {
      t.workspace.addIssue();
      t.workspace.addIssue({ project: 'Search', cycle: 9 });
      t.workspace.addIssue({ project: 'Billing', cycle: 10 });
      assert.deepEqual(await grouped('project'), ['Billing: ENG-3', 'Search: ENG-2', 'No project: ENG-1']);
      assert.deepEqual(await grouped('cycle'), ['Cycle 9: ENG-2', 'Cycle 10: ENG-3', 'No cycle: ENG-1']);
    });
  });
});
