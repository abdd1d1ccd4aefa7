import assert from 'node:assert/strict';
import { firstState } from '../../../../src/linear/issue';
import { assertFails, times, until, useLinear } from './setup';

describe('Reading from Linear', () => {
  const t = useLinear();

  it('sends an API key bare and an OAuth token as a bearer', async () => {
    const token = t.linear.addToken();
    assert.equal((await t.connect().viewer()).name, 'Demo user');
    await t.connect({ credential: { kind: 'oauth', token } }).viewer();
    assert.deepEqual(
      t.linear.requests.map(({ authorization }) => authorization),
      [t.linear.apiKey, `Bearer ${token}`],
    );
  });

  it('lists my open issues and no others', async () => {
    t.workspace.addIssue({ title: 'Mine', labels: ['Bug'], project: 'Security', cycle: 7 });
    for (const state of ['Done', 'Canceled', 'Duplicate']) t.workspace.addIssue({ state });
    t.workspace.addIssue({ assignee: t.workspace.addUser() });
    t.workspace.addIssue({ assignee: null });
    t.workspace.archiveIssue(t.workspace.addIssue());
    const issues = await t.connect().assignedIssues();
    assert.deepEqual(
      issues.map(({ title, labels, project, cycle }) => [title, labels[0].name, project?.name, cycle?.number]),
      [['Mine', 'Bug', 'Security', 7]],
    );
  });

  it('reaches 51 teams, 120 issues and 60 comments, the newest included', async () => {
    times(51, (n) => t.workspace.addTeam({ key: `T${n}`, members: n === 7 ? undefined : [] }));
    const [issue] = times(120, () => t.workspace.addIssue());
    times(60, (n) => t.workspace.addComment(issue, `Comment ${n}`));
    const tracker = t.connect();
    const teams = await tracker.teams();
    assert.equal(teams.length, 51);
    assert.deepEqual(
      teams.filter(({ isMine }) => isMine).map(({ key }) => key),
      ['T7'],
    );
    assert.equal((await tracker.assignedIssues()).length, 120);
    assert.deepEqual(
      (await tracker.issueDetail(issue.id)).comments.map(({ body }) => body),
      times(60, (n) => `Comment ${n}`),
    );
  });

  it('hands an issue’s first page over before it asks for the next', async () => {
    const issue = t.workspace.addIssue();
    times(60, (n) => t.workspace.addComment(issue, `Comment ${n}`));
    const starts = [];
    const onStart = ({ comments }) => starts.push([comments.length, t.linear.requests.length]);
    const { comments } = await t.connect().issueDetail(issue.id, undefined, onStart);
    assert.deepEqual([starts, comments.length], [[[50, 1]], 60]);
  });

  it('does not miss an issue that changes between two pages', async () => {
    const [oldest] = times(260, () => t.workspace.addIssue());
    const release = t.linear.hold('issues');
    const listing = t.connect().assignedIssues();
    await until(() => t.sent('issues').length);
    t.workspace.updateIssue(oldest, { title: 'Changed meanwhile' });
    release();
    const issues = await listing;
    assert.equal(issues.length, 260);
    assert.ok(issues.some(({ title }) => title === 'Changed meanwhile'));
  });

  it('reads an issue with its family, blockers and attachments in one request', async () => {
    const parent = t.workspace.addIssue();
    const issue = t.workspace.addIssue({ parent, description: 'Body' });
    const [child, blocker, blocked, related] = [{ parent: issue }, {}, {}, {}].map((it) => t.workspace.addIssue(it));
    t.workspace.addRelation(blocker, 'blocks', issue);
    t.workspace.addRelation(issue, 'blocks', blocked);
    t.workspace.addRelation(related, 'related', issue);
    t.workspace.addAttachment(issue, { title: 'Pull request', url: 'https://example.com/1' });
    t.workspace.addComment(issue, 'Linked', { user: null, botActor: { name: 'GitHub' } });

    const detail = await t.connect().issueDetail(issue.identifier);
    assert.deepEqual(
      [detail.parent, ...detail.children, ...detail.blockedBy, ...detail.blocks].map((link) => link?.id),
      [parent.id, child.id, blocker.id, blocked.id],
    );
    assert.equal(detail.attachments[0].title, 'Pull request');
    assert.equal(detail.comments[0].author, 'GitHub');
    assert.equal(t.linear.requests.length, 1);
  });

  it('follows an issue’s sub-issues and blockers past their first page', async () => {
    const issue = t.workspace.addIssue();
    times(55, () => t.workspace.addRelation(t.workspace.addIssue({ parent: issue }), 'blocks', issue));
    const { children, blockedBy } = await t.connect().issueDetail(issue.id);
    assert.deepEqual([children.length, blockedBy.length, children[0].identifier], [55, 55, 'ENG-2']);
  });

  it('finds an issue by identifier in any case, by URL, and by its identifier before a move', async () => {
    const issue = t.workspace.addIssue({ number: 42 });
    const { url } = issue;
    t.workspace.updateIssue(issue, { team: t.workspace.addTeam({ key: 'OPS' }) });
    for (const reference of ['ops-1', ' #Eng-42 ', 'ENG–42', url, `${url}#comment-1`, 'linear.app/demo/issue/eng-42']) {
      assert.equal((await t.connect().issue(reference)).id, issue.id, reference);
    }
    await assertFails(t.connect().issue('eng-9'), 'not_found', /^ENG-9 is not in Linear/);
    await assertFails(t.connect().issue('the login bug'), 'not_found', /such as ENG-42/);
  });

  it('picks a team’s first started state by position, never by name', async () => {
    const states = [
      { name: 'Review', type: 'started', position: 2 },
      { name: 'Doing', type: 'started', position: 1 },
      { name: 'In Progress', type: 'unstarted', position: 0 },
    ];
    const team = t.workspace.addTeam({ states });
    assert.equal(firstState(await t.connect().states(team.id), 'started')?.name, 'Doing');
  });

  it('searches all issues and documents, best match first', async () => {
    t.workspace.addIssue({ title: 'Rotate CSRF tokens', assignee: null });
    t.workspace.addIssue({ title: 'Forms', description: 'Mentions csrf' });
    t.workspace.addIssue({ title: 'Unrelated' });
    t.workspace.addDocument({ title: 'Threat model', content: 'CSRF is in scope.' });
    const titles = (found) => found.map(({ title }) => title);
    assert.deepEqual(titles(await t.connect().searchIssues('csrf', 10)), ['Rotate CSRF tokens', 'Forms']);
    assert.deepEqual(titles(await t.connect().searchDocuments('csrf', 10)), ['Threat model']);
  });

  it('lists the issues that I, or a team, created lately', async () => {
    t.workspace.addIssue({ title: 'Old' });
    const since = t.workspace.now();
    t.workspace.addIssue({ title: 'By me', assignee: null, team: t.workspace.addTeam({ key: 'OPS' }) });
    t.workspace.addIssue({ title: 'By a teammate', creator: t.workspace.addUser() });
    const titles = async (scope) => (await t.connect().createdIssues(since, scope)).map(({ title }) => title);
    assert.deepEqual(await titles('byMe'), ['By me']);
    assert.deepEqual(await titles({ teamKey: 'ENG' }), ['By a teammate']);
  });
});
