import assert from 'node:assert/strict';
import { eventually } from '../../../support/eventually';
import { writeFiles } from '../../../support/temp';
import { confirm, useChat, valuesOn } from './setup';

describe('The agent’s writes to Linear', () => {
  const services = useChat();
  const mutations = () => services.linear.requests.filter(({ query }) => /^\s*mutation/.test(query));
  const newIssue = { title: 'Rotate keys', description: 'They are old.', priority: 'high' };

  const writes = [
    {
      tool: 'create_issue',
      input: newIssue,
      mutation: 'issueCreate',
      landed: () => services.workspace.issues.filter(({ title }) => title === 'Rotate keys').length,
    },
    {
      tool: 'update_issue',
      input: { issue: 'eng-1', priority: 'urgent' },
      mutation: 'issueUpdate',
      landed: () => (services.workspace.issues[0].priority === 1 ? services.sent('issueUpdate').length : 0),
    },
    {
      tool: 'comment_on_issue',
      input: { issue: 'ENG-1', body: 'Fixed.' },
      mutation: 'commentCreate',
      landed: () => services.workspace.comments.length,
    },
  ];

  for (const { tool, input, mutation, landed } of writes) {
    it(`${tool} sends nothing until it is confirmed, and nothing when declined`, async () => {
      services.addIssue();
      const chat = await services.openChat();
      const { text, card } = await chat.call(tool, input, () => ({ approved: false, note: 'Not now.' }));
      assert.equal(card!.kind, 'linear');
      assert.match(text, /declined.*Not now/);
      assert.deepEqual([mutations(), await chat.outbox.unsent()], [[], []]);
    });

    it(`${tool} lands once when the reply is lost`, async () => {
      services.addIssue();
      services.linear.failNext('drop-reply', { on: mutation });
      const { isError } = await (await services.openChat()).call(tool, input);
      assert.deepEqual([isError, landed()], [false, 1]);
    });

    it(`${tool} waits out a lost connection, tells the model not to repeat it, and lands once after a restart`, async () => {
      services.addIssue();
      const chat = await services.openChat();
      const { text, line } = await chat.call(tool, input, (card) => {
        services.linear.goOffline();
        return confirm()(card);
      });
      assert.match(text, /Do not send it again/);
      assert.deepEqual([line.remark, landed()], ['waiting to be sent', 0]);
      services.linear.goOnline();
      const { outbox } = services.open({ data: chat.data });
      await outbox.flush();
      await outbox.flush();
      assert.equal(landed(), 1);
    });
  }

  it('creates the issue as the user left the card, and tells the model what they changed', async () => {
    services.workspace.addTeam();
    services.workspace.addTeam({ key: 'OPS', name: 'Opérations' });
    const edits = {
      title: 'Rotate all keys',
      description: 'Costs $& more.',
      priority: 'Low',
      team: 'Opérations (OPS)',
    };
    const { text, card } = await (await services.openChat()).call('create_issue', newIssue, confirm(edits));

    assert.deepEqual(valuesOn(card!), { ...newIssue, priority: 'High', team: 'Engineering (ENG)' });
    const [{ identifier, title, description, priority }] = services.workspace.issues;
    assert.deepEqual([identifier, title, description, priority], ['OPS-1', edits.title, edits.description, 4]);
    assert.match(text, /Created OPS-1.*changed the title to: Rotate all keys/s);
  });

  it('sends each priority as Linear’s number', async () => {
    services.workspace.addTeam();
    const chat = await services.openChat();
    for (const priority of ['none', 'urgent', 'high', 'medium', 'low'])
      await chat.call('create_issue', { ...newIssue, priority });
    assert.deepEqual(
      services.workspace.issues.map(({ priority }) => priority),
      [0, 1, 2, 3, 4],
    );
  });

  it('proposes the named team, else the parent’s, the chat’s, the default or one of mine', async () => {
    const { workspace } = services;
    const [, , web, ops] = ['AAA', 'ENG', 'WEB', 'OPS'].map((key) =>
      workspace.addTeam({ key, members: key === 'AAA' ? [] : undefined }),
    );
    const issue = services.addIssue({ team: web });
    async function teamOf(options, input = {}) {
      await (await services.openChat(options)).call('create_issue', { ...newIssue, ...input });
      return workspace.issues.at(-1)!.team.key;
    }
    assert.equal(await teamOf({}), 'ENG');
    assert.equal(await teamOf({ defaultTeam: ops.id }), 'OPS');
    assert.equal(await teamOf({ defaultTeam: ops.id, issue }), 'WEB');
    assert.equal(await teamOf({ issue }, { team: 'aaa' }), 'AAA');
    assert.equal(await teamOf({}, { parent: 'web-1' }), 'WEB');
    assert.equal(workspace.issues.at(-1)!.parent, issue);
  });

  it('shows and sends text with its secrets already redacted', async () => {
    services.addIssue();
    const chat = await services.openChat({ files: {} });
    writeFiles(chat.folder!, { '.env': 'API_TOKEN=canary-7f3a9c1e5b\n' });
    const text = 'Use canary-7f3a9c1e5b';
    const cards = [
      await chat.call('comment_on_issue', { issue: 'ENG-1', body: text }),
      await chat.call('create_issue', { ...newIssue, title: text, description: text }),
      await chat.call('update_issue', { issue: 'ENG-1', title: text, description: text }),
    ].map(({ card }) => card!);
    assert.doesNotMatch(JSON.stringify([cards, services.linear.requests]), /canary/);
    assert.equal(services.workspace.comments[0].body, valuesOn(cards[0]).body);
    assert.match(cards[2].caution!, /Redacted values are not put back/);
  });

  it('changes only the fields on the card, and finds a state by name or type in any language', async () => {
    const states = [
      { name: 'À faire', type: 'unstarted' },
      { name: 'Relecture', type: 'started', position: 2 },
      { name: 'En cours', type: 'started', position: 1 },
    ];
    const issue = services.addIssue({ team: services.workspace.addTeam({ states }), priority: 3 });
    const chat = await services.openChat();
    const { card } = await chat.call('update_issue', { issue: issue.url, state: 'started', assignee: 'nobody' });
    assert.deepEqual(valuesOn(card!), { issue: 'ENG-1 Add CSRF prevention', state: 'En cours', assignee: 'Nobody' });
    assert.deepEqual(mutations()[0].variables.input, { stateId: issue.team.states[2].id, assigneeId: null });

    await chat.call(
      'update_issue',
      { issue: 'ENG-1', state: 'à FAIRE', assignee: 'me' },
      confirm({ state: 'Relecture' }),
    );
    assert.deepEqual([issue.state.name, issue.assignee], ['Relecture', services.workspace.viewer]);
  });

  it('warns before a description is replaced, and never overwrites one that changed meanwhile', async () => {
    const issue = services.addIssue();
    const chat = await services.openChat();
    const { text, card } = await chat.call('update_issue', { issue: 'ENG-1', description: 'Short.' }, (card) => {
      services.workspace.updateIssue(issue, { description: 'A teammate’s text.' });
      return confirm({ description: 'My own words.' })(card);
    });
    assert.match(card!.caution!, /replaces the whole description.*from 22 characters to 6/);
    assert.match(text, /Someone changed ENG-1.*My own words/);
    assert.deepEqual(mutations(), []);
  });

  it('sends nothing from a card that was edited into an invalid one, and keeps the edits', async () => {
    services.addIssue();
    const chat = await services.openChat();
    const untitled = await chat.call('create_issue', newIssue, confirm({ title: ' ', description: 'My own words.' }));
    assert.match(untitled.text, /title has 1 to 255.*My own words/);
    assert.match((await chat.call('comment_on_issue', writes[2].input, confirm({ body: '\n' }))).text, /empty/);
    assert.deepEqual(mutations(), []);
  });

  it('lets Stop end the wait for a confirmed write, which still lands once', async () => {
    services.addIssue();
    const [chat, stop] = [await services.openChat(), new AbortController()];
    const release = services.linear.hold('commentCreate');
    void eventually(() => mutations().length > 0).then(() => stop.abort());
    const { text } = await chat.call('comment_on_issue', writes[2].input, confirm(), stop.signal);
    assert.match(text, /Check whether it took effect/);
    release();
    await chat.outbox.flush();
    assert.equal(services.workspace.comments.length, 1);
  });

  const mistakes: [string, string, object, RegExp][] = [
    ['an unknown issue', 'comment_on_issue', { issue: 'ENG-99', body: 'Hi' }, /ENG-99.*search_issues/],
    ['an unknown state', 'update_issue', { issue: 'ENG-1', state: 'Shipped' }, /Use one of: Backlog \(backlog\)/],
    ['an update of nothing', 'update_issue', { issue: 'ENG-1' }, /at least one of/],
    ['an unknown team', 'create_issue', { ...newIssue, team: 'NOPE' }, /Use one of: ENG/],
    ['a priority as a number', 'create_issue', { ...newIssue, priority: 1 }, /Fix the arguments.*urgent/s],
  ];
  for (const [mistake, tool, input, advice] of mistakes) {
    it(`answers ${mistake} with what to do, and shows no card`, async () => {
      services.addIssue();
      const { text, card, isError } = await (await services.openChat()).call(tool, input);
      assert.match(text, advice);
      assert.deepEqual([card, isError], [undefined, true]);
    });
  }
});
