import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { freePort } from '../../../src/base/ports';
import { userRegistries } from '../../../src/shell/network/reach';
import { readUserSettings } from '../../../src/shell/user-settings';
import { serve } from '../../stand-ins/http';
import { eventually } from '../../support/eventually';
import { tempFolder } from '../../support/temp';
import { closeShells, pageAt, portIn, project, serverScript } from './setup';

const start = (command: string) => ({ command, background: 'start', timeout_seconds: 60 });

describe('the network in the sandbox', () => {
  const servers: Awaited<ReturnType<typeof serve>>[] = [];
  async function answering(handle: Parameters<typeof serve>[0]) {
    servers.push(await serve(handle));
    return servers.at(-1)!.url;
  }
  afterEach(() => Promise.all([closeShells(), ...servers.splice(0).map((server) => server.close())]));

  it('lets the user and later commands reach a dev server, also after a restart on the same port', async () => {
    const port = await freePort();
    const { run } = project({ files: { 'server.js': serverScript, text: 'one' } });
    const command = `HOST=127.0.0.1 PORT=${port} node server.js $(cat text)`;
    assert.equal(portIn((await run(start(command))).text), port);
    assert.equal(await pageAt(port), 'one');
    const fetching = `node -e 'fetch("http://localhost:${port}").then((it) => it.text()).then(console.log)'`;
    assert.match((await run(`echo two > text; ${fetching}`)).text, /^one\n/);

    await run(start(command));
    assert.equal(await pageAt(port), 'two');
  });

  it('carries any protocol whole: a server that speaks first, a large body and a half-closed connection', async () => {
    const echo = `require('net').createServer({ allowHalfOpen: true }, (it) => { it.write('hi'); it.pipe(it); }).listen(0)`;
    const port = portIn((await project({ files: { 'echo.js': echo } }).run(start('node echo.js'))).text);
    const sent = randomBytes(500_000);
    const replies = Array.from({ length: 20 }, () => buffer(connect(port, '127.0.0.1').end(sent)));
    for (const reply of await Promise.all(replies)) assert.ok(reply.equals(Buffer.concat([Buffer.from('hi'), sent])));
  });

  it('refuses a server of the user’s, naming the port, until that one port is allowed for the workspace', async () => {
    const received: string[] = [];
    const record = () => answering(async ({ method }, response) => void response.end(String(received.push(method!))));
    const [database, other] = [new URL(await record()).port, new URL(await record()).port];
    const store = tempFolder();
    const files = { 'drop.sh': `curl -s -X DELETE localhost:${database}` };
    const { run, folder } = project({ files, store });
    const refused = await run('sh drop.sh | tail');
    assert.match(refused.text, new RegExp(`refused a connection to port ${database}.*allow "${database}"`));
    assert.deepEqual(received, []);

    const granted = await run({ command: 'sh drop.sh', allow: Number(database) });
    assert.equal(granted.card?.title, `Let commands reach localhost:${database}?`);
    const later = await project({ roots: [folder], store }).run(`sh drop.sh; curl -s localhost:${other}`);
    assert.match(later.text, new RegExp(`^2\\n.*port ${other}`, 's'));
    assert.deepEqual([later.card, received], [undefined, ['DELETE', 'DELETE']]);
  });

  it('reaches a port in the allowed hosts, also if its server starts after the command', async () => {
    const port = await freePort();
    let live = '';
    const running = project({ hosts: [`localhost:${port}`] }).run(
      `echo waiting; until curl -s localhost:${port}; do sleep 0.1; done`,
      { report: ({ output }) => (live = output ?? live) },
    );
    await eventually(() => live.includes('waiting'));
    const server = createServer((_, response) => response.end('late')).listen(port, '127.0.0.1');
    assert.match((await running).text, /^waiting\nlate\n/);
    server.close();
  });

  it('tells a server that its port is taken, as it would be outside', async () => {
    const { port } = new URL(await answering(async (_, response) => void response.end()));
    const { text } = await project({ files: { 'server.js': serverScript } }).run(start(`PORT=${port} node server.js`));
    assert.match(text, /EADDRINUSE/);
  });

  it('lets test runs in two workspaces use the same port at once', async () => {
    const port = await freePort();
    let arrived = 0;
    const meeting = await answering(async (_, response) => {
      arrived++;
      await eventually(() => arrived === 2);
      response.end();
    });
    const results = ['one', 'two'].map((name) =>
      project({ files: { 'server.js': serverScript }, hosts: [meeting] }).printed(
        `PORT=${port} node server.js ${name} >/dev/null & until curl -s localhost:${port}; do sleep 0.1; done; curl -s ${meeting} localhost:${port}`,
      ),
    );
    assert.deepEqual(await Promise.all(results), ['oneone', 'twotwo']);
  });

  it('blocks a host that is not allowed, even if the repository names it, and says how to allow it', async () => {
    const { run } = project({ files: { '.npmrc': 'registry=http://blocked.invalid/' } });
    const result = await run('tail -n +3 /proc/net/dev | cut -d: -f1 | xargs; curl -fsS https://blocked.invalid');
    assert.match(
      result.text,
      /^lo\n.*Could not resolve.*blocked connections to blocked\.invalid.*commands\.allowedHosts/s,
    );
    assert.match(result.line?.remark ?? '', /blocked by the sandbox/);
  });

  it('reaches allowed hosts and the user’s registry, through the user’s own proxy', async () => {
    const proxy = await answering(async (request, response) => void response.end(`${request.headers.host} `));
    const { run } = project({
      hosts: ['*.allowed.invalid', ' https://Pasted.invalid/path '],
      home: { '.npmrc': 'registry=http://registry.invalid/' },
      env: { HTTP_PROXY: proxy },
    });
    const { text } = await run('curl -s http://api.allowed.invalid http://pasted.invalid http://registry.invalid');
    assert.equal(text, 'api.allowed.invalid pasted.invalid registry.invalid\n\n[exit code 0]');
  });

  it('gives an allowed host an address, so that no program needs to know of a proxy', async () => {
    const script = `require('dns').lookup('registry.npmjs.org', (_, address) => console.log(address.split('.')[0]))`;
    const { printed } = project({ files: { 'look.js': script } });
    assert.equal(await printed('node look.js; env | grep -ci proxy='), '127\n0');
  });
});

describe('the user’s package registries', () => {
  it('are found in the settings of each package manager, and not in comments', () => {
    const home = tempFolder({
      '.npmrc':
        '@team:registry = "https://npm.invalid:8443/a"\n; registry=https://old.invalid\ninit-author-url=https://blog.invalid',
      '.yarnrc.yml': 'npmRegistryServer: "https://yarn.invalid"',
      '.config/pip/pip.conf': '[global]\r\nextra-index-url =\r\n  https://user:p@ss@pip.invalid/simple\r\n',
      '.cargo/config.toml': '[source.mirror]\nregistry = "sparse+https://cargo.invalid/index/"',
      '.m2/settings.xml': '<settings xmlns="http://schema.invalid">\n<mirror>\n  <url>https://maven.invalid/m2</url>',
    });
    const env = { HOME: home, GOPROXY: 'https://go.invalid,direct', SITE: 'https://site.invalid' };
    const hosts = userRegistries(readUserSettings(env), env).map((origin) => new URL(origin).hostname);
    assert.deepEqual(
      hosts.filter((host) => host.endsWith('.invalid')).sort(),
      ['cargo', 'go', 'maven', 'npm', 'pip', 'yarn'].map((name) => `${name}.invalid`),
    );
  });
});
