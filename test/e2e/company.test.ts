import assert from 'node:assert/strict';
import { type AnthropicStandIn, startAnthropic, toolUse } from '../stand-ins/anthropic';
import { type Company, startCompany } from '../stand-ins/company';
import { type LinearStandIn, startLinear } from '../stand-ins/linear';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';

const HEADER = 'sub-3Kd8Wm5Qy1Nc6Jf4';

describe('The editor at a company', () => {
  let company: Company, anthropic: AnthropicStandIn, linear: LinearStandIn, editor: Editor;
  let gateway: string;
  const button = (name: string) => editor.panel.getByRole('button', { name, exact: true });
  const sees = (text: string | RegExp) => editor.panel.getByText(text).filter({ visible: true }).first().waitFor();
  const asks = (text: string | RegExp) => editor.quickInput.getByText(text).first().waitFor();

  async function say(text: string) {
    await editor.panel.getByRole('textbox', { name: 'Message' }).fill(text);
    await editor.panel.getByRole('textbox', { name: 'Message' }).press('Enter');
  }

  before(async () => {
    [company, anthropic, linear] = await Promise.all([startCompany(), startAnthropic(), startLinear()]);
    linear.workspace.addIssue({ title: 'Behind the proxy' });
    gateway = await company.publish('anthropic.invalid', anthropic.url);
    editor = await launchEditor({
      files: {
        'log.txt': `sent ${HEADER}\n`,
        '.vscode/settings.json': JSON.stringify({ 'http.proxy': linear.url, 'throughline.network.proxy': linear.url }),
      },
      settings: { 'http.proxy': company.proxy, 'throughline.commands.allowedHosts': ['anthropic.invalid'] },
      env: {
        ANTHROPIC_BASE_URL: gateway,
        LINEAR_API_URL: await company.publish('linear.invalid', linear.url),
        LINEAR_API_KEY: linear.apiKey,
      },
    });
  });
  after(() => Promise.all([editor?.close(), company.close(), anthropic.close(), linear.close()]));

  it('goes through http.proxy, names an untrusted certificate, and recovers when it is set', async () => {
    await sees(/certificate of linear.invalid is not trusted/);
    await button('Certificate settings').click();
    await editor.page.locator('.settings-editor').getByText('certificate authorities, as PEM').waitFor();
    await editor.screenshot('company-certificate');
    await editor.page
      .getByRole('button', { name: /^Close/ })
      .last()
      .click();
    await editor.setSettings({ 'throughline.network.certificates': company.certificateFile });
    await sees('Behind the proxy');
  });

  it('asks for the workspace id when a key is tested, and when it stops working', async () => {
    anthropic.configure({ workspaceId: 'wrkspc_01' });
    await editor.runCommand('Set Anthropic API Key');
    await editor.answerInput(anthropic.apiKey);
    await asks('Anthropic workspace');
    await editor.answerInput('wrkspc_02');
    await asks(/wrkspc_02. not found/);
    await editor.answerInput('wrkspc_01');
    await eventually(() => editor.readSettings()['throughline.anthropic.workspaceId'] === 'wrkspc_01');

    anthropic.configure({ workspaceId: 'wrkspc_03' });
    await editor.runCommand('New Chat');
    await say('Hello');
    await button('Set workspace id').click();
    await asks('Anthropic workspace');
    await editor.screenshot('company-workspace');
    await editor.answerInput('wrkspc_03');
    await eventually(() => editor.readSettings()['throughline.anthropic.workspaceId'] === 'wrkspc_03');
    anthropic.script('In the workspace.');
    await button('Retry').click();
    await sees('In the workspace.');
  });

  it('keeps a gateway’s header secret, and sends commands through the proxy', async () => {
    anthropic.configure({ gatewayHeaders: { 'x-subscription': HEADER } });
    await editor.runCommand('Set Gateway Headers');
    await editor.answerInput(`X-Subscription: ${HEADER}`);
    await editor.page.getByText('The gateway headers are saved').waitFor();
    const command = `cat log.txt; curl -sS -o /dev/null -w 'status %{http_code}' ${gateway}`;
    anthropic.script(toolUse('run_command', { command }), 'Looked.');
    await say('Look');
    await sees('Looked.');
    assert.match(JSON.stringify(anthropic.requests.at(-1)), /sent \[redacted:\w+\]\\nstatus 401/);
    assert.doesNotMatch(JSON.stringify(editor.readSettings()), new RegExp(HEADER));
  });

  it('names a proxy that refuses, and takes Throughline’s own before the editor’s', async () => {
    company.reset();
    company.rules.refuse = 403;
    await say('Again');
    await sees(/refused to connect to anthropic.invalid \(HTTP 403\)/);
    await button('Proxy settings').waitFor();

    await button('Check setup').click();
    const line = (title: string) => editor.panel.getByRole('listitem').filter({ hasText: new RegExp(`^${title} `) });
    await line('Proxy')
      .getByText(/refused to connect to anthropic.invalid/)
      .waitFor();
    await line('Linear').getByText('See Proxy.').waitFor();
    await sees('1 thing needs mending.');
    assert.deepEqual(await editor.accessibilityViolations(), []);
    await line('Proxy').getByRole('button', { name: 'Proxy settings' }).click();
    await editor.page.locator('.settings-editor').waitFor();
    await editor.page
      .getByRole('button', { name: /^Close/ })
      .last()
      .click();
    await button('Copy report').click();
    await editor.page.getByText('The report is copied').waitFor();
    await button('Back').click();

    company.reset();
    await editor.setSettings({ 'http.proxy': linear.url, 'throughline.network.proxy': company.proxy });
    anthropic.script('By the other way.');
    await button('Retry').click();
    await sees('By the other way.');
  });
});
