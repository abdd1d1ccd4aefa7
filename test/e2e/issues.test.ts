import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type LinearStandIn, startLinear } from '../stand-ins/linear';
import { png } from '../stand-ins/linear/png';
import type { Issue } from '../stand-ins/linear/workspace';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { git, gitRepository, tempFolder } from '../support/temp';
import { hasFocus } from './focus';

const hostileTitle = '<img src=x onerror=alert(1)> $(zap)';

// One window and one workspace: each test goes on from where the one before it ended.
describe('Linear in the editor', () => {
  let linear: LinearStandIn;
  let editor: Editor;
  let main: Issue, german: Issue, theirs: Issue;
  const tokensFile = join(tempFolder(), 'tokens.json');

  const text = (words: string | RegExp) => editor.panel.getByText(words).filter({ visible: true }).first();
  const button = (name: string | RegExp) => editor.panel.getByRole('button', { name, exact: true });
  const row = (name: string | RegExp) => editor.panel.getByRole('treeitem', { name });
  const heading = (name: string) => editor.panel.getByRole('heading', { name, exact: true });
  const filter = () => editor.panel.getByRole('textbox', { name: 'Filter issues' });
  const commentBox = () => editor.panel.getByRole('textbox', { name: 'Add a comment' });
  const pick = (label: string) => editor.quickInput.getByRole('option', { name: label }).first().click();
  const sent = (field: string) => linear.requests.filter((request) => request.field === field);
  const saved = (body: string) => linear.workspace.comments.filter((comment) => comment.body === body).length;
  const cachedFiles = () =>
    readdirSync(editor.home, { recursive: true, encoding: 'utf8' }).filter((name) => /issue-cache.*\.json$/.test(name));

  async function openByName(reference: string, issue: Issue) {
    await editor.runCommand('Open Issue');
    await editor.quickInput.getByPlaceholder('Search all of Linear').waitFor();
    await editor.answerInput(reference);
    await heading(issue.title).waitFor();
  }

  async function comment(body: string) {
    await commentBox().fill(body);
    await commentBox().press('ControlOrMeta+Enter');
    await eventually(async () => (await commentBox().inputValue()) === '');
  }

  before(async () => {
    linear = await startLinear();
    const { workspace } = linear;
    const image = linear.addUpload(png(120, 30), { redirect: true });
    main = workspace.addIssue({
      title: 'Add CSRF prevention',
      priority: 1,
      labels: ['Security'],
      project: 'Hardening',
      cycle: 7,
      description: `Forms need a **token**.\n\n![Flow](${image})\n\n[Run](command:workbench.action.closeWindow)`,
    });
    workspace.addIssue({ title: hostileTitle, priority: 4, parent: main });
    theirs = workspace.addIssue({ title: 'Rotate the signing secret', assignee: workspace.addUser() });
    theirs.description = [
      `Ask https://linear.app/demo/profiles/sam\nabout ${main.url} or https://linear.app/other/issue/ENG-2.`,
      '+++ Steps\n\n| Step |\n| - |\n| Revoke<br>Reissue |\n\n+++',
    ].join('\n\n');
    workspace.addRelation(theirs, 'blocks', main);
    workspace.addAttachment(main, { title: 'Audit report', url: 'https://example.com/audit' });
    for (let n = 1; n <= 60; n++) workspace.addComment(main, `Remark ${n}.`);
    for (let n = 4; n <= 1001; n++) workspace.addIssue({ title: `Chore ${n}`, state: 'Backlog' });
    const states = [
      { name: 'Zu erledigen', type: 'unstarted' },
      { name: 'Prüfung', type: 'started', position: 2 },
      { name: 'In Arbeit', type: 'started', position: 1 },
    ];
    const team = workspace.addTeam({ key: 'DE', name: 'Berlin', states, members: [] });
    german = workspace.addIssue({ team, title: 'Rechnungen exportieren', assignee: null });

    editor = await launchEditor({
      folder: gitRepository({
        'notes.py': '# See ENG-3 and UTF-8\n# TODO: retry the upload\nupload()\n\n\n\n\n\n# FIXME: later\n',
      }),
      env: { LINEAR_API_URL: linear.url, LINEAR_CONNECT_TOKENS: tokensFile },
      extensions: [join(__dirname, '../stand-ins/linear-connect')],
    });
    writeFileSync(
      tokensFile,
      JSON.stringify([linear.addToken({ canWrite: false }), linear.addToken(), linear.addToken()]),
    );
  });

  afterEach(() => linear.goOnline());

  after(async () => {
    await editor?.close();
    await linear?.close();
  });

  it('refuses a wrong key, then lists 1,000 issues in at most 12 requests', async () => {
    await editor.runCommand('Connect Linear');
    await pick('Paste an API key');
    await editor.quickInput.getByPlaceholder('lin_api_').waitFor();
    await editor.answerInput('lin_api_wrong');
    await editor.quickInput.getByText('Linear rejected this key').waitFor();
    linear.requests.length = 0;
    const release = linear.hold('issues');
    await editor.answerInput(linear.apiKey);
    await editor.panel.getByRole('status', { name: 'Loading issues' }).waitFor();
    release();
    await row('Backlog 998').waitFor();
    assert.ok(linear.requests.length <= 12, `${linear.requests.length} requests`);

    const lines = await editor.panel.getByRole('treeitem').allTextContents();
    assert.ok(lines.length <= 200, 'Only the rows near the view are drawn.');
    assert.match(lines.slice(0, 3).join('|'), /^Todo 2\|ENG-1 Add CSRF prevention.*Urgent\|ENG-2 <img src=x/);
    assert.deepEqual(await editor.accessibilityViolations(), []);
  });

  it('is ready for typing as soon as the panel has the focus', async () => {
    await editor.reload();
    await row('Backlog 998').waitFor();
    await editor.runCommand('Throughline: Focus on Throughline View');
    const { panel } = editor;
    await hasFocus(panel.getByRole('tree').or(filter()).and(panel.locator(':focus')));
  });

  it('reaches the last issue and comes back by keyboard alone', async () => {
    await editor.panel.locator('[role=tree][aria-busy=false]').waitFor();
    await filter().press('ArrowDown');
    for (const key of ['End', 'Enter']) await editor.page.keyboard.press(key);
    await heading('Chore 1001').waitFor();
    await editor.page.keyboard.press('Escape');
    await row('ENG-1001').waitFor();
    for (const key of ['ArrowLeft', 'ArrowLeft']) await editor.page.keyboard.press(key);
    await editor.panel.getByRole('treeitem', { name: 'Backlog', expanded: false }).waitFor();
    await editor.page.keyboard.type('chore 777');
    await row('ENG-777').waitFor();
    assert.equal(await editor.panel.getByRole('treeitem').count(), 2);
    await editor.page.keyboard.press('Escape');
  });

  it('shows a description as Linear does, and opens an issue’s link in the panel', async () => {
    await openByName('ENG-3', theirs);
    const description = editor.panel.getByRole('article').locator('.markdown');
    await description.getByText('Steps').click();
    assert.match(await description.innerText(), /^Ask @sam\nabout ENG-1 or ENG-2\.\s+Steps\s+Step\s+Revoke\nReissue/);
    assert.equal(await description.locator('[data-issue]').count(), 1, 'The other is in another workspace.');
    await editor.screenshot('issue-markdown', { sidebarOnly: true });
    await description.getByRole('link', { name: 'ENG-1' }).click();
    await heading(main.title).waitFor();
    await button('Back to issues').click();
  });

  it('groups by priority, project, cycle and state', async () => {
    const groups = { Priority: 'Urgent 1', Project: 'Hardening 1', Cycle: 'Cycle 7 1', State: 'Todo 2' };
    for (const [grouping, first] of Object.entries(groups)) {
      await button('Group by').click();
      await pick(grouping);
      await row(first).waitFor();
    }
  });

  it('shows an issue whole, with its protected image and no live command link', async () => {
    await row('ENG-1 ').dblclick();
    const detail = editor.panel.getByRole('article');
    await editor.panel.getByRole('button', { name: /^Show 4\d older$/ }).click();
    for (const words of ['Security', 'Hardening', 'Audit report', 'Remark 1.', 'Remark 60.'])
      await text(words).waitFor();
    await detail.getByRole('region', { name: 'Blocked by' }).getByText(theirs.title).waitFor();
    await detail.getByRole('region', { name: 'Sub-issues' }).getByText(hostileTitle).waitFor();
    assert.equal(await detail.locator('strong').textContent(), 'token');
    assert.equal(await detail.getByRole('link', { name: 'Open in Linear' }).getAttribute('href'), main.url);
    assert.equal(await detail.getByRole('link', { name: 'Run' }).count(), 0);
    await eventually(() => detail.getByAltText('Flow').evaluate((image) => image['naturalWidth'] === 120));
    assert.deepEqual(
      new Set(linear.uploadRequests.map((it) => `${it.host} ${it.authorization}`)),
      new Set([`uploads ${linear.apiKey}`, 'storage undefined']),
    );
    assert.equal(await editor.quickInput.isVisible(), false, 'The second click pressed nothing.');
    assert.deepEqual(await editor.accessibilityViolations(), []);
  });

  it('changes state and priority and comments, once each, though every reply is lost', async () => {
    linear.failNext('drop-reply', { on: 'issueUpdate', times: 2 });
    linear.failNext('drop-reply', { on: 'commentCreate' });
    await button('State: Todo').click();
    await pick('In Review');
    await button('State: In Review').waitFor();
    await button('Priority: Urgent').press('Enter');
    await pick('High');
    await hasFocus(button('Priority: High'));
    await comment('Lost reply');
    await heading('Comments 61').waitFor();
    assert.deepEqual(
      [main.state.name, main.priority, sent('issueUpdate').length, saved('Lost reply')],
      ['In Review', 2, 2, 1],
    );
  });

  it('waits visibly for the rate limit, then posts one comment', async () => {
    linear.failNext('rate-limit-400', { on: 'commentCreate', retryAfter: 2 });
    await Promise.all([text('Resuming in').waitFor(), comment('After the wait')]);
    await heading('Comments 62').waitFor();
    assert.equal(saved('After the wait'), 1);
  });

  it('works offline across a crash, and sends what was written when it is back', async () => {
    linear.failNext('drop-reply-and-go-offline', { on: 'commentCreate' });
    await comment('Landed unseen');
    await text('when you are back online').waitFor();
    await comment('Written offline');
    editor.killExtensionHost();
    await editor.reload();

    await text(/Offline\. Synced/).waitFor();
    await text('Written offline').waitFor();
    await row('ENG-1 ').click();
    await text('Remark 60.').waitFor();
    linear.workspace.updateIssue(linear.workspace.findIssue('ENG-2')!, { assignee: null });
    linear.goOnline();
    await editor.runCommand('Refresh Issues');
    await heading('Comments 64').waitFor();
    assert.deepEqual([saved('Landed unseen'), saved('Written offline')], [1, 1]);
    await button('Back to issues').click();
    await row('ENG-1 ').waitFor();
    assert.equal(await row('ENG-2 ').count(), 0);
  });

  it('opens anyone’s issue by words, by URL, or by its identifier in lower case', async () => {
    await editor.page.keyboard.press(process.platform === 'darwin' ? 'Control+Meta+K' : 'Shift+Alt+K');
    await editor.quickInput.getByPlaceholder('Search all of Linear').fill('signing');
    await pick(theirs.title);
    await heading(theirs.title).waitFor();
    await openByName(main.url, main);
    await openByName('de-1', german);
  });

  it('starts work with no question in a team with German states, and follows the branch', async () => {
    linear.failNext('drop-reply', { on: 'issueUpdate' });
    await button('Start work').click();
    await button('State: In Arbeit').waitFor();
    await editor.notification('Started DE-1 on a new branch from main').waitFor();
    assert.deepEqual([german.state.name, german.assignee], ['In Arbeit', linear.workspace.viewer]);
    assert.equal(git(editor.folder, 'branch', '--show-current'), german.branchName);

    const status = editor.page.locator('[id$="throughline.issue"]');
    await status.getByText('DE-1 Rechnungen').waitFor();
    git(editor.folder, 'switch', '--create', 'fix/eng-1');
    await status.getByText('ENG-1 Add CSRF').click();
    await heading(main.title).waitFor();
  });

  it('gives an identifier in code a hover and a link', async () => {
    await editor.openFile('notes.py');
    const links = editor.page.locator('.view-line .detected-link');
    await eventually(async () => assert.deepEqual(await links.allTextContents(), ['ENG-3']));
    await links.hover();
    await editor.page.locator('.monaco-hover').getByText(`ENG-3 ${theirs.title}`).waitFor();
    // The editor redraws the link as the key goes down, so the click goes to where the pointer already is.
    await editor.page.keyboard.down('ControlOrMeta');
    await editor.page.mouse.down();
    await editor.page.mouse.up();
    await editor.page.keyboard.up('ControlOrMeta');
    await heading(theirs.title).waitFor();
  });

  it('turns a TODO into one issue, though the reply is lost, and notes it in the line', async () => {
    linear.failNext('drop-reply', { on: 'issueCreate' });
    await editor.page.locator('.view-line').getByText('retry').click();
    await editor.page.keyboard.press('ControlOrMeta+.');
    await editor.page.locator('.action-widget').getByText('Create Linear issue from this TODO').waitFor();
    await editor.page.keyboard.press('Enter');
    await editor.quickInput.getByRole('button', { name: 'Priority' }).click();
    await pick('Medium');
    await editor.quickInput.getByPlaceholder('Issue title').press('Enter');
    await editor.page.locator('.view-line', { hasText: /TODO\(ENG-1002\):\sretry/ }).waitFor();

    const created = linear.workspace.issues.filter(({ title }) => title === 'Retry the upload');
    assert.deepEqual(
      created.map(({ priority }) => priority),
      [3],
    );
    assert.match(
      created[0].description!,
      /^In `notes\.py:2`:\n\n```python\n# TODO: retry the upload\nupload\(\)\n```$/,
    );
  });

  it('makes one issue of a TODO while offline, and tags it where it has moved to', async () => {
    const todo = editor.page.locator('.view-line').getByText('later');
    async function createFromTodo() {
      await todo.click();
      await editor.page.keyboard.press('ControlOrMeta+.');
      await editor.page.locator('.action-widget').getByText('Create Linear issue from this TODO').waitFor();
      await editor.page.keyboard.press('Enter');
    }
    linear.goOffline();
    await createFromTodo();
    await editor.quickInput.getByText('quoting notes.py:9').waitFor();
    await editor.quickInput.getByPlaceholder('Issue title').press('Enter');
    await editor.notification('The issue is saved').waitFor();
    await todo.click();
    for (const key of ['Home', 'Enter']) await editor.page.keyboard.press(key);
    await createFromTodo();
    await editor.notification('is saved already').waitFor();
    linear.goOnline();
    await editor.runCommand('Refresh Issues');
    await editor.page.locator('.view-line', { hasText: /FIXME\(ENG-1003\):\slater/ }).waitFor();
  });

  it('asks before it takes a teammate’s issue, and saves my typing before it takes it to another branch', async () => {
    writeFileSync(join(editor.folder, 'draft.txt'), 'mine');
    await button('Start work').click();
    const dialog = editor.page.locator('.monaco-dialog-box');
    await dialog.getByText('assigned to you instead of Teammate').waitFor();
    await editor.screenshot('start-work-question');
    await dialog.getByRole('button', { name: 'Start work' }).click();
    await pick('Bring my changes along');
    await editor.notification('Started ENG-3').waitFor();
    assert.equal(git(editor.folder, 'branch', '--show-current'), theirs.branchName);
    assert.equal(readFileSync(join(editor.folder, 'draft.txt'), 'utf8'), 'mine');
    assert.match(readFileSync(join(editor.folder, 'notes.py'), 'utf8'), /FIXME\(ENG-1003\)/);
  });

  it('clears the cache on signing out', async () => {
    assert.notDeepEqual(cachedFiles(), []);
    await editor.runCommand('Sign Out');
    await pick('Linear');
    await button('Connect Linear').waitFor();
    await eventually(() => assert.deepEqual(cachedFiles(), []));
  });

  it('replaces a read-only token from Linear Connect, and pauses for a sign-in when one expires', async () => {
    const [, good, renewed] = JSON.parse(readFileSync(tokensFile, 'utf8'));
    const dialog = editor.page.locator('.monaco-dialog-box');
    const allow = () => dialog.getByRole('button', { name: 'Allow' }).click();
    await button('Connect Linear').click();
    await pick('Sign in with Linear Connect');
    await allow();
    await dialog.getByText('is read-only').waitFor();
    await allow();
    await row('ENG-1 ').click();
    await text('Remark 60.').waitFor();

    linear.expireToken(good);
    await comment('After signing in');
    await button('Sign in').click();
    await pick('Sign in with Linear Connect');
    await dialog.getByText('has expired').waitFor();
    await allow();
    await heading('Comments 65').waitFor();
    assert.deepEqual(
      [saved('After signing in'), sent('commentCreate').at(-1)?.authorization],
      [1, `Bearer ${renewed}`],
    );
  });
});
