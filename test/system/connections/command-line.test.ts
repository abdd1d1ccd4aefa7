import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { toolUse } from '../../stand-ins/anthropic';
import { type Company, startCompany } from '../../stand-ins/company';
import { serve } from '../../stand-ins/http';
import { tempFolder } from '../../support/temp';
import { command, useCli } from '../cli/setup';

const TOKEN = 'gw-7Hq2Zr9Lw4Xv8Tb1';
const HEADER = 'sub-3Kd8Wm5Qy1Nc6Jf4';

async function answerMcp(request, response) {
  const server = new McpServer({ name: 'wiki', version: '1' });
  server.registerTool('look_up', {}, () => ({ content: [] }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

describe('The command line at a company', () => {
  const cli = useCli();
  let company: Company;
  let wiki, env: NodeJS.ProcessEnv, wikiUrl: string;
  before(async () => {
    [company, wiki] = await Promise.all([startCompany(), serve(answerMcp)]);
    wikiUrl = await company.publish('wiki.invalid', wiki.url);
    env = {
      ANTHROPIC_BASE_URL: await company.publish('anthropic.invalid', cli.anthropic.url),
      LINEAR_API_URL: await company.publish('linear.invalid', cli.linear.url),
    };
  });
  beforeEach(() => company.reset());
  after(() => Promise.all([company.close(), wiki.close()]));

  it('reaches Anthropic, Linear and an MCP server by the usual variables', async () => {
    cli.workspace.addIssue({ title: 'Behind the proxy' });
    cli.settings(JSON.stringify({ 'throughline.mcpServers': { wiki: { url: wikiUrl } } }));
    cli.anthropic.script(command('env | rev'), 'Done.');
    company.rules.login = 'ann:sunflower';
    const HTTPS_PROXY = company.proxy.replace('//', '//ann:sunflower@');
    const variables = { ...env, HTTPS_PROXY, NODE_EXTRA_CA_CERTS: company.certificateFile };
    const { code, stderr } = await cli.run(['chat', '--issue', 'ENG-1', 'go'], { env: variables });
    if (process.platform === 'linux') assert.equal(code, 0, stderr);
    assert.doesNotMatch(stderr + cli.told(), /Warning|rewolfnus/);
    assert.match(cli.told(), /mcp__wiki__look_up.*Behind the proxy/);
  });

  it('sends commands and MCP programs the way that the settings say, and not the way a repository does', async () => {
    const curl = `curl -sS -o /dev/null -w 'status %{http_code}' ${wikiUrl}`;
    const server = `${curl} >&2; env | grep -i -e anthropic -e ${HEADER} >&2; exit 1`;
    cli.settings(
      JSON.stringify({
        'throughline.network.proxy': company.proxy,
        'throughline.network.certificates': company.certificateFile,
        'throughline.commands.allowedHosts': ['wiki.invalid'],
        'throughline.mcpServers': { own: { command: 'sh', args: ['-c', server] } },
      }),
    );
    cli.write({ '.vscode/settings.json': JSON.stringify({ 'throughline.network.proxy': cli.linear.url }) });
    cli.anthropic.script(command(curl), 'Done.');
    const { stderr } = await cli.run(['chat', 'go'], { env: { ...env, ANTHROPIC_CUSTOM_HEADERS: `X-Key: ${HEADER}` } });
    // The wiki wants other headers than curl's.
    assert.match(stderr, /It last wrote: status 406 This chat/);
    if (process.platform === 'linux') assert.match(JSON.stringify(cli.anthropic.requests.at(-1)), /status 406/);
  });

  it('names an untrusted certificate at once, also an MCP server’s', async () => {
    cli.settings(JSON.stringify({ 'throughline.mcpServers': { wiki: { url: wikiUrl } } }));
    const { code, stderr } = await cli.run(['chat', 'go'], { env: { ...env, HTTPS_PROXY: company.proxy } });
    assert.equal(code, 1);
    assert.match(stderr, /MCP server wiki cannot be reached. The certificate of wiki.invalid is not trusted/);
    assert.match(stderr, /certificate of anthropic.invalid is not trusted.*NODE_EXTRA_CA_CERTS/);
    assert.doesNotMatch(stderr, /Check your network|ANTHROPIC_API_KEY| in \d+ s/);
  });

  it('gives a gateway its token and headers, and shows them to nobody else', async () => {
    const gatewayHeaders = { authorization: `Bearer ${TOKEN}`, 'x-subscription': HEADER, 'x-team': 'platform' };
    cli.anthropic.configure({ gatewayHeaders });
    cli.write({ 'log.txt': `platform sent ${TOKEN} and ${HEADER}\n` });
    const file = `ANTHROPIC_CUSTOM_HEADERS="X-Subscription: ${HEADER}\\r\\n\\nX-Team:platform\\n"`;
    const envFile = join(tempFolder({ keys: file }), 'keys');
    cli.anthropic.script(toolUse('read_file', { file_path: 'log.txt' }), command('env | rev'), 'Done.');
    const variables = { ANTHROPIC_AUTH_TOKEN: TOKEN, COPY: HEADER };
    const { code, stderr } = await cli.run(['chat', '--env-file', envFile, 'go'], { env: variables });
    if (process.platform === 'linux') assert.equal(code, 0, stderr);
    assert.match(cli.told(), /platform sent \[redacted:\w+\] and \[redacted:\w+\]/);
    for (const secret of [TOKEN, HEADER]) assert.ok(!cli.told().includes([...secret].reverse().join('')));

    const wrong = await cli.run(['chat', 'go'], { env: { ANTHROPIC_AUTH_TOKEN: 'gw-expired-1' } });
    assert.match(wrong.stderr, /Check ANTHROPIC_AUTH_TOKEN/);
  });

  it('serves a gateway that wants x-api-key and nothing else', async () => {
    cli.anthropic.configure({ gatewayHeaders: { 'x-api-key': TOKEN, authorization: undefined } });
    cli.anthropic.script('Done.');
    const variables = { ANTHROPIC_API_KEY: '', ANTHROPIC_CUSTOM_HEADERS: `X-Api-Key: ${TOKEN}` };
    assert.equal((await cli.run(['chat', 'go'], { env: variables })).stdout, 'Done.\n');
  });

  it('names the variable for a key that spans workspaces, and works with it', async () => {
    cli.anthropic.configure({ workspaceId: 'wrkspc_01' });
    for (const id of ['', 'wrkspc_02']) {
      const { code, stderr } = await cli.run(['chat', 'go'], { env: { ANTHROPIC_WORKSPACE_ID: id } });
      assert.equal(code, 1);
      assert.match(stderr, /needs the id of an Anthropic workspace.* Set ANTHROPIC_WORKSPACE_ID/);
    }
    cli.anthropic.respondWith(() => 'Done.');
    cli.settings(JSON.stringify({ 'throughline.anthropic.workspaceId': 'wrkspc_01' }));
    assert.equal((await cli.run(['chat', 'go'])).code, 0);
    cli.settings(JSON.stringify({ 'throughline.anthropic.workspaceId': 'wrkspc_02' }));
    assert.equal((await cli.run(['chat', 'go'], { env: { ANTHROPIC_WORKSPACE_ID: 'wrkspc_01' } })).code, 0);
  });
});
