import { imageSize } from 'image-size';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchChrome } from '../../../src/browser/chrome';
import { findBrowser } from '../../../src/browser/find';
import { browserTool } from '../../../src/browser/tools/browser';
import { createBrowserSession } from '../../../src/browser/tools/session';
import { readStaged } from '../../../src/workspace/changes/overlay';
import { provisionBrowser } from '../../support/editor/provision';
import { eventually } from '../../support/eventually';
import { kill, startProcess } from '../../support/processes';
import { cleanEnv, tempFolder } from '../../support/temp';
import { callTool, launcher, scopeIn, servePages, shellScript } from './support';

const canary = 'canary-7Hq2Zr9Lw4Xv8Tb1';
const say = (text) => `document.querySelector('output').textContent = ${text}`;
const pages = {
  '/tasks': `<title>Tasks</title><h1>Tasks</h1>
    <form onsubmit="list.insertAdjacentHTML('beforeend', '<li>' + this.task.value + '</li>'); return false">
      <label>Title <input name="task" value="old"></label> <button>Add</button></form><ul id="list"></ul>`,
  '/fields': `<output></output><form onchange="${say('[...new FormData(this).values()].join()')}">
    <label>Size <select name="size"><option>Small<option value="l">Large</select></label>
    <label>Due <input type="date" name="due"></label>
    <label><input type="checkbox" name="urgent" style="position: absolute; left: -999px"> Urgent</label></form>
    <div contenteditable role="textbox" aria-label="Notes" onkeyup="${say('this.textContent')}">draft</div>`,
  '/buttons': `<output></output><button onclick="${say("'first'")}">Delete</button>
    <button onclick="${say("'second'")}">Delete</button> <button disabled>Send</button>
    <div onclick="${say("'plain'")}">Plain text</div> <i class="icon" onclick="${say("'icon'")}" style="padding: 9px"></i>
    <button onclick="${say("confirm('Sure?') && 'confirmed'")}">Clear</button>
    <p style="position: relative"><button>Under</button><span style="position: absolute; inset: 0"></span></p>
    <div style="height: 3000px"></div><button onclick="${say("'far'")}">Far</button>`,
  '/text': `<p>11 tasks, <b>in</b>complete, invalid</p><p hidden>Hidden</p><input value="Typed"><p>Café&nbsp;(1.50)</p>
    <p>共有三个任务</p><iframe srcdoc="<button onclick='this.textContent=1+1'>Framed</button>"></iframe><div id="host"></div>
    <script>host.attachShadow({ mode: 'open' }).innerHTML = 'Shadowed'</script>`,
  '/faults': `<img src="/missing.png"><script>console.log('fine'); console.error('Broken', 42); null.x</script>`,
  '/opener': `<output></output><button onclick="window.open('/popup')">Sign in</button>`,
  '/popup': `<button onclick="opener.${say("'Signed in'")}; window.close()">Agree</button>`,
  '/visits': `<script>document.write('Visit ' + (localStorage.visits = Number(localStorage.visits ?? 0) + 1))</script>`,
  '/secret': `<p>${'word '.repeat(995)}${canary}</p><script>console.error('${'x'.repeat(390)}${canary}')</script>`,
  '/long': Array.from({ length: 2000 }, (_, row) => `<p>Row number ${row} of the table</p>`).join(''),
};

describe('browser actions', () => {
  let site, scope, session, folder;
  const use = (input, options?) => callTool(scope, browserTool(scope, session, assert.fail), input, options);

  async function act(action, fields = {}) {
    const result = await use({ action, ...fields });
    assert.deepEqual([result.isError, result.asked], [false, []], result.text);
    return result;
  }
  async function refused(action, fields, pattern) {
    const { isError, text } = await use({ action, ...fields });
    assert.match(text, pattern);
    assert.equal(isError, true);
  }
  const open = (path, fields = {}) => act('open', { url: site.url + path, ...fields });

  before(async () => {
    await provisionBrowser();
    site = await servePages(pages);
    session = createBrowserSession(launcher(), 300);
  });
  beforeEach(() => (scope = scopeIn((folder = tempFolder({ '.env': `API_TOKEN=${canary}` })))));
  after(() => Promise.all([session.close(), site.close()]));

  it('says to open a page first', () => refused('click', { target: 'Add' }, /Use the open action first/));

  it('opens a page without asking, and shows its tree', async () => {
    const { text, line } = await open('/tasks');
    const tree = ['heading "Tasks"', 'form', '  text "Title"', '  textbox "Title" = old', '  button "Add"', 'list'];
    assert.equal(text, `Done.\n\n${site.url}/tasks "Tasks"\n${tree.join('\n')}`);
    assert.equal(line.subject, `127.0.0.1:${site.port}/tasks`);
  });

  it('types over what a field holds, clicks and presses keys', async () => {
    await open('/tasks');
    await act('type', { target: 'Title', text: 'Café ☕ $& 1' });
    assert.match((await act('click', { target: 'button "Add"' })).text, /listitem\n +text "Café ☕ \$& 1"$/);
    await act('type', { target: 'textbox', text: '' });
    await act('press', { text: 'shift+Z' });
    await act('press', { text: 'enter' });
    assert.equal((await act('expect', { text: '1 Z' })).text, 'As expected.\n\nThe page is unchanged.');
  });

  it('fills lists, dates, styled checkboxes and rich text', async () => {
    await open('/fields');
    await act('type', { target: 'Size', text: 'Large' });
    await act('type', { target: 'Due', text: '2030-01-31' });
    assert.match((await act('click', { target: 'Urgent' })).text, /checkbox "Urgent" \[checked\]/);
    await act('expect', { text: 'l,2030-01-31,on' });
    await act('type', { target: 'Notes', text: 'final' });
    await act('expect', { text: 'final' });
    await act('expect_no', { text: 'draftfinal' });
    await refused('type', { target: 'Size', text: 'Huge' }, /has no option "Huge"/);
    await refused('type', { target: 'Due', text: '31/01/2030' }, /Dates are written/);
    await refused('type', { target: 'Urgent', text: 'x' }, /does not take text/);
  });

  it('clicks what a person could, wherever it is', async () => {
    await open('/buttons');
    const targets = { 'button "Delete" (2)': 'second', 'Plain text': 'plain', 'css .icon': 'icon', Far: 'far' };
    for (const [target, text] of Object.entries(targets)) {
      await act('click', { target });
      await act('expect', { text });
    }
    assert.match((await act('click', { target: 'Clear' })).text, /confirm "Sure\?" was accepted.*"confirmed"/s);
  });

  it('does not guess, and says why it cannot click', async () => {
    await open('/buttons');
    await refused('click', { target: 'Delete' }, /Name one: button "Delete" \(1\), button "Delete" \(2\)/);
    await refused('click', { target: 'Send' }, /Send is disabled/);
    await refused('click', { target: 'Under' }, /covered/);
    await refused('click', { target: 'link "Far"' }, /has no link "Far".*button "Far"/s);
    await refused('click', {}, /click needs target/);
    await refused('press', { text: 'Anykey' }, /not a key/);
  });

  it('expects whole words that are really shown, in frames and shadow trees too', async () => {
    await open('/text');
    await act('click', { target: 'Framed' });
    for (const text of ['11 tasks, incomplete', 'Cafe\u0301 (1.50)', '三个', '2', 'Shadowed'])
      await act('expect', { text });
    for (const text of ['1 tasks', 'valid', 'Hidden', 'Typed', '1.5']) await act('expect_no', { text });
    await refused('expect', { text: 'Hidden' }, /does not show "Hidden"/);
    await refused('expect_no', { text: 'invalid' }, /still shows "invalid"/);
  });

  it('reports console errors and failed requests, each once', async () => {
    const { text, line } = await open('/faults');
    assert.match(text, /^console error: Broken 42$/m);
    assert.match(text, /^console error: Uncaught .*null/m);
    assert.ok(text.includes(`failed request: GET ${site.url}/missing.png 404`));
    assert.equal(line.remark, '3 errors');
    assert.match((await act('read')).text, /^No new console errors/);
  });

  it('says when no server is running, and expects nothing of the error page', async () => {
    const gone = await servePages({});
    await gone.close();
    await refused('open', { url: gone.url }, /is the server running/);
    await refused('expect', { text: 'refused' }, /did not load/);
  });

  it('follows a popup, and comes back when it closes', async () => {
    await open('/opener');
    assert.match((await act('click', { target: 'Sign in' })).text, /\/popup/);
    // This session gives a step 300 ms, and a window can take longer to load or to close.
    await eventually(() => act('expect', { text: 'Agree' }));
    await act('click', { target: 'Agree' });
    await eventually(() => act('expect', { text: 'Signed in' }));
  });

  it('takes a screenshot of the window, however long the page', async () => {
    await open('/buttons');
    const [{ source }] = (await act('screenshot')).images;
    assert.deepEqual({ ...imageSize(Buffer.from(source.data, 'base64')) }, { width: 1280, height: 800, type: 'jpg' });
  });

  it('keeps a secret on a page out of text, cuts and pictures', async () => {
    await scope.secrets.refresh();
    assert.doesNotMatch((await open('/secret')).text, /canary/);
    assert.match((await act('read')).text, /\[redacted:API_TOKEN\]/);
    assert.doesNotMatch((await act('read', { text: 'canary-7' })).text, /word/);
    await refused('screenshot', {}, /shows a secret/);
  });

  it('cuts a long page, and finds lines in it', async () => {
    const { text } = await open('/long');
    assert.ok(text.length < 5500 && text.includes('[Cut.'));
    assert.match((await act('read', { text: 'NUMBER 1999' })).text, /"\ntext "Row number 1999 of the table"$/);
  });

  it('keeps its profile until it is asked for a fresh one', async () => {
    await open('/visits');
    assert.match((await open('/visits')).text, /Visit 2/);
    assert.match((await open('/visits', { fresh: true })).text, /Visit 1/);
  });

  it('stages the steps that worked as a check, and refuses one that expects nothing', async () => {
    const saving = { name: 'Add a task', serve: `node app.js --port ${site.port}` };
    await open('/tasks', { fresh: true });
    await act('type', { target: 'textbox "Title"', text: 'Order #12' });
    await refused('click', { target: 'Save' }, /has no Save/);
    await act('click', { target: 'button "Add"' });
    await refused('save_check', saving, /no expect step cannot fail/);
    await act('expect', { text: 'Order #12' });
    const { line } = await act('save_check', saving);

    assert.equal(line.subject, '.throughline/checks/add-a-task.yaml');
    const file = join(folder, line.subject);
    const steps = [
      'open: /tasks',
      `type: 'Order #12'\n    into: textbox "Title"`,
      'click: button "Add"',
      `expect: 'Order #12'`,
    ];
    const expected = `version: 1\nserve: node app.js --port $PORT\nsteps:\n${steps.map((step) => `  - ${step}\n`).join('')}`;
    assert.equal(await readStaged(scope.area, file), expected);
    assert.equal(existsSync(file), false);
    assert.match((await open('/tasks')).text, /not on disk yet.*only if its server runs on your draft/);
  });

  it('ends a wait when the user stops it, and goes on working', async () => {
    const stop = new AbortController();
    pages['/hang'] = () => stop.abort();
    assert.equal((await use({ action: 'open', url: `${site.url}/hang` }, { signal: stop.signal })).isError, undefined);
    assert.match((await open('/tasks')).text, /heading "Tasks"/);
  });

  it('offers to ask for an origin only where somebody can be asked', () => {
    const definition = (canAsk: boolean) => JSON.stringify(browserTool(scope, session, assert.fail, canAsk).definition);
    assert.match(definition(true), /ask for a blocked origin/);
    assert.match(definition(false), /allow is refused/);
    assert.doesNotMatch(definition(false), /\bask/);
  });

  it('has a definition of at most 1.2 KB', () => {
    assert.ok(JSON.stringify(browserTool(scope, session, assert.fail).definition).length <= 1200);
  });
});

describe('starting the browser', () => {
  const options = { origins: new Set<string>(), patienceMs: 0 };

  it('says how to get one when there is none', async function () {
    if (process.platform !== 'linux' || existsSync('/opt/google') || existsSync('/opt/microsoft')) this.skip();
    const { PATH } = process.env;
    process.env.PATH = tempFolder();
    await assert.rejects(
      findBrowser('').finally(() => (process.env.PATH = PATH)),
      /Install Chrome.*throughline\.browser\.path/,
    );
  });

  it('names a wrong path, and quotes a program that will not start', async () => {
    await assert.rejects(launchChrome('/no/such/chrome', options), /no program at \/no\/such\/chrome/);
    await assert.rejects(launchChrome(shellScript('echo libnss3 is missing >&2'), options), /did not start.*libnss3/);
  });

  it('gives it no keys and a new profile, and leaves nothing behind', async () => {
    const record = join(tempFolder(), 'record');
    const wrapper = shellScript(`(env; echo "pid=$$ $*") > ${record}; exec ${await provisionBrowser()} "$@"`);
    process.env.ANTHROPIC_API_KEY = canary;
    const browser = await launchChrome(`"${wrapper}"`, options).finally(() => delete process.env.ANTHROPIC_API_KEY);
    const recorded = readFileSync(record, 'utf8');
    const [, pid, profile] = /pid=(\d+).*--user-data-dir=(\S+)/.exec(recorded)!;
    assert.ok(existsSync(profile));
    await browser.close();

    assert.doesNotMatch(recorded, /canary|remote-debugging-port/);
    assert.equal(recorded.includes('--no-sandbox'), process.getuid?.() === 0);
    assert.throws(() => process.kill(Number(pid), 0), /ESRCH/);
    await eventually(() => !existsSync(profile) && !browser.isOpen());
  });

  it('ends with a host that is killed, and the next start removes its profile', async () => {
    const record = join(tempFolder(), 'record');
    const wrapper = shellScript(`echo "$*" > ${record}; exec ${await provisionBrowser()} "$@"`);
    const script = `require(${JSON.stringify(require.resolve('../../../src/browser/chrome'))})
      .launchChrome(process.argv[1], { origins: new Set() }).then(() => console.log('is running'))`;
    const host = startProcess(
      [process.execPath, '--require', require.resolve('tsx/cjs'), '-e', script, wrapper],
      cleanEnv({ TMPDIR: tmpdir() }),
    );
    await host.printed(/is (running)/);
    const [, profile] = /--user-data-dir=(\S+)/.exec(readFileSync(record, 'utf8'))!;
    const usesProfile = () =>
      spawnSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).stdout.includes(profile);
    assert.ok(usesProfile());
    kill(host.pid);
    await assert.rejects(host.finished());
    await eventually(() => !usesProfile());

    await assert.rejects(launchChrome(shellScript('exit 1'), options));
    assert.equal(existsSync(profile), false);
  });
});
