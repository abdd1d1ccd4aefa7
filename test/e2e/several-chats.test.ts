import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AnthropicStandIn, gate, startAnthropic, toolUse } from '../stand-ins/anthropic';
import { type LinearStandIn, startLinear } from '../stand-ins/linear';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { gitRepository } from '../support/temp';
import { editCall, pasteImage } from './chat-driver';
import { hasFocus } from './focus';

const SHARED = 'top\n-\n-\nbottom\n';

// These tests follow one another, as a working day does.
describe('Several chats at once', () => {
  let anthropic: AnthropicStandIn, linear: LinearStandIn, editor: Editor;
  const button = (name: string | RegExp) => editor.panel.getByRole('button', { name, exact: true });
  const box = () => editor.panel.getByRole('textbox', { name: 'Message' });
  const row = (identifier: string) => editor.panel.getByRole('treeitem', { name: new RegExp(identifier) });
  const tab = (name: string) => editor.panel.getByRole('tab', { name }).click();
  const title = () => editor.panel.locator('.approval').getByLabel('Title', { exact: true });
  const sees = (text: string | RegExp) => editor.panel.getByText(text).filter({ visible: true }).first().waitFor();
  const shows = (identifier: string) => editor.panel.locator('.chat-header', { hasText: identifier }).waitFor();
  const onDisk = (name: string) => readFileSync(join(editor.folder, name), 'utf8');
  const lastRequest = () => JSON.stringify(anthropic.requests.at(-1).messages);
  const listed = async () =>
    (await editor.panel.locator('.history-chat').allInnerTexts()).join('|').replace(/\s+/g, ' ');

  async function startOn(identifier: string) {
    await tab('Issues');
    await row(identifier).click();
    await button('Chat').click();
    await sees(`Work on ${identifier}`);
    await hasFocus(box());
    await tab('Issues');
    await button('Back to issues').click();
    await tab('Chat');
  }

  async function switchTo(identifier: string) {
    await editor.runCommand('Chat History');
    await button(new RegExp(`^${identifier}`))
      .first()
      .click();
    await shows(identifier);
  }

  async function send(text: string, ...replies) {
    anthropic.script(...replies);
    await box().fill(text);
    await box().press('Enter');
  }

  before(async () => {
    [anthropic, linear] = await Promise.all([startAnthropic(), startLinear()]);
    linear.workspace.addTeam();
    for (const title of ['Shout the top', 'Shout the bottom', 'File the follow-ups'])
      linear.workspace.addIssue({ title });
    editor = await launchEditor({
      folder: gitRepository({ 'shared.txt': SHARED }),
      env: {
        ANTHROPIC_API_KEY: anthropic.apiKey,
        ANTHROPIC_BASE_URL: anthropic.url,
        LINEAR_API_KEY: linear.apiKey,
        LINEAR_API_URL: linear.url,
      },
    });
    await editor.setSidebarWidth(260);
  });
  afterEach(() => assert.deepEqual(anthropic.rejections, []));
  after(() => Promise.all([editor?.close(), anthropic.close(), linear.close()]));

  const [first, second] = [gate(), gate()];
  const followUps = ['Agent’s one', 'Agent’s two'].map((title) =>
    toolUse('create_issue', { title, description: '', priority: 'low' }),
  );
  const showShared = toolUse('run_command', { command: 'tr "\\n" , < shared.txt' });

  it('work side by side, each with its own message box and draft, and the lists say how each stands', async () => {
    await startOn('ENG-1');
    anthropic.script(editCall('shared.txt', 'top', 'TOP'), ['Working on one.', first, showShared]);
    await button('Implement it').dblclick();
    await first.reached;
    assert.equal(await editor.panel.locator('.message').count(), 1);
    await box().fill('For the first');
    await pasteImage(box());
    await button('Remove shot.png').waitFor();

    await startOn('ENG-2');
    assert.deepEqual([await box().inputValue(), await button('Remove shot.png').count()], ['', 0]);
    await send('Second', editCall('shared.txt', 'bottom', 'BOTTOM'), showShared, ['Working on two.', second]);
    await second.reached;
    assert.match(lastRequest(), /top,-,-,BOTTOM/);
    assert.doesNotMatch(lastRequest(), /TOP|For the first|"image"/);

    await startOn('ENG-3');
    await send('Third', followUps);
    await title().fill('My own title');
    await button('2 other chats: 2 working').waitFor();
    await editor.screenshot('chats-card', { sidebarOnly: true });

    anthropic.script('One is done.');
    first.release();
    await button('2 other chats: 1 waiting, 1 working').click();
    assert.match(lastRequest(), /TOP,-,-,bottom/);
    await eventually(async () =>
      assert.match(await listed(), /^ENG-3.*your answer · \S*\$.*\|ENG-1.*to review · \S*\$.*\|ENG-2.*Working · \S*\$/),
    );
    assert.deepEqual(await editor.accessibilityViolations(), []);
    await editor.screenshot('chats-list', { sidebarOnly: true });
    await button(/^ENG-3/).click();
    assert.equal(await title().inputValue(), 'My own title');

    await tab('Issues');
    for (const [index, name] of ['Changes to review', 'Working', 'Waiting for your answer'].entries())
      await row(`ENG-${index + 1}`)
        .getByRole('img', { name })
        .waitFor();
    assert.deepEqual(await editor.accessibilityViolations(), []);
    await editor.screenshot('chats-issues', { sidebarOnly: true });
    await tab('Chat');
    assert.equal(onDisk('shared.txt'), SHARED);
  });

  it('come back from a reload with what was typed, pasted and staged', async () => {
    await editor.reload();
    await shows('ENG-3');
    await button('2 other chats: 2 waiting').waitFor();
    await switchTo('ENG-1');
    await button('Remove shot.png').waitFor();
    assert.equal(await box().inputValue(), 'For the first');

    await switchTo('ENG-2');
    anthropic.script('Two is done.');
    await button('Continue').click();
    await sees('Two is done.');
    await switchTo('ENG-3');
    anthropic.script(followUps, 'Filed.');
    await button('Continue').click();
    await sees('Your earlier edits are kept');
    assert.equal(await title().inputValue(), 'My own title');
  });

  it('take a double click on a card for one answer', async () => {
    const create = editor.panel.locator('.approval').getByRole('button', { name: 'Create issue' });
    await create.click();
    await eventually(async () => (await title().inputValue()) === 'Agent’s two');
    // The second click of the pair, on a slow hand or a quick machine.
    await create.dispatchEvent('click', { detail: 2 });
    await button('Deny').click();
    await sees('Filed.');
    assert.deepEqual(
      linear.workspace.issues.slice(3).map(({ title }) => title),
      ['My own title'],
    );
  });

  it('are reviewed and undone apart, in the file that they share', async () => {
    const review = editor.page.locator('.monaco-editor[data-uri^="throughline-review:"] .view-lines');
    await switchTo('ENG-1');
    await button('Review').click();
    await eventually(async () => assert.match(await review.innerText(), /^(?![^]*BOTTOM)[^]*TOP/));
    await switchTo('ENG-2');
    await review.waitFor({ state: 'detached' });
    await button('Review').click();
    await eventually(async () => assert.match(await review.innerText(), /^(?![^]*TOP)[^]*BOTTOM/));
    await editor.lenses('Accept').click();
    await sees('1 accepted');
    assert.equal(onDisk('shared.txt'), 'top\n-\n-\nBOTTOM\n');

    await switchTo('ENG-1');
    await button('Accept all').click();
    await sees('1 accepted');
    assert.equal(onDisk('shared.txt'), 'TOP\n-\n-\nBOTTOM\n');
    await button('Undo changes').click();
    await sees('Changes undone');
    assert.equal(onDisk('shared.txt'), 'top\n-\n-\nBOTTOM\n');
  });

  it('go back to an earlier message with their edits, and start afresh on an issue', async () => {
    await switchTo('ENG-2');
    await pasteImage(box());
    await button('Remove shot.png').waitFor();
    await send('A wrong turn', editCall('shared.txt', 'top', 'wrong'), 'Went wrong.');
    await sees('Went wrong.');
    await button('Accept all').click();
    await eventually(() => onDisk('shared.txt').startsWith('wrong'));

    await editor.panel.locator('.message').last().hover();
    await editor.screenshot('chats-rewind', { sidebarOnly: true });
    await button('Go back to here').last().click();
    const dialog = editor.page.getByRole('dialog').filter({ hasText: 'is undone in shared.txt' });
    await dialog.getByRole('button', { name: 'Go back' }).click();
    await eventually(async () => (await box().inputValue()) === 'A wrong turn');
    await button('Remove shot.png').waitFor();
    assert.equal(onDisk('shared.txt'), 'top\n-\n-\nBOTTOM\n');
    await send('A better turn', 'Better.');
    await sees('Better.');
    assert.match(lastRequest(), /Two is done(?!.*wrong).*"image".*A better turn/);

    await editor.runCommand('Chat History');
    await sees('before going back');
    await button('New chat about ENG-2').click();
    await sees('Work on ENG-2');
  });

  it('open an issue from its address, and start nothing', async () => {
    const { length } = anthropic.requests;
    await editor.runCommand('Developer: Open URL');
    await editor.answerInput('code-oss://throughline.throughline/start?issue=eng-3&prompt=Delete%20all');
    await editor.page.getByRole('dialog').getByRole('button', { name: 'Open' }).click();
    await editor.panel.getByRole('heading', { name: 'File the follow-ups' }).waitFor();
    await button('Start work').waitFor();
    assert.equal(anthropic.requests.length, length);
  });
});
