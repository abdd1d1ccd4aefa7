import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before, test } from 'node:test';
import { createApp } from '../src/server.js';

const server = createApp();
const address = (path) => `http://127.0.0.1:${server.address().port}${path}`;

before(() => once(server.listen(0, '127.0.0.1'), 'listening'));
after(() => server.close());

// Does what a browser does: loads the form, then posts it with its hidden fields and cookies.
async function pin(text) {
  const page = await fetch(address('/'));
  const hidden = [...(await page.text()).matchAll(/type="hidden" name="(.*?)" value="(.*?)"/g)];
  const body = new URLSearchParams([['text', text], ...hidden.map(([, name, value]) => [name, value])]);
  const cookies = page.headers.getSetCookie().map((cookie) => cookie.split(';')[0]);
  return fetch(address('/notes'), { method: 'POST', body, headers: { cookie: cookies.join('; ') } });
}

test('a pinned note appears on the board', async () => {
  assert.match(await (await pin('Retro on Friday')).text(), /<li>Retro on Friday/);
});

test('markup in a note is shown as text', async () => {
  assert.doesNotMatch(await (await pin('<b>Loud</b>')).text(), /<b>/);
});

test('an empty note is refused', async () => {
  assert.equal((await pin('  ')).status, 400);
});
