import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AnthropicStandIn, type Reply, startAnthropic, toolUse } from '../stand-ins/anthropic';
import { type LinearStandIn, startLinear } from '../stand-ins/linear';
import type { Issue } from '../stand-ins/linear/workspace';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { editCall } from './chat-driver';

const canary = 'canary-7f3a9c1e5b';

describe('Linear and the chat, in a workspace of two folders', () => {
  let anthropic: AnthropicStandIn, linear: LinearStandIn, editor: Editor, issue: Issue;
  let turns = 0;
  const click = (name: string) => editor.panel.getByRole('button', { name, exact: true }).click();
  const field = (name: string) => editor.panel.locator('.approval').getByLabel(name, { exact: true });
  const mutations = () => linear.requests.filter(({ query }) => /^\s*mutation/.test(query));

  /** Sends a message that the model answers with `calls`. The result waits for the turn, and gives what the model read. */
  async function ask(...calls: Reply[]) {
    const answer = `Turn ${++turns} is done.`;
    anthropic.script(...calls, answer);
    const message = editor.panel.getByRole('textbox', { name: 'Message' });
    await message.fill('Please.');
    await message.press('Enter');
    return async () => {
      await editor.panel.getByText(answer).first().waitFor();
      await editor.panel.getByRole('button', { name: 'Stop' }).waitFor({ state: 'hidden' });
      return JSON.stringify(anthropic.requests.at(-1)!.messages.at(-1));
    };
  }

  before(async () => {
    [anthropic, linear] = await Promise.all([startAnthropic(), startLinear()]);
    const states = [
      { name: 'À faire', type: 'unstarted' },
      { name: 'En cours', type: 'started' },
    ];
    linear.workspace.addTeam({ states });
    issue = linear.workspace.addIssue({ title: 'Add CSRF prevention', description: 'The form has no token.' });
    linear.workspace.addDocument({ title: 'Security policy', content: 'Rotate each token daily.' });
    editor = await launchEditor({
      folders: {
        api: { '.env': `API_TOKEN=${canary}\n`, 'port.txt': '80\n', 'todo.txt': 'Tokens never expire.\n' },
        web: { 'docs/forms.md': '# Forms\n\nEach form carries a token.\n', 'port.txt': '80\n' },
      },
      env: {
        ANTHROPIC_API_KEY: anthropic.apiKey,
        ANTHROPIC_BASE_URL: anthropic.url,
        LINEAR_API_KEY: linear.apiKey,
        LINEAR_API_URL: linear.url,
      },
    });
    await editor.panel.getByRole('tab', { name: 'Chat' }).click();
  });
  afterEach(() => assert.deepEqual(anthropic.rejections, []));
  after(() => Promise.all([editor?.close(), anthropic.close(), linear.close()]));

  it('reads issues and docs without asking', async () => {
    const results = await ask([
      toolUse('get_issue', { issue: 'eng-1' }),
      toolUse('search_issues', { query: 'csrf' }),
      toolUse('search_docs', { query: 'form token' }),
    ]);
    assert.match(await results(), /The form has no token.*ENG-1 Add CSRF.*web\/docs\/forms\.md:1-3.*security-policy/);
  });

  it('sends nothing when the card is denied', async () => {
    const results = await ask(toolUse('comment_on_issue', { issue: 'ENG-1', body: 'Done.' }));
    await click('Deny');
    assert.match(await results(), /declined/);
    assert.deepEqual(mutations(), []);
  });

  it('creates an issue as the card was edited, redacted, and once though the reply is lost', async () => {
    const results = await ask(toolUse('create_issue', { title: 'Rotate', description: canary, priority: 'low' }));
    assert.equal(await field('Description').inputValue(), '[redacted:API_TOKEN]');
    assert.deepEqual(await editor.accessibilityViolations(), []);
    await field('Title').fill('Rotate the token');
    await field('Priority').selectOption('Urgent');
    linear.failNext('drop-reply', { on: 'issueCreate' });
    await click('Create issue');

    assert.match(await results(), /Created ENG-2/);
    assert.deepEqual(
      linear.workspace.issues.slice(1).map(({ title, description, priority }) => [title, description, priority]),
      [['Rotate the token', '[redacted:API_TOKEN]', 1]],
    );
  });

  it('moves an issue to a state of its own team, once though the reply is lost', async () => {
    const results = await ask(toolUse('update_issue', { issue: 'ENG-1', state: 'started' }));
    assert.equal(await field('State').inputValue(), 'En cours');
    linear.failNext('drop-reply', { on: 'issueUpdate' });
    await click('Update issue');
    assert.match(await results(), /Updated ENG-1/);
    const updates = mutations().filter(({ field }) => field === 'issueUpdate');
    assert.deepEqual([issue.state.name, updates.length], ['En cours', 1]);
  });

  it('keeps a comment that was confirmed offline, and sends it once Linear is back', async () => {
    const results = await ask(toolUse('comment_on_issue', { issue: 'ENG-1', body: 'Done.' }));
    await field('Comment').fill('Done, with tests.');
    linear.goOffline();
    await click('Post comment');
    assert.match(await results(), /Do not send it again/);

    linear.goOnline();
    await editor.runCommand('Refresh Issues');
    await eventually(() =>
      assert.deepEqual(
        issue.comments.map(({ body }) => body),
        ['Done, with tests.'],
      ),
    );
  });

  it('edits the file of the folder that is named, and not its namesake', async () => {
    const ports = () => ['api', 'web'].map((root) => readFileSync(join(editor.folder, root, 'port.txt'), 'utf8'));
    await (
      await ask(editCall('web/port.txt', '80', '443'))
    )();
    await click('Review');
    await editor.lenses('Accept').waitFor();
    assert.deepEqual(ports(), ['80\n', '80\n']);
    await editor.lenses('Accept').click();
    await eventually(() => assert.deepEqual(ports(), ['80\n', '443\n']));
  });

  it('creates an issue from the palette, once it has a title', async () => {
    await editor.runCommand('Create Issue');
    await editor.quickInput.getByPlaceholder('Issue title').press('Enter');
    await editor.quickInput.getByText('Give the issue a title.').waitFor();
    await editor.answerInput('Expire old tokens');
    await editor.notification('Created ENG-3: Expire old tokens').waitFor();
    const created = linear.workspace.issues.slice(2).map(({ title, assignee }) => [title, assignee]);
    assert.deepEqual(created, [['Expire old tokens', linear.workspace.viewer]]);
  });

  it('adds a selection to the chat from its context menu', async () => {
    await editor.openFile('docs/forms.md');
    await editor.page.keyboard.press('ControlOrMeta+a');
    await editor.page.keyboard.press('Shift+F10');
    // The menu ignores clicks for a moment after it opens.
    await editor.page.getByRole('menuitem', { name: 'Add Selection to Chat' }).hover();
    await editor.page.keyboard.press('Enter');
    await editor.panel.locator('textarea:focus').waitFor();
    // The active selection goes with a message anyway, so only one that is no longer active proves the command.
    await editor.runCommand('View: Close All Editors');
    await editor.panel.getByRole('button', { name: /^Remove .*forms\.md:1/ }).waitFor();
    assert.match(await (await ask())(), /web\/docs\/forms\.md.*Each form carries a token/);
  });

  it('creates an issue that quotes a selection, from its code action', async () => {
    await editor.openFile('todo.txt');
    await editor.page.keyboard.press('ControlOrMeta+a');
    await editor.page.keyboard.press('ControlOrMeta+.');
    await editor.page
      .locator('.action-widget')
      .getByText(/Create Linear issue from.*selection/)
      .waitFor();
    await editor.page.keyboard.press('Enter');
    await editor.quickInput.getByText(/quoting api\/todo\.txt:1/).waitFor();
    await editor.answerInput('Document the token');
    await editor.notification('Created ENG-4').waitFor();
    assert.match(linear.workspace.issues[3].description!, /api\/todo\.txt:1[^]*Tokens never expire/);
  });
});
