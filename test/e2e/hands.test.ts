import assert from 'node:assert/strict';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copySampleApp } from '../demo';
import { toolUse } from '../stand-ins/anthropic';
import { startProtectedMcp } from '../stand-ins/mcp-sign-in';
import { eventually } from '../support/eventually';
import { writeFiles } from '../support/temp';
import { pageAt, portIn, serverScript } from '../system/shell/setup';
import { editCall, useChatWindow } from './chat-driver';

const CHECK = '.throughline/checks/count-notes.yaml';
const secret = 'c4nary-v4lue-1234';
const files = {
  '.gitignore': '.env\nnode_modules\n',
  '.env': `API_TOKEN=${secret}\n`,
  'server.cjs': serverScript,
  'check.sh': 'echo "checking $(cat name.txt)$ANTHROPIC_API_KEY"; until [ -e go ]; do sleep 0.1; done; exit 3',
};
const everything = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
const browser = (action, fields = {}) => toolUse('browser', { action, ...fields });
const resultIn = ({ messages }) => JSON.stringify(messages.at(-1).content);

describe('The agent’s hands', () => {
  // Each step builds on the one before.
  const chat = useChatWindow(() => ({ folder: copySampleApp(), files }));
  const { button, type, sees, onDisk, lastRequest } = chat;
  const slowly = { timeout: 90_000 };
  const until = (text: string | RegExp) => chat.editor.panel.getByText(text).first().waitFor(slowly);
  const results = () => chat.anthropic.requests.map(resultIn);
  let turns = 0;
  const statusItem = () => chat.editor.page.locator('.statusbar-item', { hasText: 'node server.cjs' });

  /** Has the agent make these calls, and gives a way to wait for what the model is told about the last one. */
  async function agentCalls(...calls: ReturnType<typeof toolUse>[]) {
    const answer = `That was turn ${++turns}.`;
    chat.anthropic.script(...calls, answer);
    await type('Go on');
    return async () => {
      await chat.editor.panel.getByText(answer).first().waitFor();
      await button('Stop').waitFor({ state: 'hidden' });
      return resultIn(chat.anthropic.requests.at(-1));
    };
  }
  const agentRuns = (input: object) => agentCalls(toolUse('run_command', input));
  const startServer = () => agentRuns({ command: 'node server.cjs', background: 'start', timeout_seconds: 60 });

  it('on the real files waits for the review, asks, streams the output and gives the exit code', async () => {
    const result = await agentCalls(
      toolUse('write_file', { file_path: 'name.txt', content: 'the shop' }),
      toolUse('run_command', { command: 'sh check.sh', access: 'workspace' }),
    );
    await chat.editor.panel.getByText('Waiting for your review').first().waitFor();
    await button('Accept all').click();
    await button('Run').click();
    await chat.editor.panel.getByText('checking the shop', { exact: true }).waitFor();
    writeFiles(chat.editor.folder, { go: '' });
    assert.match(await result(), /checking the shop\\n\\n\[exit code 3\]/);
    await chat.editor.panel.getByText('exit code 3').first().waitFor();
  });

  it('passes on the note of a denial, and runs nothing', async () => {
    const result = await agentRuns({ command: 'touch m', access: 'workspace' });
    await chat.editor.panel.getByRole('textbox', { name: 'Note to the agent' }).fill('Use the other folder');
    await button('Deny').click();
    assert.match(await result(), /declined.*Use the other folder/);
    assert.ok(!existsSync(join(chat.editor.folder, 'm')));
  });

  it('hides .env until it is granted, and redacts it then', async () => {
    const hidden = await agentRuns({ command: 'cat .env' });
    assert.match(await hidden(), /The sandbox hides \.env/);

    const granted = await agentRuns({ command: 'cat .env', access: 'env_files' });
    await button('Allow in this workspace and run').click();
    assert.match(await granted(), /API_TOKEN=\[redacted:API_TOKEN\]/);
    assert.ok(!JSON.stringify(chat.anthropic.requests).includes(secret));
  });

  it('runs an allowed prefix without asking, until its permissions are taken back', async () => {
    await chat.editor.setSettings({ 'throughline.commands.askFirst': true });
    const asked = await agentRuns({ command: 'cat name.txt' });
    await button('Always allow “cat”').click();
    await asked();
    assert.match(await (await agentRuns({ command: 'cat name.txt' }))(), /the shop/);

    await chat.editor.runCommand('Manage Command Permissions');
    await chat.editor.pick('cat');
    await chat.editor.pick('Read .env files');
    await chat.editor.quickInput.getByRole('button', { name: 'OK' }).click();
    const result = await agentRuns({ command: 'cat .env' });
    await button('Run').click();
    assert.match(await result(), /The sandbox hides \.env/);
    await chat.editor.setSettings({ 'throughline.commands.askFirst': false });
  });

  it('tests unsaved typing, stages a flood and a picture, and offers the install once they are accepted', async () => {
    const { panel, page, folder } = chat.editor;
    await chat.editor.openFile('README.md');
    await page.keyboard.type('Typed. ');
    const generate = `mkdir -p lib gen && echo '{"name":"lib"}' > lib/package.json && (cd gen; seq 60 | xargs touch) && printf '\\0' > logo.png`;
    const result = await agentRuns({
      command: `${generate} && npm i --offline --no-audit ./lib && head -c 7 README.md`,
    });
    assert.match(await result(), /Typed\..*60 files in gen/);
    await sees('64 files changed');
    assert.equal(await panel.locator('.changed-file').count(), 5);
    await panel.getByRole('button', { name: /^New logo\.png/ }).click();
    await page.getByText(/Binary.file,.1.byte/).waitFor();
    await chat.editor.screenshot('flood');

    await panel.locator('.changed-file', { hasText: 'gen/' }).hover();
    await button('Reject gen/').click();
    await sees('4 files changed');
    await button('Accept all').click();
    await sees('The dependencies have changed.');
    await chat.editor.screenshot('install-offer');
    assert.deepEqual([onDisk('logo.png'), existsSync(join(folder, 'node_modules'))], ['\0', false]);
    await button('Install').dblclick();
    await until('exit code 0');
    await eventually(() => existsSync(join(folder, 'node_modules/lib')));
    await button('Install').waitFor({ state: 'hidden' });
  });

  it('shows a background server, which the user can reach, read and stop', async () => {
    const result = await startServer();
    const port = portIn(await result());
    assert.equal(await pageAt(port), 'hello');

    await statusItem().click();
    await chat.editor.pick('Show output');
    await chat.editor.page
      .locator('.part.panel')
      .getByText(/served\s\//)
      .waitFor();
    await statusItem().click();
    await chat.editor.quickInput.getByText(`Open localhost:${port}`).waitFor();
    await chat.editor.pick('Stop');
    await statusItem().waitFor({ state: 'hidden' });
    assert.equal(await pageAt(port), undefined);
  });

  it('edits, fixes a failing test, checks the page, and saves a check that catches the feature breaking', async function () {
    this.timeout(360_000);
    const { panel, page, folder } = chat.editor;
    const test = `test('the board counts its notes', async () => {
  assert.match(await (await pin('First')).text(), /<p>1 note</);
});

test('a pinned note`;
    chat.anthropic.script(
      [
        editCall('src/views.js', '  <ul>', '  <p>${notes.length} notes</p>\n  <ul>'),
        editCall('test/server.test.js', "test('a pinned note", test),
        toolUse('run_command', { command: 'npm test' }),
      ],
      [
        'One note needs the singular.',
        editCall('src/views.js', '} notes<', "} ${notes.length === 1 ? 'note' : 'notes'}<"),
        toolUse('run_command', { command: 'npm test' }),
      ],
      toolUse('run_command', { command: 'PORT=0 npm start', background: 'start', timeout_seconds: 60 }),
      (request) => [
        browser('open', { url: /running on (localhost:\d+)/.exec(resultIn(request))[1] }),
        browser('type', { target: 'textbox "Note"', text: 'Retro on Friday' }),
        browser('click', { target: 'button "Pin it"' }),
        browser('expect', { text: '1 note' }),
        browser('screenshot'),
        browser('save_check', { name: 'Count notes', serve: 'npm start' }),
      ],
      browser('replay'),
      'The board counts its notes.',
    );

    await type('Show how many notes are on the board');
    await until('The board counts its notes.');

    const [, failing, passing, , checked, replayed] = results();
    assert.match(replayed, /count-notes: passed/);
    assert.match(failing, /fail 1\b/);
    assert.match(passing, /pass 4\b.*fail 0\b/);
    assert.match(checked, /As expected/);
    assert.doesNotMatch(checked, /"is_error":true/);
    assert.equal(await panel.getByText('no sandbox').count(), 0);
    assert.equal(await panel.getByRole('img', { name: /screenshot/ }).evaluate((image) => image.naturalWidth), 1280);
    assert.equal(existsSync(join(folder, CHECK)), false);
    await chat.editor.screenshot('hands-chat');
    await button('Accept all').click();
    await button('Accept all').waitFor({ state: 'hidden' });
    assert.match(onDisk(CHECK), /^version: 1\nserve: npm start\nsteps:\n {2}- open: \/\n/);

    // The agent's own server is still running the working code, which a replay must not mistake for its own.
    const requests = chat.anthropic.requests.length;
    await chat.editor.runCommand('Run Saved Browser Checks');
    await page
      .getByRole('dialog')
      .getByRole('button', { name: /^Always allow/ })
      .click();
    await chat.editor.notification('Browser checks: 1 passed.').waitFor(slowly);

    writeFileSync(join(folder, 'src/views.js'), onDisk('src/views.js').replace('=== 1', '=== 0'));
    await chat.editor.runCommand('Run Saved Browser Checks');
    const failure = chat.editor.notification('Browser checks: 1 failed.');
    await failure.getByRole('button', { name: 'Show results' }).click(slowly);
    await page
      .getByText(/Step.4.\(expect.1.note\).failed/)
      .first()
      .waitFor();
    await chat.editor.screenshot('hands-replay');
    assert.equal(chat.anthropic.requests.length, requests);
  });

  it('calculates without asking, and asks before an MCP tool or another site', async () => {
    await chat.editor.setSettings({
      'throughline.mcpServers': { everything: { command: process.execPath, args: [everything] } },
    });
    // A chat does not wait for a server that is slow to start, as this one is on a busy machine.
    await eventually(async () => {
      await chat.newChat();
      await chat.turn('Hello', 'Hello.');
      return chat.anthropic.requests.at(-1).tools.some(({ name }) => name === 'mcp__everything__get-sum');
    }, 90_000);

    chat.anthropic.script(
      [
        toolUse('code_interpreter', { code: '(123 * 45) + 678' }),
        toolUse('mcp__everything__get-sum', { a: 19, b: 23 }),
        browser('open', { url: 'https://elsewhere.test/docs' }),
      ],
      'That is all.',
    );
    await type('Add these up');
    await until('Call get-sum on everything?');
    await chat.editor.panel.locator('.approval').getByRole('button', { name: 'Call', exact: true }).click();
    await sees('Let the browser reach elsewhere.test?');
    await button('Deny').click();
    await sees('That is all.');
    assert.match(lastRequest(), /"6213".*is 42.*declined/);
  });

  it('follows the repository’s instructions, completes a skill, and asks what its MCP server needs', async () => {
    const { editor } = chat;
    const remote = await startProtectedMcp();
    const wiki = { type: 'http', url: `${remote.url}/mcp`, headers: { 'X-Pin': '${input:pin}' } };
    writeFiles(editor.folder, {
      'CLAUDE.md': 'Use tabs.',
      '.claude/skills/release/SKILL.md': '---\ndescription: Cuts a release and writes its notes\n---\nTag $ARGUMENTS.',
      '.vscode/mcp.json': JSON.stringify({ servers: { wiki } }),
    });
    try {
      await chat.box().pressSequentially('/rel');
      await editor.panel.getByRole('option', { name: /release Cuts a release/ }).waitFor();
      await chat.box().press('Enter');
      chat.anthropic.script('Tagged.');
      await chat.box().pressSequentially('2.0');
      await chat.box().press('Enter');
      const dialog = editor.page.getByRole('dialog');
      await dialog.getByText('Use the MCP server wiki from .vscode/mcp.json?').waitFor();
      await dialog.getByRole('button', { name: 'Allow' }).click();
      await editor.answerInput('9713-5520');
      await dialog.getByRole('button', { name: 'Sign in' }).click();
      await editor.notification('Finish signing in to wiki').waitFor();

      // This editor forwards no ports, so the sign-in cannot end. The message and both answers outlast it.
      await editor.reload();
      await eventually(async () => assert.equal(await chat.box().inputValue(), '/release 2.0'));
      await chat.box().press('Enter');
      await dialog.getByRole('button', { name: 'Sign in' }).click();
      await editor.notification('Finish signing in to wiki').getByRole('button', { name: 'Cancel' }).click();
      await until('Tagged.');
      await sees('Following CLAUDE.md');
      await sees('Using the skill release');
      assert.match(lastRequest(), /Use tabs\..*Tag 2\.0\./);

      await editor.runCommand('Manage MCP Servers');
      await editor.pick('wiki');
      await editor.pick('Forget');
      await editor.notification('wiki will ask again').waitFor();
    } finally {
      rmSync(join(editor.folder, '.vscode/mcp.json'));
      await remote.close();
    }
  });

  it('ends a background server when the extension host is killed', async () => {
    const port = portIn(await (await startServer())());
    assert.equal(await pageAt(port), 'hello');
    chat.editor.killExtensionHost();
    await eventually(async () => (await pageAt(port)) === undefined);
  });
});
