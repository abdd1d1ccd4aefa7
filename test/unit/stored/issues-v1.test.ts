import assert from 'node:assert/strict';
import { openIssueCache } from '../../../src/linear/issues/cache';
import { createOutbox } from '../../../src/linear/issues/outbox';
import { readGrouping } from '../../../src/linear/issues/preferences';
import { useLinear } from '../linear/client/setup';
import { ISSUE, issueName, storeWith, TEAM } from './fixture';

describe('Issues stored in format 1', () => {
  const t = useLinear();

  it('keeps the chosen grouping', async () => {
    assert.equal(await readGrouping(storeWith({ 'issue-list.json': { version: 1, grouping: 'cycle' } })), 'cycle');
  });

  it('opens the cached list, teams, states and details whole', async () => {
    const time = '2026-12-01T10:00:00.000Z';
    const team = { id: TEAM, key: 'ENG', name: 'Engineering' };
    const state = { id: 'todo', name: 'Todo', type: 'unstarted', color: '#e2e2e2', position: 1 };
    const link = { id: 'other', identifier: 'ENG-2', title: 'Sign in', state };
    const issue = {
      ...issueName,
      state,
      url: 'https://linear.app/demo/issue/ENG-1',
      branchName: 'demo/eng-1-add-csrf-prevention',
      priority: 2,
      createdAt: time,
      updatedAt: time,
      archivedAt: null,
      team,
      assignee: { id: 'me', name: 'Demo user' },
      project: { id: 'shop', name: 'Shop', url: 'https://linear.app/demo/project/shop' },
      cycle: { id: 'cycle', name: null, number: 4, startsAt: time },
      labels: [{ name: 'security', color: '#eb5757' }],
    };
    const list = {
      viewer: { id: 'me', name: 'Demo user', organization: { name: 'Demo workspace', urlKey: 'demo' } },
      issues: [issue, { ...issue, id: 'bare', assignee: null, project: null, cycle: null, labels: [] }],
      cursor: time,
      syncedAt: 2,
      reconciledAt: 1,
    };
    const teams = [{ ...team, isMine: true }];
    const detail = {
      ...issue,
      description: 'The form has no token.',
      parent: link,
      children: [link],
      blockedBy: [link],
      blocks: [link],
      attachments: [{ id: 'pr', title: 'Pull request', subtitle: null, url: 'https://example.com/1' }],
      comments: [
        { id: 'c', body: 'Seen.', url: issue.url, createdAt: time, parentId: null, author: 'Teammate', isMine: false },
      ],
    };
    const store = storeWith({
      'issue-cache/account/opened.json': { version: 1, value: true },
      'issue-cache/account/list.json': { version: 1, value: list },
      'issue-cache/account/teams.json': { version: 1, value: teams },
      [`issue-cache/account/states/${TEAM}.json`]: { version: 1, value: [state] },
      [`issue-cache/account/details/${ISSUE}.json`]: { version: 1, value: detail },
    });

    const cache = await openIssueCache(store, 'account', new AbortController().signal);
    const slots = [cache.list, cache.teams, cache.states(TEAM), cache.detail(ISSUE)];
    assert.deepEqual(await Promise.all(slots.map((slot) => slot.read())), [list, teams, [state], detail]);
  });

  it('sends each kind of unsent write, and keeps the one that Linear refused', async () => {
    const issue = t.workspace.addIssue({ id: ISSUE, title: issueName.title });
    const teamId = issue.team.id;
    const [commentId, newId] = ['66666666-6666-4666-8666-666666666666', '77777777-7777-4777-8777-777777777777'];
    const offline = { kind: 'offline', message: 'Linear cannot be reached.', service: 'linear' };
    const limited = { kind: 'rate_limited', message: 'Wait.', service: 'linear', retryAt: 1 };
    const refused = {
      kind: 'comment',
      id: 'r',
      issue: issueName,
      body: 'No',
      failure: { kind: 'refused', message: '' },
    };
    const writes = [
      { kind: 'comment', id: commentId, issue: issueName, body: 'On it.', failure: offline },
      { kind: 'topicComment', id: 't', issue: issueName, topic: 'resources', body: 'Links', replace: true },
      {
        kind: 'createIssue',
        id: newId,
        fields: { teamId, title: 'Rotate tokens', description: 'Daily.', priority: 3, parentId: ISSUE },
        failure: limited,
      },
      {
        kind: 'updateIssue',
        id: 'u',
        issue: issueName,
        teamId,
        changes: { priority: 1, assigneeId: null },
        before: { title: issue.title, priority: 0, stateId: issue.state.id, assigneeId: t.workspace.viewer.id },
      },
      refused,
    ];
    const outbox = createOutbox({
      tracker: t.connect(),
      store: storeWith({ 'outbox/me.json': { version: 1, writes } }),
      userId: async () => 'me',
      redact: async (text) => text,
    });

    assert.deepEqual(await outbox.unsent(), writes);
    await outbox.flush();
    assert.deepEqual(
      issue.comments.map(({ id, body }) => [id, body]),
      [
        [commentId, 'On it.'],
        ['9c067a89-825f-470e-a49c-515459bb585a', 'Links'],
      ],
    );
    assert.deepEqual([issue.priority, issue.assignee], [1, null]);
    assert.equal(t.workspace.findIssue(newId)?.parent, issue);
    assert.deepEqual(await outbox.unsent(), [refused]);
  });
});
