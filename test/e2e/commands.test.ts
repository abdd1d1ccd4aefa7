import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startAnthropic, toolUse, type AnthropicStandIn } from '../stand-ins/anthropic';
import { launchEditor, type Editor } from '../support/editor';
import { eventually } from '../support/eventually';
import { gitRepository, writeFiles } from '../support/temp';
import { pageAt, portIn, serverScript } from '../unit/commands/setup';

const secret = 'c4nary-v4lue-1234';

describe('Commands in the chat', () => {
  // Each step builds on the one before.
  let anthropic: AnthropicStandIn;
  let editor: Editor;
  let turns = 0;

  const button = (name: string) => editor.panel.getByRole('button', { name, exact: true });
  const statusItem = () => editor.page.locator('.statusbar-item', { hasText: 'node server.js' });

  /** Has the agent make these calls, and gives a way to wait for what the model is told about the last one. */
  async function agentCalls(...calls: ReturnType<typeof toolUse>[]) {
    const answer = `That was turn ${++turns}.`;
    anthropic.script(...calls, answer);
    await editor.panel.getByRole('textbox', { name: 'Message' }).fill('Go on');
    await editor.panel.getByRole('textbox', { name: 'Message' }).press('Enter');
    return async () => {
      await editor.panel.getByText(answer).first().waitFor();
      await button('Stop').waitFor({ state: 'hidden' });
      return JSON.stringify(anthropic.requests.at(-1)!.messages.at(-1));
    };
  }
  const agentRuns = (input: object) => agentCalls(toolUse('run_command', input));
  const startServer = () => agentRuns({ command: 'node server.js', background: 'start', timeout_seconds: 60 });

  before(async () => {
    anthropic = await startAnthropic();
    const folder = gitRepository({
      '.gitignore': '.env\n',
      '.env': `API_TOKEN=${secret}\n`,
      'server.js': serverScript,
      'check.sh': 'echo "checking $(cat name.txt)$ANTHROPIC_API_KEY"; until [ -e go ]; do sleep 0.1; done; exit 3',
    });
    editor = await launchEditor({
      folder,
      env: { ANTHROPIC_API_KEY: anthropic.apiKey, ANTHROPIC_BASE_URL: anthropic.url },
    });
    await editor.panel.getByRole('tab', { name: 'Chat' }).click();
  });

  afterEach(() => assert.deepEqual(anthropic.rejections, []));

  after(async () => {
    await editor?.close();
    await anthropic?.close();
  });

  it('waits for the review, asks, streams the output and gives the exit code', async () => {
    const result = await agentCalls(
      toolUse('write_file', { file_path: 'name.txt', content: 'the shop' }),
      toolUse('run_command', { command: 'sh check.sh' }),
    );
    await editor.panel.getByText('Waiting for your review').first().waitFor();
    await button('Accept all').click();
    await button('Run').click();
    await editor.panel.getByText('checking the shop', { exact: true }).waitFor();
    writeFiles(editor.folder, { go: '' });
    assert.match(await result(), /checking the shop\\n\\n\[exit code 3\]/);
    await editor.panel.getByText('exit code 3').first().waitFor();
  });

  it('passes on the note of a denial, and runs nothing', async () => {
    const result = await agentRuns({ command: 'touch m' });
    await editor.panel.getByRole('textbox', { name: 'Note to the agent' }).fill('Use the other folder');
    await button('Deny').click();
    assert.match(await result(), /declined.*Use the other folder/);
    assert.ok(!existsSync(join(editor.folder, 'm')));
  });

  it('hides .env until it is granted, and redacts it then', async () => {
    const hidden = await agentRuns({ command: 'cat .env' });
    await button('Always allow “cat”').click();
    assert.match(await hidden(), /The sandbox hides \.env/);

    const granted = await agentRuns({ command: 'cat .env', access: 'env_files' });
    await button('Allow in this workspace and run').click();
    assert.match(await granted(), /API_TOKEN=\[redacted:API_TOKEN\]/);
    assert.ok(!JSON.stringify(anthropic.requests).includes(secret));
  });

  it('runs an allowed prefix without asking, until its permissions are taken back', async () => {
    assert.match(await (await agentRuns({ command: 'cat name.txt' }))(), /the shop/);

    await editor.runCommand('Manage Command Permissions');
    await editor.pick('cat');
    await editor.pick('Read .env files');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    const result = await agentRuns({ command: 'cat .env' });
    await button('Run').click();
    assert.match(await result(), /The sandbox hides \.env/);
  });

  it('shows a background server, which the user can reach, read and stop', async () => {
    const result = await startServer();
    await button('Always allow “node server.js”').click();
    const port = portIn(await result());
    assert.equal(await pageAt(port), 'hello');

    await statusItem().click();
    await editor.pick('Show output');
    await editor.page
      .locator('.part.panel')
      .getByText(/served\s\//)
      .waitFor();
    await statusItem().click();
    await editor.quickInput.getByText(`Open localhost:${port}`).waitFor();
    await editor.pick('Stop');
    await statusItem().waitFor({ state: 'hidden' });
    assert.equal(await pageAt(port), undefined);
  });

  it('ends a background server when the extension host is killed', async () => {
    const port = portIn(await (await startServer())());
    assert.equal(await pageAt(port), 'hello');
    editor.killExtensionHost();
    await eventually(async () => (await pageAt(port)) === undefined);
  });
});
