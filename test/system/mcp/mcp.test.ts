import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text as bodyOf } from 'node:stream/consumers';
import { createStore } from '../../../src/base/storage/store';
import { redactorFor } from '../../../src/mcp/config';
import { createMcpServers } from '../../../src/mcp/servers';
import { mcpToolbox } from '../../../src/mcp/tools/mcp';
import { serve } from '../../stand-ins/http';
import { eventually } from '../../support/eventually';
import { repositoryRoot } from '../../support/paths';
import { cleanEnv, tempFolder } from '../../support/temp';
import { callTool, scopeIn } from '../browser/support';

const node = (...args) => ({ command: process.execPath, args });
const published = node(require.resolve('@modelcontextprotocol/server-everything/dist/index.js'), 'stdio');
const awkward = (mode = '') => node(join(__dirname, 'awkward-server.mjs'), mode);
const token = 'token-7Hq2Zr9Lw4Xv8Tb1';

const dist = join(repositoryRoot, 'dist');
const cleanUps: (() => unknown)[] = [];

function host(settings, limits = {}) {
  const servers = createMcpServers({
    settings: () => settings,
    roots: () => [],
    env: () => ({}),
    store: createStore(tempFolder()),
    version: '1.0.0',
    dist,
    listingMs: 50_000,
    ...limits,
  });
  cleanUps.push(() => servers.close());
  const warnings: string[] = [];
  const toolbox = mcpToolbox(servers, (warning) => warnings.push(warning));

  /** Begins a chat, or reopens one that began with `saved`. */
  async function chat(saved?) {
    const definitions = saved ?? (await toolbox(scopeIn())).map(({ definition }) => definition);
    const scope = scopeIn(undefined, [{ name: 'read_file', input_schema: {} }, ...definitions]);
    async function call(name, input = {}, options = {}) {
      const tool = (await toolbox(scope)).find(({ definition }) => definition.name.endsWith(name))!;
      return callTool(scope, tool, input, { answer: 'once', ...options });
    }
    return { definitions, call, names: async () => (await toolbox(scope)).map(({ definition }) => definition.name) };
  }
  return { servers, warnings, chat };
}

describe('MCP', () => {
  afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

  it('uses a published server: text, pictures, progress, and none of our keys', async () => {
    process.env.LINEAR_API_KEY = 'lin_api_not_for_servers';
    cleanUps.push(() => delete process.env.LINEAR_API_KEY);
    const { chat, warnings } = host({ everything: { ...published, env: { REGION: 'north', API_TOKEN: token } } });
    const { call } = await chat();

    const sum = await call('mcp__everything__get-sum', { a: 2, b: 40 });
    assert.match(sum.text, /42/);
    assert.equal(sum.asked[0].title, 'Call get-sum on everything?');
    assert.deepEqual(JSON.parse(sum.asked[0].fields[0].value), { a: 2, b: 40 });
    assert.equal((await call('get-sum', { a: 'two' })).isError, true);
    assert.equal((await call('get-tiny-image')).images[0].source.media_type, 'image/png');

    const stop = new AbortController();
    const onProgress = ({ output }) => output && stop.abort(output);
    await call('trigger-long-running-operation', { duration: 60, steps: 600 }, { signal: stop.signal, onProgress });
    assert.equal(stop.signal.reason, '1 of 600');

    const env = JSON.parse((await call('get-env')).text);
    assert.deepEqual([env.REGION, env.API_TOKEN, env.LINEAR_API_KEY], ['north', '[redacted:API_TOKEN]', undefined]);
    assert.deepEqual(warnings, []);
  });

  it('hides the credentials in a server’s arguments and addresses, and not its other settings', () => {
    const project = 'a1b2c3d4e5f6a7b8c9d0e1f2';
    const args = ['-y', '--api-key', 'k3y-value', '--header', `Authorization: Bearer ${token}`, '--auth-id', project];
    const redact = redactorFor({ command: 'npx', args, env: { DATABASE_URL: 'postgres://app:p4ss-w0rd@db/shop' } });
    const shown = redact(`k3y-value ${token} p4ss-w0rd ${project}`);
    assert.match(shown, new RegExp(`^(\\[redacted:\\S+\\] ){3}${project}$`));
  });

  it('asks for each call, until the user allows that tool in that chat', async () => {
    const { chat } = host({ db: awkward() });
    const { call } = await chat();
    assert.match((await call('crash', {}, { answer: '' })).text, /declined/);
    const asked = [];
    for (const answer of ['once', 'chat', 'once']) asked.push((await call('pid', {}, { answer })).asked.length);
    assert.deepEqual(asked, [1, 1, 0]);
    assert.equal((await call('fail')).asked.length, 1);
    assert.equal((await (await chat()).call('pid')).asked.length, 1);
  });

  it('starts a chat with the servers that work, and says what is wrong with each other one', async () => {
    const { chat, warnings } = host({
      good: { ...awkward(), type: 'stdio', env: { PORT: 1 } },
      off: { ...awkward(), disabled: true },
      dead: awkward('dead'),
      missing: { command: 'no-such-program --stdio' },
      plain: { url: 'http://elsewhere.test/mcp' },
      header: { url: 'https://elsewhere.test', headers: { Authorization: `${token}\n` } },
      empty: {},
    });
    const names = await (await chat()).names();
    assert.ok(names.includes('mcp__good__pid'));
    assert.ok(names.every((name) => name.startsWith('mcp__good__')));
    const expected = [
      /dead has exited.*DB_URL is not set/,
      /empty .*command must be a program/,
      /header .*Authorization holds/,
      /missing .*no program/,
      /plain .*must be https/,
    ];
    assert.equal(warnings.length, expected.length);
    warnings.sort().forEach((warning, index) => assert.match(warning, expected[index]));
    assert.ok(!warnings.join().includes(token));
  });

  it('starts a chat without a server that never answers', async () => {
    const { chat, warnings } = host({ mute: awkward('mute') }, { listingMs: 100 });
    assert.deepEqual((await chat()).definitions, []);
    assert.match(warnings[0], /mute is still starting.*a new chat will try again/);
  });

  it('keeps a chat’s tools when the server, or the settings, change', async () => {
    const settings = { db: awkward() };
    const { chat, servers } = host(settings);
    const { call, names } = await chat();
    const before = await names();
    await call('change');
    assert.deepEqual(await names(), before);
    assert.match((await call('fail')).text, /no longer offers this tool/);
    assert.deepEqual(await (await chat()).names(), ['mcp__db__newcomer', 'mcp__db__pid']);

    const pid = Number((await call('pid')).text);
    delete settings.db;
    await servers.prune();
    assert.throws(() => process.kill(pid, 0), /ESRCH/);
    assert.deepEqual(await names(), before);
    assert.match((await call('pid')).text, /no longer in the user’s settings/);
  });

  it('reopens a chat without waiting for its servers', async () => {
    const saved = [{ name: 'mcp__db__pid', input_schema: { type: 'object' } }];
    const { chat } = host({ db: awkward('mute') }, { listingMs: 1e9, silenceMs: 1e9 });
    assert.deepEqual(await (await chat(saved)).names(), ['mcp__db__pid']);
  });

  it('gives a server all the time it needs to start for a call', async () => {
    const { chat } = host({ db: awkward() }, { listingMs: 0 });
    const { call } = await chat([{ name: 'mcp__db__pid', input_schema: { type: 'object' } }]);
    assert.match((await call('pid')).text, /^\d+$/);
  });

  it('cancels a call that the user stops', async () => {
    const { call } = await host({ db: awkward() }).chat();
    const stop = new AbortController();
    const hanging = call('hang', {}, { signal: stop.signal });
    await call('pid');
    stop.abort();
    await hanging;
    assert.equal((await call('cancelled')).text, '1');
  });

  it('reports a crash with the server’s last words, and starts it again', async () => {
    const { call } = await host({ db: { ...awkward(), env: { DB_TOKEN: token } } }).chat();
    assert.match((await call('crash')).text, /db has exited.*Lost the database with \[redacted:DB_TOKEN\]/);
    assert.deepEqual(await call('fail').then(({ text, isError }) => [text, isError]), ['No such record', true]);
  });

  it('ends a server that would outstay its launcher and a host that is killed', async () => {
    const { command, args } = awkward('stubborn');
    const db = { command: 'sh', args: ['-c', '"$@"; exit', 'sh', command, ...args] };
    const script = `
      require(${JSON.stringify(require.resolve('../../../src/mcp/servers'))})
        .createMcpServers({ settings: () => (${JSON.stringify({ db })}), roots: () => [], env: () => ({}), version: '1', dist: ${JSON.stringify(dist)} })
        .call({ server: 'db', tool: 'pid', input: {}, signal: new AbortController().signal })
        .then(({ content }) => console.log(content[0].text))`;
    const hostProcess = spawn(process.execPath, ['--import', 'tsx', '-e', script], { env: cleanEnv() });
    cleanUps.push(() => hostProcess.kill('SIGKILL'));
    const pid = Number(String(await once(hostProcess.stdout, 'data')));
    const isRunning = () => String(spawnSync('ps', ['-o', 'args=', String(pid)]).stdout).includes('stubborn');
    assert.ok(isRunning());
    hostProcess.kill('SIGKILL');
    await eventually(() => !isRunning());
  });

  it('keeps a chatty server from flooding the chat', async () => {
    const { call } = await host({ db: awkward() }).chat();
    assert.equal((await call('noisy')).text, 'Still here');
    const { text } = await call('long');
    assert.ok(text.length <= 50_000 && text.includes('[Cut at 50 KB'));
    const pictures = await call('pictures');
    assert.match(pictures.text, /^\[Only 3 of 50 images.*not a PNG/);
    assert.deepEqual(pictures.images, []);
    assert.match((await call('huge')).text, /more than 10 MB/);
    assert.match((await call('flood')).text, /flood of messages/);
    assert.equal((await call('pid')).isError, false);
  });

  it('offers only definitions that the model takes, and not too many', async () => {
    const { chat, warnings } = host({ 'My tools (ünïcode) with a long name': awkward('odd') });
    const { definitions, call } = await chat();
    const names = definitions.map(({ name }) => name);
    assert.ok(names.length > 4);
    assert.ok(names.every((name) => /^[\w-]{1,64}$/.test(name)));
    assert.equal(new Set(names).size, names.length);
    assert.deepEqual(
      [(await call(names[0])).text, (await call(names[1])).text],
      ['This is files/read', 'This is files.read'],
    );
    assert.deepEqual(definitions[4].input_schema, { type: 'object' });
    assert.ok(JSON.stringify(definitions).length < 61_000);
    assert.match(warnings[0], /goes without \d+ tools .*\(spaced, filler/);
  });

  it('loses only the malformed tools of a server, and names them', async () => {
    const { chat, warnings } = host({ db: awkward('malformed') });
    const { names, call } = await chat();
    assert.deepEqual(await names(), ['mcp__db__pid', 'mcp__db__bare', 'mcp__db__old']);
    assert.equal((await call('old', { a: 1 })).text, 'This is old');
    assert.match(warnings.join(), /without 2 tools .*\(one with no name, text\)/);
  });

  describe('over streamable HTTP', () => {
    async function remote() {
      const http = await serve(async (request, response) => {
        if (request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
        if (request.method !== 'POST') return void response.writeHead(405).end();
        const server = new McpServer({ name: 'remote', version: '1' });
        const text = (text) => ({ content: [{ type: 'text', text }] });
        const never = () => new Promise(() => {});
        server.registerTool('whoami', {}, () => text(`You are ${request.headers.authorization}`));
        server.registerTool('huge', {}, () => text('x'.repeat(11_000_000)));
        server.registerTool('hang', {}, never);
        server.registerTool('drop', {}, () =>
          eventually(() => response.headersSent).then(() => (response.socket!.end(), never())),
        );
        const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
        await server.connect(transport);
        await transport.handleRequest(request, response, JSON.parse(await bodyOf(request)));
      });
      cleanUps.push(() => http.close());
      return { http, entry: { url: http.url, headers: { Authorization: `Bearer ${token}` } } };
    }

    it('sends the user’s headers, and keeps them out of the chat', async () => {
      const { entry } = await remote();
      const { chat, warnings } = host({ remote: entry, stranger: { url: entry.url } });
      assert.equal((await (await chat()).call('whoami')).text, 'You are Bearer [redacted:Authorization]');
      assert.match(warnings[0], /stranger refused the credentials/);
    });

    it('survives an outage, a broken answer and a huge one', async () => {
      const { http, entry } = await remote();
      const { call } = await host({ remote: entry }).chat();
      http.goOffline();
      assert.match((await call('whoami')).text, /remote cannot be reached/);
      http.goOnline();
      assert.match((await call('huge')).text, /more than 10 MB/);
      assert.match((await call('drop')).text, /broke off its answer/);
      assert.equal((await call('whoami')).isError, false);
    });

    it('gives up on a call that never ends', async () => {
      const { chat } = host({ remote: (await remote()).entry }, { silenceMs: 500 });
      const { call } = await eventually(() => chat().then((begun) => begun.definitions.length > 0 && begun));
      assert.match((await call('hang')).text, /did not answer in time/);
    });
  });
});
