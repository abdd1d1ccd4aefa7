import assert from 'node:assert/strict';
import { derivedId } from '../../src/linear/writes';
import { type AnthropicStandIn, gate, type Page, startAnthropic, toolUse, webSearch } from '../stand-ins/anthropic';
import { type LinearStandIn, startLinear } from '../stand-ins/linear';
import type { Issue } from '../stand-ins/linear/workspace';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';

const owasp = { url: 'https://owasp.example/csrf', title: 'CSRF Prevention Cheat Sheet' };
const wiki = { url: 'https://wiki.example/Token_(security)', title: 'Token [security] <img src=x>' };
const blocked = { url: 'https://www.farm.example/csrf', title: 'Top ten tokens' };
const invented = { url: 'https://invented.example/guide', title: 'Invented guide' };

const submit = (...pages: Page[]) =>
  toolUse('submit_resources', { resources: pages.map((page) => ({ ...page, description: 'It helps.' })) });
const finds = (...pages: Page[]) => [webSearch('csrf', pages), submit(...pages)];

// One lockfile for each parser, since only here do they run from the built package.
const files = {
  'package.json': JSON.stringify({ dependencies: { express: '^4.18.0' } }),
  'yarn.lock': 'express@^4.18.0:\n  version "4.21.2"\n',
  'web/pnpm-lock.yaml': 'dependencies:\n  preact: 10.25.0\n',
  'api/pyproject.toml': '[project]\ndependencies = ["flask"]\n',
  'api/uv.lock': '[[package]]\nname = "flask"\nversion = "3.1.0"\n',
  'src/server.ts': "import express from 'express';\n",
};

// The tests follow one issue through its life, in one window.
describe('Resources in the editor', () => {
  let anthropic: AnthropicStandIn, linear: LinearStandIn, editor: Editor, issue: Issue;
  const section = () => editor.panel.getByRole('region', { name: 'Resources', exact: true });
  const click = (name: string) => section().getByRole('button', { name, exact: true }).click();
  const inPanel = (name: string) => editor.panel.getByRole('button', { name, exact: true });
  const links = () => section().getByRole('list', { name: 'Links' }).getByRole('link');
  const shows = (...pages: Page[]) =>
    eventually(async () =>
      assert.deepEqual(
        await links().allTextContents(),
        pages.map(({ title }) => title),
      ),
    );
  const openIssue = (title: string) => editor.panel.getByRole('treeitem', { name: new RegExp(title) }).click();
  const lastRequest = () => JSON.stringify(anthropic.requests.at(-1));

  before(async () => {
    [anthropic, linear] = await Promise.all([startAnthropic(), startLinear()]);
    issue = linear.workspace.addIssue({ title: 'Add CSRF prevention', description: 'Forms in src/server.ts lack it.' });
    linear.workspace.addIssue({ title: 'CSRF token missing on logout', state: 'Done' });
    editor = await launchEditor({
      files,
      settings: { 'throughline.resources.blockedDomains': ['farm.example'] },
      env: {
        ANTHROPIC_API_KEY: anthropic.apiKey,
        ANTHROPIC_BASE_URL: anthropic.url,
        LINEAR_API_KEY: linear.apiKey,
        LINEAR_API_URL: linear.url,
      },
    });
  });
  afterEach(() => assert.deepEqual(anthropic.rejections, []));
  after(() => Promise.all([editor?.close(), anthropic.close(), linear.close()]));

  it('shows progress that Stop ends, and a failed search with a retry', async () => {
    const held = gate();
    anthropic.script([webSearch('csrf', [owasp]), held], [webSearch('csrf', 'unavailable'), 'Sorry.']);
    await openIssue('Add CSRF prevention');
    await click('Find resources');
    await section().getByText('Searching the web').waitFor();
    await click('Stop');
    await held.aborted;
    await section().getByText('Stopped.').waitFor();

    await editor.runCommand('Find Resources');
    await section().getByRole('alert').getByText('Web search is unavailable').waitFor();
  });

  it('lists only links that the search found, aimed at the locked version, with their cost', async () => {
    anthropic.script([webSearch('csrf', [owasp, wiki, blocked]), submit(invented, owasp, blocked, wiki, owasp)]);
    await click('Retry');
    await shows(owasp, wiki);
    assert.equal(await links().last().getAttribute('href'), wiki.url);
    assert.match(lastRequest(), /"blocked_domains":\["farm.example"\]/);
    assert.match(lastRequest(), /Languages: TypeScript.*express 4\.21\.2.*flask 3\.1\.0, preact 10\.25\.0/);
    assert.match(await section().innerText(), /\$0\.02.*express 4\.21\.2.*ENG-2 CSRF token missing.*server\.ts/s);
    assert.deepEqual(await editor.accessibilityViolations(), []);

    await click('server.ts src');
    await editor.page.locator('.monaco-editor[data-uri$="/src/server.ts"]').waitFor();
  });

  it('posts one comment though the reply is lost, and updates it after a dismissal', async () => {
    assert.equal(issue.comments.length, 0);
    linear.failNext('drop-reply', { on: 'commentCreate' });
    await click('Post to Linear');
    await section().getByText('Posted.').waitFor();
    const comments = editor.panel.getByRole('region', { name: 'Comments' });
    assert.equal(await comments.getByRole('link', { name: wiki.title }).getAttribute('href'), wiki.url);

    await click(`Dismiss ${wiki.title}`);
    await section().getByText('Post again to update it').waitFor();
    linear.failNext('drop-reply', { on: 'commentUpdate' });
    await click('Post to Linear');
    await section().getByText('Posted.').waitFor();
    assert.deepEqual(
      issue.comments.map(({ body }) => body.match(/https:[^)]+/g)),
      [[owasp.url]],
    );
  });

  it('gives them to a chat, by hand or when it is opened from the issue', async () => {
    anthropic.script('First answer.', 'Second answer.');
    async function ask(answer: string) {
      await editor.panel.getByRole('textbox', { name: 'Message' }).fill('Which should I read?');
      await editor.panel.getByRole('textbox', { name: 'Message' }).press('Enter');
      await editor.panel.getByText(answer).first().waitFor();
      assert.equal(lastRequest().split('<resources>').length, 2);
      assert.ok(/<resources>(.*)<\/resources>/.exec(lastRequest())![1].includes(owasp.url));
      assert.doesNotMatch(lastRequest(), /wiki\.example/);
      await editor.panel.getByRole('tab', { name: 'Issues' }).click();
    }
    await click('Add to chat');
    await editor.panel.getByText('Resources for ENG-1').waitFor();
    await ask('First answer.');
    await inPanel('Chat').click();
    await editor.panel.getByText('First answer.').first().waitFor({ state: 'hidden' });
    await ask('Second answer.');

    await editor.runCommand('New Chat');
    await inPanel('Chat about ENG-1').click();
    await editor.panel.getByText('Work on ENG-1').waitFor();
    await editor.panel.getByRole('tab', { name: 'Issues' }).click();
  });

  it('covers a new issue with no click once chosen, spares the backlog and a teammate’s, and stops at the daily cap', async () => {
    linear.workspace.addIssue({ title: 'In the backlog' });
    await inPanel('Back to issues').click();
    await editor.panel.getByRole('checkbox', { name: 'Also post them' }).check();
    await inPanel('Turn on').click();
    await inPanel('Turn on').waitFor({ state: 'hidden' });
    await eventually(() => editor.readSettings()['throughline.resources.automatic'] === 'findAndPost');

    const requests = anthropic.requests.length;
    anthropic.script(finds(owasp));
    const teammate = linear.workspace.addUser();
    const covered = linear.workspace.addIssue({ title: 'Covered by a teammate', creator: teammate });
    linear.workspace.addComment(covered, 'Resources', {
      id: derivedId('comment', 'resources', covered.id, 0),
      user: teammate,
    });
    const created = linear.workspace.addIssue({ title: 'Created for a teammate', assignee: null });
    await editor.runCommand('Refresh Issues');
    await eventually(() => created.comments.length === 1);

    await editor.setSettings({ 'throughline.resources.dailyBudget': 0.02 });
    linear.workspace.addIssue({ title: 'One too many' });
    await editor.runCommand('Refresh Issues');
    await editor.panel.getByText('reached today’s cap of $0.02').waitFor();
    assert.deepEqual([anthropic.requests.length - requests, linear.workspace.comments.length], [1, 3]);
    await editor.setSettings({ 'throughline.resources.automatic': 'off' });
  });

  it('keeps them over a reload, marks them when the issue changes, and makes its offer only once', async () => {
    linear.workspace.updateIssue(issue, { description: 'Use SameSite cookies too.' });
    await editor.reload();
    await editor.panel.getByRole('treeitem', { name: /One too many/ }).waitFor();
    assert.equal(await inPanel('Turn on').count(), 0);
    await openIssue('Add CSRF prevention');
    await shows(owasp);
    await section().getByText('The issue has changed').waitFor();

    const cookies = { url: 'https://mdn.example/SameSite', title: 'SameSite cookies' };
    anthropic.script(finds(wiki, cookies));
    await click('Refresh');
    await shows(cookies);
    await eventually(async () => assert.doesNotMatch(await section().innerText(), /has changed/));
  });
});
