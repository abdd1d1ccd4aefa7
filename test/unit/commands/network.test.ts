import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import which from 'which';
import { freePort } from '../../../src/adapters/ports';
import { registryHosts } from '../../../src/adapters/shell/registries';
import { sendJson, serve } from '../../stand-ins/http';
import { eventually } from '../../support/eventually';
import { gitRepository, tempFolder, writeFiles } from '../../support/temp';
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

  it('reaches a server of the user’s, also one that starts after the command', async () => {
    const early = await answering(async (_, response) => void response.end('early '));
    const { run, folder } = project();
    let live = '';
    const running = run(`curl -s ${early}; until [ -e url ] && curl -s $(cat url); do sleep 0.1; done`, {
      report: ({ output }) => (live = output ?? live),
    });
    await eventually(() => live.includes('early'));
    writeFiles(folder, { url: await answering(async (_, response) => void response.end('late')) });
    assert.match((await running).text, /^early late\n/);
  });

  it('tells a server that its port is taken, as it would be outside', async () => {
    const { port } = new URL(await answering(async (_, response) => void response.end()));
    const { text } = await project({ files: { 'server.js': serverScript } }).run(start(`PORT=${port} node server.js`));
    assert.match(text, /EADDRINUSE/);
  });

  it('lets test runs in two workspaces use the same port at once', async () => {
    const port = await freePort();
    const both = ['one', 'two'].map((name) => ({
      name,
      live: '',
      ...project({ files: { 'server.js': serverScript } }),
    }));
    const results = both.map((it) =>
      it.run(
        `PORT=${port} node server.js ${it.name} & until [ -e go ]; do sleep 0.1; done; curl -s localhost:${port}`,
        {
          report: ({ output }) => (it.live = output ?? it.live),
        },
      ),
    );
    await eventually(() => both.every(({ live }) => live.includes(`localhost:${port}`)));
    for (const { folder } of both) writeFiles(folder, { go: '' });
    for (const [index, { text }] of (await Promise.all(results)).entries()) assert.ok(text.includes(both[index]!.name));
  });

  it('blocks a host that is not allowed, even if the repository names it, and says how to allow it', async () => {
    const { run } = project({ files: { '.npmrc': 'registry=http://blocked.invalid/' } });
    const result = await run('tail -n +3 /proc/net/dev | cut -d: -f1 | xargs; curl -fsS https://blocked.invalid');
    assert.match(result.text, /^lo\n.*403.*blocked connections to blocked\.invalid.*commands\.allowedHosts/s);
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

  it('is ready for a command’s first request, though its helpers are slow to start', async function () {
    if (process.platform !== 'linux') this.skip();
    const proxy = await answering(async (request, response) => void response.end('reached'));
    const bin = join(tempFolder(), 'bin');
    // Outside the sandbox only its first start is slow, and inside it every one.
    const slowly = `case $1 in TCP-LISTEN*) sleep 1;; *) mkdir ${bin}/../started 2>/dev/null && sleep 1;; esac`;
    writeFiles(bin, { socat: `#!/bin/sh\n${slowly}\nexec ${which.sync('socat')} "$@"` });
    chmodSync(join(bin, 'socat'), 0o755);
    const { run } = project({
      hosts: ['allowed.invalid'],
      env: { HTTP_PROXY: proxy, PATH: `${bin}:${process.env.PATH}` },
    });
    assert.equal((await run('curl -sS http://allowed.invalid')).text, 'reached\n\n[exit code 0]');
    assert.ok(existsSync(join(bin, '..', 'started')));
  });

  it('lets npm install, npm test and git status simply work, and keeps registry tokens from them', async () => {
    const source = tempFolder({
      'package/package.json': '{"name":"tiny","version":"1.0.0"}',
      'package/index.js': 'exports.n = 7',
    });
    const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: source });
    const credentials: unknown[] = [];
    // It answers as the user's proxy, so that npm takes the same way through the sandbox as to a real registry.
    const registry = 'http://registry.invalid';
    const proxy = await answering(async ({ url, headers }, response) => {
      if (headers.authorization) credentials.push(headers.authorization);
      if (url?.endsWith('/tiny.tgz')) return void response.end(tarball);
      const dist = { tarball: `${registry}/tiny.tgz`, shasum: createHash('sha1').update(tarball).digest('hex') };
      sendJson(response, 200, { name: 'tiny', versions: { '1.0.0': { name: 'tiny', version: '1.0.0', dist } } });
    });
    const token = `${registry.slice('http:'.length)}/:_authToken=npm-canary-token`;
    const folder = gitRepository({
      'package.json': JSON.stringify({ scripts: { test: `node -p "require('tiny').n"` } }),
      '.gitignore': 'node_modules\n.npmrc\n',
      '.npmrc': `save-exact=true\n${token}\n`,
    });
    const home = { '.npmrc': `\ufeffregistry=${registry}\r\naudit=false\r\n${token}\r\n` };
    const { text } = await project({ roots: [folder], home, env: { HTTP_PROXY: proxy } }).run(
      'npm install tiny && npm test && git status --short && cat $npm_config_userconfig',
    );
    assert.match(text, /added 1 package.*\n7\n M package\.json\n\?\? package-lock\.json\n.*\[exit code 0\]$/s);
    assert.doesNotMatch(text, /_authToken/);
    assert.deepEqual(credentials, []);
    assert.match(readFileSync(join(folder, 'package.json'), 'utf8'), /"tiny":\s*"1\.0\.0"/);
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
    const hosts = registryHosts(home, { PATH: '', GOPROXY: 'https://go.invalid,direct', SITE: 'https://site.invalid' });
    assert.deepEqual(
      hosts.filter((host) => host.endsWith('.invalid')).sort(),
      ['cargo', 'go', 'maven', 'npm', 'pip', 'yarn'].map((name) => `${name}.invalid`),
    );
    assert.ok(hosts.includes('registry.npmjs.org'));
  });
});
