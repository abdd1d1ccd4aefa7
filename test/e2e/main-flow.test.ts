import MarkdownIt from 'markdown-it';
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDemo } from '../demo';
import { csrfEdits } from '../demo/csrf-change';
import { demoResources } from '../demo/resources';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { contentsOf, git } from '../support/temp';

describe('From a Linear issue to a reviewed change', () => {
  // Each step builds on the one before.
  let demo: Awaited<ReturnType<typeof startDemo>>;
  let editor: Editor;
  let server: string;
  let views: string;

  const button = (name) => editor.panel.getByRole('button', { name, exact: true });
  const evidence = () => editor.panel.getByRole('group', { name: 'Checks on these changes' });
  const shows = (text) => eventually(async () => assert.match(await evidence().innerText(), text), 60_000);
  const onDisk = (path) => readFileSync(join(demo.folder, path), 'utf8');
  const changedOnDisk = () => git(demo.folder, 'status', '--porcelain');
  const withEdits = (text, ...indexes) =>
    indexes
      .map((i) => csrfEdits[i])
      .reduce((text, edit) => text.replace(edit.old_content, () => edit.new_content), text);

  /** Clicks a lens over the first hunk, once the review shows that `count` are left. */
  async function decideFirstOf(count, title) {
    const lenses = editor.page.locator('.codelens-decoration', { hasText: new RegExp(`1\\sof\\s${count},`) });
    await lenses.getByText(title, { exact: true }).click();
  }

  before(async () => {
    demo = await startDemo();
    [server, views] = [onDisk('src/server.js'), onDisk('src/views.js')];
    editor = await launchEditor({ folder: demo.folder, env: demo.addresses });
  });

  afterEach(() => assert.deepEqual(demo.anthropic.rejections, []));

  after(async () => {
    await editor?.close();
    await demo?.close();
  });

  it('says when a key is wrong, and takes the right one', async () => {
    await button('Connect Linear').click();
    await editor.answerInput('lin_api_wrong');
    await editor.quickInput.getByText('Linear rejected this key').waitFor();
    await editor.answerInput(demo.linear.apiKey);
    await editor.quickInput.waitFor({ state: 'hidden' });

    await editor.runCommand('Set Anthropic API Key');
    await editor.answerInput(demo.anthropic.apiKey);
    await editor.quickInput.waitFor({ state: 'hidden' });
  });

  it('lists my open issues by state and priority', async () => {
    const listed = async () => (await editor.panel.getByRole('tree').innerText()).match(/(?<=ENG-)\d+/g).join(' ');
    await eventually(async () => assert.equal(await listed(), '42 40 38 43 45 46 47 44 49 51 52'));
  });

  it('opens an issue, with its description and comments', async () => {
    await editor.panel.getByRole('treeitem', { name: /ENG-42/ }).click();
    await editor.panel.getByRole('listitem').getByText('A post without it gets a 403').waitFor();
    await editor.panel.getByText('a double-submit cookie is enough').waitFor();
  });

  it('finds resources, and posts them as one comment only when asked', async () => {
    const { comments } = demo.linear.workspace.findIssue('ENG-42');
    await button('Find resources').click();
    for (const { title } of demoResources[42]) await editor.panel.getByText(title, { exact: true }).waitFor();
    assert.equal(comments.length, 1);

    await button('Post to Linear').click();
    await eventually(() => assert.equal(comments.length, 2));
    const shown = new MarkdownIt().render(comments[1].body);
    for (const { title, url, description } of demoResources[42]) {
      assert.ok(shown.includes(`<a href="${url}">${title}</a>`) && shown.includes(description), shown);
    }
  });

  it('implements the issue, fails a test, mends it and formats, with no click and no file touched', async () => {
    const before = contentsOf(demo.folder);
    await button('Chat').click();
    await button('Implement it').click();
    await editor.panel.getByText('Scripted demo reply.').first().waitFor({ timeout: 90_000 });
    await editor.panel.getByText('3 files changed').first().waitFor();
    const remarks = await editor.panel.getByText(/^exit code/).allInnerTexts();
    assert.deepEqual(remarks, ['exit code 1', 'exit code 0', 'exit code 0, 1 file changed', 'exit code 0']);
    await shows(/^npm test\s+passed\s+Prove$/);
    assert.deepEqual(contentsOf(demo.folder), before);
    await editor.screenshot('tested-review');

    const sent = JSON.stringify(demo.anthropic.requests.at(-1).messages);
    assert.ok(sent.includes('A post without it gets a 403') && sent.includes(demoResources[42][0].url));
    assert.equal(changedOnDisk(), '');
  });

  it('proves the staged changes on a click, once, and still touches no file', async () => {
    await button('Prove').dblclick();
    await editor.panel
      .getByRole('group', { name: 'Checks on these changes' })
      .getByText(/^Proven/)
      .click({ timeout: 90_000 });
    await shows(/Proven: fails without, passes with[^]*Proof fails without the change[^]*Second reader/);
    await editor.screenshot('proven');
    assert.equal(changedOnDisk(), '');
  });

  it('writes an accepted hunk, and only that one', async () => {
    await button('Review').click();
    await decideFirstOf(4, 'Accept');
    await eventually(() => assert.equal(onDisk('src/server.js'), withEdits(server, 0)));
    assert.equal(changedOnDisk(), ' M src/server.js');
    await shows(/^npm test\s+passed\s+Proven: fails without, passes with\n/);
  });

  it('leaves out a rejected hunk, and goes on to the next', async () => {
    await decideFirstOf(3, 'Reject');
    await decideFirstOf(2, 'Accept');
    await eventually(() => assert.equal(onDisk('src/server.js'), withEdits(server, 0, 2)));
  });

  it('says that the tests ran on other changes, and runs them again on a click', async () => {
    await shows(/passed earlier\s+Proven before the latest edits\s+Changed since it ran/);
    await editor.screenshot('stale-evidence');
    await button('Run again').dblclick();
    await shows(/^npm test\s+failed\s+Proven.*before the latest edits\s+Run again\s+Prove$/);
    assert.equal(
      await editor.panel
        .locator('.transcript')
        .getByText(/^exit code 1/)
        .count(),
      2,
    );
  });

  it('writes the rest with Accept all', async () => {
    await button('Accept all').click();
    await button('Accept all').waitFor({ state: 'hidden' });
    assert.equal(onDisk('src/server.js'), withEdits(server, 0, 2, 3));
    assert.equal(onDisk('src/views.js'), withEdits(views, 4, 5));
    assert.equal(changedOnDisk(), ' M src/server.js\n M src/views.js\n M test/server.test.js');
  });

  it('opens a draft pull request that gives the failed test, and no proof of other files', async () => {
    await button('Open pull request').click();
    await button('Connect GitHub').click();
    await editor.answerInput(demo.github.token);
    await button('Commit, push and open draft').click();
    await editor.panel.getByRole('link', { name: '#1 Add CSRF prevention' }).waitFor();
    const [{ body }] = demo.github.repositories[0].pulls;
    assert.match(body, /Not proven.+not the ones that were proven[^]*`npm test` \| ❌ Failed/);
    assert.doesNotMatch(body, /✅/);
    assert.equal(changedOnDisk(), '');
  });

  it('has made no hidden request, and put no key in the settings, the panel, the log or the chats', async () => {
    assert.equal(demo.anthropic.requests.length, 7);
    assert.equal(demo.linear.workspace.comments.length, 2);
    // The window goes on writing, so a file that was listed may be gone.
    const stored = await eventually(() =>
      [editor.home, editor.userData]
        .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8')),
    );
    const everything = [...stored, await editor.panel.locator('html').innerHTML()].join('\n');
    assert.ok(stored.some((text) => text.includes('Implement this issue')));
    for (const key of [demo.anthropic.apiKey, demo.linear.apiKey]) assert.ok(!everything.includes(key), key);
  });
});
