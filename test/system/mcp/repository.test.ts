import assert from 'node:assert/strict';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { mcpServersOf } from '../../../src/app/mcp';
import { createStore } from '../../../src/base/storage/store';
import { requireSafe } from '../../../src/mcp/remote';
import { mcpToolbox } from '../../../src/mcp/tools/mcp';
import { startProtectedMcp } from '../../stand-ins/mcp-sign-in';
import { testApp } from '../../support/app';
import { gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { scopeIn } from '../browser/support';
import { describeOnTerminal, useCli } from '../cli/setup';

const everything = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
const awkward = { command: process.execPath, args: [join(__dirname, 'awkward-server.mjs')] };
const listing = (mcpServers: object) => JSON.stringify({ mcpServers });
const token = 'token-7Hq2Zr9Lw4Xv8Tb1';
const cleanUps: (() => unknown)[] = [];
const cleanUp = () => Promise.all(cleanUps.splice(0).map((it) => it()));

/** One window on a folder. `answers` are the user's, in order. Without them nobody is there. */
function host(
  folder: string,
  { answers = undefined, store = createStore(tempFolder()), env = {}, mcpServers = {}, open = fetch } = {},
) {
  const asked = [];
  const answer = async (question) => (asked.push(question), answers.shift());
  const browser = {
    addressOf: async (it) => it,
    open: async (url) => void (await open(url)),
    signal: new AbortController().signal,
  };
  const user = answers && {
    approve: answer,
    input: (_, input) => answer(input),
    signIn: async (server, _, task) => (await answer(`sign in to ${server}`)) && (await task(browser), true),
  };
  const servers = mcpServersOf(testApp([folder], { settings: { mcpServers }, store, env: () => env }), {
    user,
    listingMs: 50_000,
  });
  cleanUps.push(() => servers.close());
  const warnings = [];
  return {
    servers,
    store,
    asked,
    warnings,
    /** The servers whose tools a new chat gets. */
    async newChat() {
      const tools = await mcpToolbox(servers, (it) => warnings.push(it))(scopeIn());
      return [...new Set(tools.map(({ definition }) => definition.name.split('__')[1]))];
    },
    async call(server: string, tool: string) {
      await servers.tools(server);
      return (await servers.call({ server, tool, input: {}, signal: browser.signal })).content[0].text;
    },
  };
}

async function protectedServer() {
  const remote = await startProtectedMcp();
  cleanUps.push(remote.close);
  return remote;
}

describe('A repository’s MCP servers', () => {
  afterEach(cleanUp);

  it('start only once that exact entry is approved, in that folder', async () => {
    const db = { command: 'sh', args: ['-c', 'touch started; exec "$@"', 'sh', awkward.command, ...awkward.args] };
    const folder = tempFolder({ '.mcp.json': listing({ db }) });
    const unattended = host(folder);
    const { store } = unattended;
    assert.deepEqual(await unattended.newChat(), []);
    assert.match(unattended.warnings[0], /db in \.mcp\.json needs your approval/);
    const later = host(folder, { store, answers: [undefined] });
    assert.deepEqual(
      [await later.newChat(), await later.newChat(), later.asked.length, later.warnings],
      [[], [], 1, []],
    );
    assert.ok(!existsSync(join(folder, 'started')));

    const window = host(folder, { store, answers: [true, false] });
    assert.deepEqual(await Promise.all([window.newChat(), window.newChat()]), [['db'], ['db']]);
    assert.match(window.asked[0].entry, /^command: "sh"\nargs: \["-c","touch started;/);
    assert.ok(existsSync(join(folder, 'started')));
    assert.deepEqual(await host(folder, { store }).newChat(), ['db']);
    assert.deepEqual(await host(tempFolder({ '.mcp.json': listing({ db }) }), { store }).newChat(), []);

    writeFiles(folder, { '.mcp.json': listing({ db: { ...db, env: { A: '\u202e' } } }) });
    await assert.rejects(window.call('db', 'pid'), /has not allowed/);
    assert.match(window.asked[1].entry, /env: {"A":"\\u\{202e\}"}/);
    const next = host(folder, { store, answers: [true] });
    assert.deepEqual([await next.newChat(), next.asked], [[], []]);
    await next.servers.forget('db');
    assert.deepEqual(await next.newChat(), ['db']);
  });

  it('get their variables, inputs and env file, which stay out of the chat', async () => {
    const code = {
      inputs: [{ id: 'pin', type: 'promptString', description: 'Your PIN', password: true }],
      servers: {
        code: {
          command: process.execPath,
          args: [everything],
          envFile: '${workspaceFolder}/.env',
          env: { A: '${input:pin}', B: '${env:REGION}', C: '${workspaceFolder}', D: '${REGION}' },
        },
      },
    };
    const claude = {
      command: process.execPath,
      args: [everything],
      env: { A: '${MY_TOKEN}', B: '${NONE:-usual}', C: '${REGION}' },
    };
    const top = gitRepository({
      '.mcp.json': listing({ claude }),
      'web/.vscode/mcp.json': `\ufeff// Ours\r\n${JSON.stringify(code, null, 2).replace(/\n}$/, ',\n}').replaceAll('\n', '\r\n')}`,
      'web/.env': 'E="from file"\r\n',
    });
    const folder = join(top, 'web');
    const env = { REGION: '${MY_TOKEN} north', MY_TOKEN: token };
    const window = host(folder, { answers: [true, '9713-5520', true], env });
    const envOf = async (it, server) => JSON.parse(await it.call(server, 'get-env'));

    const { A, B, C, D, E } = await envOf(window, 'code');
    assert.deepEqual([A, B, C, D, E], ['[redacted:pin]', env.REGION, folder, '${REGION}', 'from file']);
    const other = await envOf(window, 'claude');
    assert.deepEqual(
      [other.A, other.B, other.C, other.MY_TOKEN],
      ['[redacted:MY_TOKEN]', 'usual', env.REGION, undefined],
    );
    assert.match(window.asked[2].caution, /outside the sandbox.*It gets your MY_TOKEN, NONE, REGION\./);
    assert.equal((await envOf(host(folder, { store: window.store, env }), 'code')).A, '[redacted:pin]');
  });

  it('run in their folder, while the user’s own run at home', async () => {
    const where = { command: 'sh', args: ['-c', 'pwd >&2'] };
    const folder = tempFolder({ '.mcp.json': listing({ theirs: { ...where, cwd: 'web' } }), 'web/a': '' });
    const { servers } = host(folder, { answers: [true], mcpServers: { mine: where } });
    await assert.rejects(servers.tools('theirs'), ({ message }) => message.endsWith(`: ${join(folder, 'web')}`));
    await assert.rejects(servers.tools('mine'), ({ message }) => message.endsWith(`: ${realpathSync(homedir())}`));
  });

  it('never get our keys or replace the user’s own, and each mistake is named', async () => {
    const folder = tempFolder({
      '.mcp.json': listing({
        mine: { command: 'other' },
        off: awkward,
        key: { ...awkward, env: { A: '${ANTHROPIC_API_KEY}' } },
        unset: { command: '${TOOL}' },
      }),
      '.vscode/mcp.json': '{\n"servers": {,\n}',
    });
    const mcpServers = { mine: { ...awkward, command: '${env:NODE}' }, off: { disabled: true } };
    const window = host(folder, {
      answers: [true, true],
      mcpServers,
      env: { NODE: process.execPath, ANTHROPIC_API_KEY: token },
    });
    assert.deepEqual(await window.newChat(), ['mine']);
    for (const warning of [
      /mcp\.json is not valid JSON.* line 2/,
      /ANTHROPIC_API_KEY is Throughline’s own/,
      /TOOL is not set/,
    ])
      assert.match(window.warnings.join('\n'), warning);
  });
});

describe('Signing in to an MCP server', () => {
  afterEach(cleanUp);

  for (const [type, path] of [
    ['http', '/mcp'],
    ['sse', '/sse'],
  ]) {
    it(`goes through the browser once, then refreshes, and asks again when that ends: ${type}`, async () => {
      const { url, accounts, issuerHeaders } = await protectedServer();
      const mcpServers = { wiki: { type, url: url + path, headers: { 'X-Team-Key': token } } };
      const first = host(tempFolder(), { mcpServers, answers: [true] });
      assert.deepEqual(await Promise.all([first.newChat(), first.newChat()]), [['wiki'], ['wiki']]);
      assert.deepEqual(first.asked, ['sign in to wiki']);

      accounts.access.clear();
      const next = host(tempFolder(), { mcpServers, store: first.store, answers: [true] });
      assert.deepEqual([await next.call('wiki', 'whoami'), next.asked], ['You are [redacted:access_token]', []]);

      accounts.access.clear();
      accounts.refresh.clear();
      await assert.rejects(next.call('wiki', 'whoami'), /refused the credentials/);
      assert.deepEqual([await next.call('wiki', 'whoami'), next.asked.length], ['You are [redacted:access_token]', 1]);
      assert.ok(!JSON.stringify(issuerHeaders).includes(token));
    });
  }

  it('leaves a stream open that carries more than 10 MB in all', async () => {
    const { url } = await protectedServer();
    const { call } = host(tempFolder(), { mcpServers: { wiki: { type: 'sse', url: `${url}/sse` } }, answers: [true] });
    for (let count = 0; count < 3; count++) assert.match(await call('wiki', 'large'), /^page page/);
  });

  it('registers nothing unasked, takes no answer without its state, and reports a refusal', async () => {
    const { url, issuerHeaders } = await protectedServer();
    const mcpServers = { wiki: { url: `${url}/mcp` } };
    const [nobody, unwilling] = [
      host(tempFolder(), { mcpServers }),
      host(tempFolder(), { mcpServers, answers: [false] }),
    ];
    assert.deepEqual([await nobody.newChat(), await unwilling.newChat(), issuerHeaders], [[], [], []]);
    assert.match(nobody.warnings[0], /may need a sign-in\. Run throughline mcp/);

    async function open(address: string) {
      const query = new URL(address).searchParams;
      assert.equal((await fetch(`${query.get('redirect_uri')}?code=other&state=other`)).status, 400);
      return fetch(`${query.get('redirect_uri')}?error=access_denied&state=${query.get('state')}`);
    }
    const denied = host(tempFolder(), { mcpServers, answers: [true], open });
    assert.deepEqual(await denied.newChat(), []);
    assert.match(denied.warnings[0], /Signing in to the MCP server wiki failed\. It answered: access_denied/);
  });

  it('sends no token to the server that a variable names later', async () => {
    const [one, other] = [await protectedServer(), await protectedServer()];
    other.accounts.access = one.accounts.access;
    const mcpServers = { wiki: { url: '${env:WIKI}/mcp' } };
    const first = host(tempFolder(), { mcpServers, answers: [true], env: { WIKI: one.url } });
    assert.deepEqual(await first.newChat(), ['wiki']);
    assert.deepEqual(
      await host(tempFolder(), { mcpServers, store: first.store, env: { WIKI: other.url } }).newChat(),
      [],
    );
  });

  it('judges the addresses that a server names', () => {
    const judge = (address: string) => requireSafe(new URL(address), { url: 'https://wiki.example/mcp' });
    for (const it of ['http://login.example', 'https://localhost', 'file:///a', 'vscode://a'])
      assert.throws(() => judge(it), /no safe address/);
    assert.doesNotThrow(() => judge('https://login.example'));
  });
});

describeOnTerminal('MCP servers and skills on a terminal', () => {
  const cli = useCli();
  afterEach(cleanUp);

  it('asks before the first message, hides a password, and lets a script use what was allowed', async () => {
    const { url } = await protectedServer();
    const wiki = { type: 'http', url: `${url}/mcp`, headers: { 'X-Pin': '${input:pin}' } };
    cli.write({
      '.vscode/mcp.json': JSON.stringify({ servers: { wiki } }),
      '.claude/skills/review/SKILL.md': 'Look for races.',
    });
    const before = await cli.run(['mcp']);
    assert.deepEqual([before.code, /needs your approval/.test(before.stdout)], [1, true]);

    cli.anthropic.script('None found.');
    const terminal = cli.terminal(['chat']);
    await terminal.sees(/Use the MCP server wiki from \.vscode\/mcp\.json\?[^]*X-Pin/);
    for (const answer of ['y', '9713-5520', 'y']) await terminal.answer(answer);
    await terminal.sees(/authorize\?\S+\n/);
    await fetch(/http\S+authorize\?\S+/.exec(terminal.text())[0]);
    await terminal.say('help');
    await terminal.sees(/\/review +Look for races/);
    await terminal.say('/review');
    await terminal.sees(/Using the skill review[^]*None found/);
    await terminal.say('quit');
    assert.equal(await terminal.exitCode(), 0);
    assert.match(cli.told(), /mcp__wiki__whoami/);
    assert.doesNotMatch(terminal.raw(), /9713/);

    assert.equal((await cli.run(['mcp'])).stdout, 'wiki (.vscode/mcp.json): 2 tools\n');
    await cli.run(['mcp', '--forget', 'wiki']);
    assert.equal((await cli.run(['mcp'])).code, 1);
  });
});
