import assert from 'node:assert/strict';
import dns from 'node:dns';
import { mock } from 'node:test';
import { browserTool } from '../../../src/browser/tools/browser';
import { createBrowserSession } from '../../../src/browser/tools/session';
import { provisionBrowser } from '../../support/editor/provision';
import { eventually } from '../../support/eventually';
import { callTool, launcher, scopeIn, servePages, shellScript } from './support';

// elsewhere.test stands for another site. Both this process and the browser take it to mean our own loopback server,
// so whatever slipped past the gate would arrive there and be seen.
describe('the browser and other origins', () => {
  const scope = scopeIn();
  let app, other, elsewhere, session;
  const use = (input, options?) => callTool(scope, browserTool(scope, session, assert.fail), input, options);
  const open = (url, options?) => use({ action: 'open', url }, options);

  before(async () => {
    const { lookup } = dns;
    mock.method(dns, 'lookup', (name, options, done) =>
      /^(elsewhere\.test|localhost|127\.0\.0\.1)$/.test(name)
        ? lookup('127.0.0.1', options, done)
        : done(new Error(name)),
    );
    other = await servePages({
      '/': '<h1>Elsewhere</h1>',
      '/library.js': (response) => response.end('document.write("Library loaded")'),
      '/onward': (response) => response.writeHead(302, { location: `http://elsewhere.test:${app.port}/` }).end(),
    });
    elsewhere = `http://elsewhere.test:${other.port}`;
    app = await servePages({
      '/': '<h1>Home</h1>',
      '/redirect': (response) => response.writeHead(302, { location: `${elsewhere}/` }).end(),
      '/links': `<a href="${elsewhere}/">Link</a> <a href="${elsewhere}/" target="_blank">Popup</a>
        <a href="file://${__filename}">File</a>`,
      '/library': `<script src="${elsewhere}/library.js"></script>`,
      '/everything': `<img src="${elsewhere}/image"><iframe src="${elsewhere}/frame"></iframe><script>
        navigator.sendBeacon('${elsewhere}/beacon');
        const worker = new Worker(URL.createObjectURL(new Blob(['fetch("${elsewhere}/worker").finally(() => postMessage(1))'])));
        const socket = new WebSocket('${elsewhere.replace('http', 'ws')}/socket');
        Promise.allSettled([
          fetch('${elsewhere}/fetch'),
          new Promise((resolve) => (worker.onmessage = resolve)),
          new Promise((resolve) => (socket.onclose = resolve)),
        ]).then(() => document.body.append('All tried'))</script>`,
    });
    const rules = 'MAP elsewhere.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE *localhost, EXCLUDE 127.0.0.1';
    const wrapper = shellScript(`exec ${await provisionBrowser()} "$@" '--host-resolver-rules=${rules}'`);
    session = createBrowserSession(launcher(wrapper), 30_000);
  });
  beforeEach(() => {
    session.origins.clear();
    other.requests.length = app.requests.length = 0;
  });
  after(async () => {
    await Promise.all([session.close(), app.close(), other.close()]);
    mock.restoreAll();
  });

  it('refuses files and the browser’s own pages, without asking', async () => {
    for (const url of [
      `file://${__filename}`,
      ` FILE:${__filename}`,
      __filename,
      'C:\\a.html',
      'chrome://version',
      `view-source:file://${__filename}`,
      'javascript:void(0)',
      'data:text/html,x',
    ]) {
      const { text, asked } = await open(url, { answer: 'chat' });
      assert.match(text, /opens only whole http\(s\) addresses/, url);
      assert.deepEqual(asked, []);
    }
  });

  it('opens this machine by any of its names, without asking', async () => {
    for (const host of ['localhost', 'http://app.localhost', 'http://0.0.0.0']) {
      const { text, asked } = await open(`${host}:${app.port}`);
      assert.match(text, /heading "Home"/);
      assert.deepEqual(asked, []);
    }
  });

  it('asks about names that only look like this machine', async () => {
    for (const url of [
      'http://localhost.elsewhere.test',
      'http://127.0.0.1.elsewhere.test',
      'http://localhost@elsewhere.test',
    ]) {
      assert.equal((await open(url)).asked.length, 1, url);
    }
  });

  it('asks before another origin, and sends nothing if the user declines', async () => {
    const { asked, text } = await open(`${elsewhere}/?q=1`);
    assert.deepEqual([asked[0].kind, asked[0].fields[0].value], ['origin', `${elsewhere}/?q=1`]);
    assert.match(text, /declined/);
    assert.deepEqual(other.requests, []);
  });

  it('stops at a redirect, a link or a popup to another origin, and says how to ask', async () => {
    const results = [await open(`${app.url}/redirect`)];
    for (const target of ['Link', 'Popup']) {
      await open(`${app.url}/links`);
      results.push(await use({ action: 'click', target }));
    }
    for (const { text, isError } of results) {
      assert.ok(isError && text.includes(`If the task needs ${elsewhere}, ask with allow`), text);
    }
    assert.deepEqual(other.requests, []);
  });

  it('does not follow a page’s link to a file', async () => {
    await open(`${app.url}/links`);
    assert.match(
      (await use({ action: 'click', target: 'File' })).text,
      /Not allowed to load local resource.*unchanged/s,
    );
  });

  it('lets no image, frame, beacon, fetch, worker or socket out', async () => {
    let seen = (await open(`${app.url}/everything`)).text;
    const waited = await use({ action: 'expect', text: 'All tried' });
    assert.equal(waited.isError, false);
    seen += waited.text;
    await eventually(async () => {
      seen += (await use({ action: 'read' })).text;
      for (const path of ['image', 'fetch', 'socket']) assert.ok(seen.includes(`blocked: ${elsewhere}/${path}`), seen);
    });
    assert.deepEqual(other.requests, []);
  });

  it('reaches an origin once it is allowed, asks no more, and still stops at the next one', async () => {
    assert.equal((await open(`${app.url}/library`)).line.remark, '1 origin blocked');
    assert.equal((await use({ action: 'allow', url: elsewhere }, { answer: 'chat' })).asked.length, 1);
    assert.match((await open(`${app.url}/library`)).text, /Library loaded/);
    const { text, asked } = await open(`${elsewhere}/`);
    assert.match(text, /heading "Elsewhere"/);
    assert.deepEqual(asked, []);

    app.requests.length = 0;
    assert.ok((await open(`${elsewhere}/onward`)).text.includes(`blocked: http://elsewhere.test:${app.port}/`));
    assert.ok(!app.requests.includes('/'));
  });
});
