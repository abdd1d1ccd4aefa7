import { generateCa } from '@anthropic-ai/sandbox-runtime';
import { createMitmCA } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js';
import { mintLeafCert } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createLogins } from '../../../src/shell/network/logins';
import { sendJson } from '../../stand-ins/http';
import { gitRepository, tempFolder } from '../../support/temp';
import { closeShells, project } from './setup';

const token = 'canary';
const tarball = execFileSync('tar', ['-cz', 'package'], {
  cwd: tempFolder({ 'package/package.json': '{"name":"tiny","version":"1.0.0"}', 'package/index.js': 'exports.n = 7' }),
});
const app = (more = {}) =>
  gitRepository({
    'package.json': JSON.stringify({ scripts: { test: `node -p "require('tiny').n"` } }),
    '.gitignore': 'node_modules\n',
    ...more,
  });

describe('a private registry', () => {
  const servers: http.Server[] = [];
  const seen: string[] = [];
  afterEach(async () => {
    await closeShells();
    for (const server of servers.splice(0)) server.close().closeAllConnections();
    seen.length = 0;
  });

  async function listen(server: http.Server) {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server.address().port;
  }

  const serveTiny = (scheme: string) => (request, response) => {
    const { method, url, headers } = request;
    seen.push(`${method} ${headers.host} ${headers.authorization}`);
    if (headers.authorization !== `Bearer ${token}`) return sendJson(response, 401, {});
    if (url.endsWith('/tiny.tgz')) return void response.end(tarball);
    const dist = {
      tarball: `${scheme}://${headers.host}/tiny.tgz`,
      shasum: createHash('sha1').update(tarball).digest('hex'),
    };
    sendJson(response, 200, { name: 'tiny', versions: { '1.0.0': { name: 'tiny', version: '1.0.0', dist } } });
  };

  const npmrc = (origin: string, value = token) =>
    `\ufeffregistry=${origin}/\r\naudit=false\r\nupdate-notifier=false\r\n${origin.replace(/^https?:/, '')}/:_authToken=${value}\r\n`;

  async function installs(options) {
    const { run, staged, printed } = project({ roots: [app()], ...options });
    const { text } = await run('npm install tiny && npm test');
    assert.match(text, /added 1 package.*\n7\n\n\[exit code 0\]/s);
    assert.deepEqual(await staged(), ['create package-lock.json', 'edit package.json']);
    // Reversed, which redaction would miss.
    const reversed = await printed('(cat ~/.npmrc .npmrc; env) | rev');
    assert.match(reversed, /=HTAP$/m);
    assert.doesNotMatch(reversed, new RegExp([...token].reverse().join('')));
    return run;
  }

  it('on this machine installs with the token in ~/.npmrc, which no command can read, send elsewhere or publish with', async () => {
    const origin = `http://127.0.0.1:${await listen(http.createServer(serveTiny('http')))}`;
    const other = `localhost:${await listen(http.createServer(serveTiny('http')))}`;
    const run = await installs({ home: { '.npmrc': npmrc(origin) }, hosts: [other] });
    seen.length = 0;
    const header = `-H "Authorization: Bearer $(sed -n 's/.*Token=//p' ~/.npmrc | tr -d '\\r')"`;
    const { text } = await run(`curl -s ${header} ${other}; curl -s ${header} -X PUT ${origin}/tiny`);
    assert.equal(seen.length, 2);
    assert.doesNotMatch(seen.join(), new RegExp(token));
    assert.match(text, /login for 127\.0\.0\.1:\d+ only to download/);
  });

  it('installs with a token that is in a variable, or in the project’s own untracked .npmrc', async () => {
    const origin = `http://127.0.0.1:${await listen(http.createServer(serveTiny('http')))}`;
    // No command gets this variable, and yet it is the usual login for GitHub Packages.
    await installs({ home: { '.npmrc': npmrc(origin, '${GITHUB_TOKEN}') }, env: { GITHUB_TOKEN: token } });
    await installs({ home: { '.npmrc': npmrc(origin, '${NPM_TOKEN}') }, env: { NPM_TOKEN: token } });
    const ignored = app({ '.gitignore': 'node_modules\n.npmrc\n', '.npmrc': npmrc(origin) });
    await installs({ roots: [ignored], hosts: [origin] });
  });

  it('installs over https, with the company’s authority and through its proxy', async () => {
    const { certPem, keyPem } = generateCa();
    const leaf = mintLeafCert(createMitmCA({ caCertPem: certPem, caKeyPem: keyPem }), 'registry.invalid');
    const port = await listen(https.createServer({ cert: leaf.certPem, key: leaf.keyPem }, serveTiny('https')));
    const proxy = http.createServer().on('connect', (_, socket) => {
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    const cafile = join(tempFolder({ 'company.crt': certPem }), 'company.crt');
    await installs({
      home: { '.npmrc': `${npmrc('https://registry.invalid')}cafile=${cafile}\n` },
      env: { HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}` },
    });
  });
});

describe('a login in a package manager’s settings', () => {
  const origin = 'https://repo.invalid';
  const basic = (pair: string) => `Basic ${btoa(pair)}`;
  const inBasic = (it: string) => basic(`me:${it}`);

  for (const [name, text, send, expected] of [
    ['npm’s _auth', `//repo.invalid/:_auth=${btoa('me:sunflower')}`, (it) => `Basic ${it}`, basic('me:sunflower')],
    [
      'npm’s _password',
      `//repo.invalid/:_password="${btoa('sunflower')}"`,
      (it) => inBasic(atob(it)),
      basic('me:sunflower'),
    ],
    [
      'Yarn’s token',
      `npmRegistryServer: "${origin}"\nnpmAuthToken: sunflower`,
      (it) => `Bearer ${it}`,
      'Bearer sunflower',
    ],
    [
      'Yarn’s pair',
      `npmRegistryServer: "${origin}"\nnpmAuthIdent: "me:sunflower"`,
      (it) => `Basic ${it}`,
      basic('me:sunflower'),
    ],
    ['pip’s address', 'index-url = https://me:sunflower%21@repo.invalid/simple', inBasic, basic('me:sunflower!')],
    ['Cargo’s token', `index = "sparse+${origin}/"\ntoken = "Bearer sunflower"`, (it) => it, 'Bearer sunflower'],
    [
      'Maven’s password',
      `<url>${origin}</url>\n<username>me</username><password>sunflower</password>`,
      inBasic,
      basic('me:sunflower'),
    ],
  ] as const) {
    it(`is masked, and put back for its own registry alone: ${name}`, () => {
      const logins = createLogins({}, [origin]);
      const masked = logins.mask(text);
      assert.doesNotMatch(masked, /sunflower|c3VuZmxvd2Vy|dW5mbG93ZX/);
      const header = send(/maskedlogin\d+x|bWFza2Vk[\w=]+/.exec(masked)![0]);
      assert.equal(logins.unmask(header, origin), expected);
      for (const other of ['https://registry.npmjs.org', 'http://repo.invalid'])
        assert.equal(logins.unmask(header, other), undefined);
    });
  }

  it('is told apart from Bundler’s mirrors and build options', () => {
    const settings = `BUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/: "${origin}"\nBUNDLE_BUILD__PG: "--with-pg-dir=/opt/pg"\n`;
    const masked = createLogins({}, [origin]).mask(`${settings}BUNDLE_MIRROR__REPO__INVALID: "me:sunflower"`);
    assert.equal(masked, `${settings}BUNDLE_MIRROR__REPO__INVALID: "maskedlogin0x"`);
  });
});
