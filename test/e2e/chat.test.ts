import { imageSize } from 'image-size';
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cutSocket, gate, httpError, text, thinking, toolUse, webSearch } from '../stand-ins/anthropic';
import { launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { editCall, pasteImage, useChatWindow } from './chat-driver';
import { hasFocus } from './focus';

const CANARY = 'canary-9f3Kq7Zp2Lx8';

describe('The chat', () => {
  const chat = useChatWindow(() => ({
    files: {
      'src/app.txt': 'first\nsecond\nthird\n',
      'auto.txt': 'old\n',
      'data.json': '{"a": 1}\n',
      'pasted.txt': `${CANARY}\n`,
      '.env': `TOKEN=${CANARY}\n`,
    },
  }));
  const { button, box, turn, type, sees, onDisk, lastRequest } = chat;

  it('shows thinking and Markdown as they stream, takes a message meanwhile, and stops at once', async () => {
    const [whileThinking, whileWriting] = [gate(), gate()];
    chat.anthropic.script([
      thinking('Looking for the entry point'),
      whileThinking,
      text('**Bold** so far\n\n```js\nconst a'),
      whileWriting,
    ]);
    await type('Explain');
    await sees('Looking for the entry point');
    whileThinking.release();
    await chat.editor.panel.locator('pre .hljs-keyword', { hasText: 'const' }).waitFor();
    await type('And be brief');
    await sees('Will be read at the next step');
    assert.deepEqual(await chat.editor.accessibilityViolations(), []);

    await button('Stop').press('Enter');
    await whileWriting.aborted;
    await sees('Stopped');
    await hasFocus(box());
    assert.equal(await chat.editor.panel.locator('strong').innerText(), 'Bold');
    await turn('Go on', 'Briefly.');
    assert.match(lastRequest(), /And be brief.*Go on/);
    await sees(/tokens · \S*\$0\.0\d/);
  });

  it('shows the model’s text as text, loads no image, cites its sources, and opens files at their line', async () => {
    const { panel, page } = chat.editor;
    const source = { url: 'https://example.com/guide', title: 'The guide' };
    const hostile = `<img src=x onerror="document.title='run'"> [Run](command:workbench.action.quit) ![pixel](${chat.anthropic.url}/pixel.png)`;
    await turn('Hi', [webSearch('guide', [source]), text(`${hostile} See \`src/app.txt:3\``, [source])]);
    await sees('<img src=x onerror');
    assert.equal(await panel.locator('.transcript img, a[href^="command:"]').count(), 0);
    assert.equal(await panel.getByRole('link', { name: 'The guide' }).getAttribute('href'), source.url);
    await panel.getByRole('link', { name: 'src/app.txt:3' }).click();
    await page.locator('.statusbar', { hasText: 'Ln 3, Col 1' }).waitFor();
  });

  it('plans first, asks with options, and keeps both through a reload', async () => {
    const { editor } = chat;
    const plan = (...statuses: string[]) =>
      toolUse('update_plan', {
        steps: ['Shout the first line of src/app.txt, and leave the other two', 'Run the tests'].map((text, at) => ({
          text,
          status: statuses[at],
        })),
      });
    const shout = editCall('src/app.txt', 'first', 'FIRST');
    await editor.panel.getByRole('switch', { name: 'Plan first' }).click();
    await turn('Shout', [
      shout,
      toolUse('ask_user', {
        question: 'Which **line**?',
        options: ['The first', 'Every line of the file, also the blank ones'],
      }),
    ]);
    chat.anthropic.script(plan('pending', 'pending'), 'That is my plan.');
    await button('The first').dblclick();
    await button('Approve plan').waitFor();
    await button('Edit').click();
    const planBox = editor.panel.getByRole('textbox', { name: 'Plan' });
    await hasFocus(planBox);
    await planBox.fill('1. Only shout');
    assert.deepEqual(await editor.accessibilityViolations(), []);

    await editor.reload();
    await eventually(async () => assert.equal(await planBox.inputValue(), '1. Only shout'));
    await editor.runCommand('Select Model');
    await editor.quickInput.getByText('Effort…').click();
    await editor.quickInput.getByText('Quickest and cheapest').click();
    await button('sonnet-5-6 · low').waitFor();
    chat.anthropic.script(plan('doing', 'pending'), shout, plan('done', 'doing'), 'Shouted.');
    await button('Approve plan').dblclick();
    await sees('Shouted.');
    await sees('Plan: 1 of 2 done');
    assert.match(lastRequest(), /did not run.*The user answered:.*The first.*1\. Only shout.*Staged/);
    assert.equal(chat.anthropic.requests.length, 7);
    assert.deepEqual(chat.anthropic.requests.at(-1).output_config, { effort: 'low' });
    await button('Reject all').click();
    await editor.setSettings({ 'throughline.effort': 'default' });
    await button('sonnet-5-6').waitFor();
  });

  it('explains no network, a wrong key, a rate limit and a broken stream, losing neither message nor edits', async () => {
    const { anthropic } = chat;
    await turn('Edit', editCall('src/app.txt', 'first', 'FIRST'), 'Staged.');
    anthropic.goOffline();
    await type('My precious message');
    await sees(/Check your network\. Trying again in/);
    await button('Retry').waitFor();
    anthropic.goOnline();

    anthropic.script(httpError(401));
    await button('Retry').click();
    await button('Replace key').waitFor();
    assert.deepEqual(await chat.editor.accessibilityViolations(), []);

    anthropic.script(httpError(429, { headers: { 'retry-after': '60' } }));
    await button('Retry').click();
    await sees(/rate limit was reached\. Trying again in \d+/);
    await button('Stop').click();

    await turn('Again', ['Half', cutSocket()], 'Whole.');
    await sees('Whole.');
    await sees('1 file changed');
    assert.match(lastRequest(), /My precious message/);
  });

  it('shows the last lines of a failed command, unwrapped', async () => {
    chat.anthropic.script(toolUse('run_command', { command: 'seq 9; printf "%0300d\\n" 0; exit 3' }), 'It failed.');
    await type('Run it');
    await sees('It failed.');
    const excerpt = chat.editor.panel.locator('.call pre');
    assert.match(await excerpt.innerText(), /^5\n6\n7\n8\n9\n0{300}$/);
    assert.ok(await excerpt.evaluate((it) => it.scrollWidth > it.clientWidth));
  });

  it('stays at its end when the sidebar is resized', async () => {
    const conversation = chat.editor.panel.getByRole('region', { name: 'Conversation' });
    const code = `\`\`\`\n${'line\n'.repeat(60)}\`\`\``;
    await turn('Write a lot', `${'Words that wrap. '.repeat(60)}\n\n${code}\n\n${'More of them. '.repeat(20)}`);
    for (const width of [700, 300]) {
      await chat.editor.setSidebarWidth(width);
      await eventually(() => conversation.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight < 2));
    }
  });

  it('pauses at the step limit until Continue', async () => {
    await chat.editor.setSettings({ 'throughline.limits.steps': 2 });
    await turn('Look', toolUse('list_files'), toolUse('list_files'), 'Finished.');
    await sees('Paused at the step limit');
    assert.equal(chat.anthropic.requests.length, 2);
    await button('Continue').click();
    await sees('Finished.');
    await chat.editor.setSettings({ 'throughline.limits.steps': undefined });
  });

  it('takes a mention, the active selection and a 9,000 px screenshot, but no secret', async () => {
    const { panel, page } = chat.editor;
    await chat.editor.openFile('.env');
    await page.keyboard.press('ControlOrMeta+a');
    await chat.editor.runCommand('Add Selection to Chat');
    await chat.editor.notification('.env may hold secrets').waitFor();
    await chat.editor.runCommand('Notifications: Clear All Notifications');
    await chat.editor.openFile('auto.txt');
    await page.keyboard.press('ControlOrMeta+a');
    await button('Remove auto.txt:1').waitFor();
    await page.keyboard.press(process.platform === 'darwin' ? 'Control+Meta+L' : 'Shift+Alt+L');
    await hasFocus(box());

    await chat.editor.setSettings({ 'throughline.secretFiles': ['auto.txt'] });
    await type('Not this');
    await sees('auto.txt may hold secrets');
    await chat.editor.setSettings({ 'throughline.secretFiles': undefined });
    await box().fill('');

    await pasteImage(box(), 10, 20_000_000);
    await sees('past the limit of 20 MB');
    await pasteImage(box(), 9000);
    await button('Remove shot.png').waitFor();

    await box().pressSequentially('Compare @app');
    await panel.getByRole('option', { name: /app\.txt/ }).waitFor();
    await box().press('Enter');
    assert.equal(await box().inputValue(), 'Compare @src/app.txt ');
    await turn(`Compare @src/app.txt with @.env ${CANARY}`, 'Seen.');

    const { content } = chat.anthropic.requests[0].messages[0];
    const { width, height } = imageSize(
      Buffer.from(content.find((block) => block.type === 'image').source.data, 'base64'),
    );
    assert.deepEqual([width, height], [2000, 20]);
    assert.match(lastRequest(), /<selection path=\\"auto\.txt\\".*old.*2\\tsecond.*It sets: TOKEN/);
    assert.ok(!lastRequest().includes(CANARY));
    await eventually(async () => (await panel.locator('.composer .chip').count()) === 0);

    await button('Attached image').click();
    const opened = chat.editor.webviewEditor.getByRole('img');
    await eventually(() => opened.evaluate((image) => image.naturalWidth === 2000));
    await chat.editor.runCommand('View: Close Editor');
  });

  it('accepts edits as they come when switched on, in that chat only, and reports the errors they cause', async () => {
    const toggle = chat.editor.panel.getByRole('switch', { name: 'Auto-accept' });
    await chat.editor.openFile('data.json');
    await toggle.click();
    const task = toolUse('write_file', { file_path: '.vscode/tasks.json', content: '{}' });
    const errorShows = () =>
      chat.editor.page
        .locator('.squiggly-error')
        .first()
        .waitFor()
        .then(() => 'Done.');
    await turn('Edit', [editCall('data.json', '1', 'oops'), task], errorShows, 'I will fix that.');
    assert.equal(onDisk('data.json'), '{"a": oops}\n');
    assert.match(lastRequest(), /data\.json:1: error: Value expected/);
    await sees('This file can make code run');
    assert.ok(!readdirSync(chat.editor.folder).includes('.vscode'));

    await chat.newChat();
    await eventually(async () => (await toggle.getAttribute('aria-checked')) === 'false');
  });

  it('uses the model that is picked from the Models API', async () => {
    await chat.editor.runCommand('Select Model');
    await chat.editor.quickInput.getByText('claude-opus-5-6').click();
    await button('opus-5-6').waitFor();
    await turn('Hi', 'Hello.');
    assert.equal(chat.anthropic.requests[0].model, 'claude-opus-5-6');
  });

  it('is found, reopened, exported and deleted from the history', async () => {
    const { panel, page } = chat.editor;
    await turn('About giraffes', 'They have long necks.');
    await chat.newChat();
    await chat.editor.runCommand('Chat History');
    await panel.getByRole('textbox', { name: 'Search chats' }).fill('necks');
    await eventually(async () => (await panel.locator('.history li').count()) === 1);
    assert.deepEqual(await chat.editor.accessibilityViolations(), []);
    await panel.getByRole('button', { name: /^About giraffes/ }).press('Escape');
    await hasFocus(box());
    await chat.editor.runCommand('Chat History');
    await panel.getByRole('button', { name: /^About giraffes/ }).click();
    await sees('They have long necks.');

    await chat.editor.runCommand('Chat History');
    await button('Export About giraffes').press('Enter');
    await page.locator('.view-line', { hasText: 'necks' }).waitFor();
    await chat.editor.runCommand('View: Revert and Close Editor');
    await button('Delete About giraffes').press('Enter');
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await button('Delete About giraffes').waitFor({ state: 'detached' });
    await hasFocus(panel.getByRole('textbox', { name: 'Search chats' }));
  });

  it('comes back from a reload of its view in mid-run, and from a crash with 2,000 messages', async () => {
    const { panel } = chat.editor;
    const listings = Array.from({ length: 2000 }, () => toolUse('read_file', { file_path: 'auto.txt' }));
    const hold = gate();
    chat.anthropic.script([...listings, editCall('auto.txt', 'old', 'new')], ['Still going', hold]);
    await type('A long job');
    await hold.reached;
    await box().fill('Half typed');
    await box().evaluate((it) => it.classList.add('before-reload'));
    await chat.editor.runCommand('Developer: Reload Webviews');
    await box().and(panel.locator(':not(.before-reload)')).waitFor();
    await sees('Still going');
    await button('Stop').waitFor();
    await button('Review').waitFor();
    assert.equal(await box().inputValue(), 'Half typed');

    const rows = () => panel.locator('.call').count();
    const shown = await rows();
    assert.ok(shown <= 200);
    await button('Show earlier messages').click();
    await eventually(async () => (await rows()) === shown + 100);
    const topOf = async (locator) => (await locator.boundingBox()).y;
    const conversation = panel.getByRole('region', { name: 'Conversation' });
    await eventually(
      async () => Math.abs((await topOf(panel.locator('.call').nth(100))) - (await topOf(conversation))) < 50,
    );

    chat.editor.killExtensionHost();
    await chat.editor.reload();
    await sees('cut short');
    await sees('1 file changed');
    chat.anthropic.script('Picked up.');
    await button('Continue').click();
    await sees('Picked up.');
  });

  it('is read-only in a second window until the first lets go, where an untrusted folder gives the agent no files', async () => {
    await turn('Shared between windows', editCall('auto.txt', 'old', 'new'), 'Staged here.');
    const { folder, home } = chat.editor;
    const env = { ANTHROPIC_API_KEY: chat.anthropic.apiKey, ANTHROPIC_BASE_URL: chat.anthropic.url };
    const second = await launchEditor({
      folder,
      home,
      env,
      trustPrompt: true,
      settings: { 'security.workspace.trust.startupPrompt': 'never' },
    });
    try {
      await second.openPanel();
      await second.runCommand('Chat History');
      await second.panel.getByRole('button', { name: /^Shared between windows/ }).click();
      await second.panel.getByText('open in another window').waitFor();
      await second.panel.getByText('Staged here.').waitFor();

      await chat.editor.runCommand('New Chat');
      await second.panel.getByText('until you trust this workspace').waitFor();
      chat.anthropic.script(toolUse('read_file', { file_path: 'src/app.txt' }), 'I cannot read it.');
      await second.panel.getByRole('textbox', { name: 'Message' }).fill('Read it');
      await second.panel.getByRole('textbox', { name: 'Message' }).press('Enter');
      await second.panel.getByText('I cannot read it.').waitFor();
      assert.match(lastRequest(), /Staged here.*No trusted folder is open/);
      assert.doesNotMatch(lastRequest() + (await second.panel.locator('main').innerText()), /out of date/);

      // A browser tab that crashed leaves its host running, and holding the chat, as the second window does here.
      await chat.editor.runCommand('Chat History');
      await chat.editor.panel.getByRole('button', { name: /^Shared between windows/ }).click();
      await button('Take over').click();
      await second.panel.getByText('open in another window').waitFor();
      await button('Take over').waitFor({ state: 'detached' });
      await turn('Mine again', 'Taken over.');
      await second.panel.getByText('Taken over.').waitFor();
    } finally {
      await second.close();
    }
  });

  it('says when the disk fills up during a turn, stops looking busy, and goes on once there is room', async function () {
    if (process.platform !== 'linux') this.skip();
    const whileWriting = gate();
    chat.anthropic.script([text('Half way'), whileWriting]);
    await type('Fill the disk');
    await sees('Half way');
    const chats = join(chat.editor.home, '.local/share/throughline/chats');
    const journal = readdirSync(chats, { recursive: true, encoding: 'utf8' })
      .map((name) => join(chats, name))
      .find((file) => file.endsWith('.jsonl') && readFileSync(file, 'utf8').includes('Fill the disk'))!;
    renameSync(journal, `${journal}.away`);
    symlinkSync('/dev/full', journal);
    whileWriting.release();
    await chat.editor.page.locator('.notification-list-item', { hasText: 'the disk is full' }).waitFor();
    await button('Stop').waitFor({ state: 'hidden' });
    await chat.editor.screenshot('full-disk');

    renameSync(`${journal}.away`, journal);
    chat.anthropic.script('There is room now.');
    await type('Again');
    await sees('There is room now.');
  });

  it('has left no key or secret in the log, the settings, the page or its stored chats', async () => {
    await chat.editor.openFile('pasted.txt');
    await chat.editor.page.keyboard.press('ControlOrMeta+a');
    await chat.editor.runCommand('Add Selection to Chat');
    await hasFocus(box());
    const filesUnder = (folder) =>
      readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name));
    const files = [...filesUnder(join(chat.editor.userData, 'logs')), ...filesUnder(chat.editor.home)];
    assert.ok(files.some((file) => file.endsWith('Throughline.log')) && files.some((file) => file.endsWith('.jsonl')));
    const texts = [...files.map((file) => readFileSync(file, 'utf8')), JSON.stringify(chat.editor.readSettings())];
    assert.ok(texts.some((it) => it.includes('pasted.txt:1')));
    texts.push(await chat.editor.panel.locator('html').innerHTML());
    assert.deepEqual(
      texts.filter((it) => it.includes(chat.anthropic.apiKey) || it.includes(CANARY)),
      [],
    );
  });
});
