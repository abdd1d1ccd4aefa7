import assert from 'node:assert/strict';
import { startAnthropic, toolUse, type AnthropicStandIn, type Reply } from '../stand-ins/anthropic';
import { startLinear, type LinearStandIn } from '../stand-ins/linear';
import type { Issue } from '../stand-ins/linear/workspace';
import { launchEditor, type Editor } from '../support/editor';
import { eventually } from '../support/eventually';

const canary = 'canary-7f3a9c1e5b';

describe('The agent’s Linear tools in the editor', () => {
  let anthropic: AnthropicStandIn, linear: LinearStandIn, editor: Editor, issue: Issue;
  let turns = 0;
  const click = (name: string) => editor.panel.getByRole('button', { name, exact: true }).click();
  const field = (name: string) => editor.panel.locator('.approval').getByLabel(name, { exact: true });
  const mutations = () => linear.requests.filter(({ query }) => /^\s*mutation/.test(query));

  /** Sends a message that the model answers with `calls`. The result waits for the turn, and gives what the model read. */
  async function ask(calls: Reply) {
    const answer = `Turn ${++turns} is done.`;
    anthropic.script(calls, answer);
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
      files: { '.env': `API_TOKEN=${canary}\n`, 'docs/forms.md': '# Forms\n\nEach form carries a token.\n' },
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

  it('read issues and docs without asking', async () => {
    const results = await ask([
      toolUse('get_issue', { issue: 'eng-1' }),
      toolUse('search_issues', { query: 'csrf' }),
      toolUse('search_docs', { query: 'form token' }),
    ]);
    assert.match(await results(), /The form has no token.*ENG-1 Add CSRF.*docs\/forms\.md:1-3.*security-policy/);
  });

  it('send nothing when the card is denied', async () => {
    const results = await ask(toolUse('comment_on_issue', { issue: 'ENG-1', body: 'Done.' }));
    await click('Deny');
    assert.match(await results(), /declined/);
    assert.deepEqual(mutations(), []);
  });

  it('create an issue as the card was edited, redacted, and once though the reply is lost', async () => {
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

  it('move an issue to a state of its own team, once though the reply is lost', async () => {
    const results = await ask(toolUse('update_issue', { issue: 'ENG-1', state: 'started' }));
    assert.equal(await field('State').inputValue(), 'En cours');
    linear.failNext('drop-reply', { on: 'issueUpdate' });
    await click('Update issue');
    assert.match(await results(), /Updated ENG-1/);
    const updates = mutations().filter(({ field }) => field === 'issueUpdate');
    assert.deepEqual([issue.state.name, updates.length], ['En cours', 1]);
  });

  it('keep a comment that was confirmed offline, and send it once Linear is back', async () => {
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
});
