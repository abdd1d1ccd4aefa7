import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readChecks } from '../../../src/browser/checks/check-files';
import { explainResult, prepareSuite } from '../../../src/browser/checks/suite';
import { createBrowserToolbox } from '../../../src/browser/checks/toolbox';
import { launchChrome } from '../../../src/browser/chrome';
import { portsLockedIn } from '../../../src/browser/ports';
import { provisionBrowser } from '../../support/editor/provision';
import { eventually } from '../../support/eventually';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { closeShells, pageAt, project } from '../shell/setup';
import { callTool, scopeIn, servePages } from './support';

const never = new AbortController().signal;
const locks = tempFolder();
const server = `require('http')
  .createServer((_, response) => response.setHeader('content-type', 'text/html').end(require('fs').readFileSync('page.html')))
  .listen(process.argv[2] ?? process.env.PORT)`;
const counter = (step) =>
  `<button onclick="total.textContent = Number(total.textContent) + ${step}">Add</button> Total: <b id="total">0</b>`;
const checkFile = (head = 'serve: node server.js') =>
  `version: 1\n${head}\nsteps:\n  - open: /\n  - click: Add\n  - expect: 'Total: 1'\n`;
const app = (page = counter(1), head?) => ({
  'server.js': server,
  'page.html': page,
  '.throughline/checks/add.yaml': checkFile(head),
});

function setupIn(folder, changes = {}) {
  return {
    ...project({ roots: [folder] }).tools,
    claimPort: portsLockedIn(locks),
    patience: { startMs: 50_000, stepMs: 500 },
    ...changes,
  };
}

/** As an unattended run does it: sandboxed commands are agreed to, and nothing else. */
async function replayIn(folder, changes = {}, { signal = never, serves = true } = {}) {
  const [setup, [saved]] = [setupIn(folder, changes), await readChecks(folder)];
  const result = await (await prepareSuite([saved], setup)).replay(saved, { choice: 'sandboxed', values: {} }, signal);
  assert.deepEqual(
    setup.runner.background().map((job) => Boolean(job.outcome())),
    serves ? [true] : [],
    'Its one server has ended, or none was started',
  );
  return result;
}

async function unusedPort() {
  const claim = await portsLockedIn(locks)(undefined, never);
  await claim.release();
  return claim.port;
}

describe('replaying saved checks', () => {
  before(() => provisionBrowser());
  afterEach(closeShells);

  it('passes on a commit and fails on its base, in two worktrees at once', async () => {
    const base = gitRepository(app(counter(10)));
    const commit = join(tempFolder(), 'commit');
    git(base, 'worktree', 'add', commit);
    git(writeFiles(commit, { 'page.html': counter(1) }), 'commit', '--all', '--message=Count by one');

    const [fixed, broken] = await Promise.all([replayIn(commit), replayIn(base)]);
    assert.equal(fixed.outcome, 'passed', fixed.message);
    assert.deepEqual([broken.outcome, broken.step], ['failed', 3]);
    assert.match(explainResult(broken, String), /^Step 3 \(expect Total: 1\) failed.*text "10"/s);
    assert.ok(fixed.screenshot && broken.screenshot);
  });

  it('takes turns on a fixed port, so that no replay sees another’s app', async () => {
    const port = await unusedPort();
    const head = `serve: node server.js ${port}\nport: ${port}`;
    const results = await Promise.all([1, 2].map((step) => replayIn(tempFolder(app(counter(step), head)))));
    assert.deepEqual(
      results.map(({ outcome }) => outcome),
      ['passed', 'failed'],
    );
  });

  it('does not judge a server that was on the port already', async () => {
    const other = await servePages({ '/': counter(1) });
    const folder = tempFolder(app(counter(2), `serve: node server.js\nport: ${other.port}`));
    const result = await replayIn(folder, {}, { serves: false }).finally(other.close);
    assert.equal(result.outcome, 'not_run');
    assert.match(result.message, /is in use/);
    assert.deepEqual(other.requests, []);
  });

  it('is neither a pass nor a failure without a browser, or with a mistake in the file', async () => {
    const launch = (options) => launchChrome('/no/such/chrome', options);
    const noBrowser = await replayIn(tempFolder(app()), { launch }, { serves: false });
    const mistake = await replayIn(tempFolder(app(counter(1), 'serve:')), {}, { serves: false });
    assert.deepEqual([noBrowser.outcome, mistake.outcome], ['not_run', 'not_run']);
    assert.match(noBrowser.message, /no program at/);
    assert.match(mistake.message, /Line 2: serve is empty/);
  });

  it('fails with the output of an app that does not start', async () => {
    const result = await replayIn(tempFolder({ ...app(), 'server.js': 'throw new Error("No database")' }));
    assert.equal(result.outcome, 'failed');
    assert.match(explainResult(result, String), /exit code 1 before it served.*No database/s);
  });

  it('says when the app lacked an .env file that the sandbox hides', async () => {
    const files = { ...app(), '.env': 'NAME=shop', 'server.js': 'require("fs").readFileSync(".env")' };
    assert.match(explainResult(await replayIn(tempFolder(files)), String), /The sandbox hides \.env\./);
  });

  it('names the port of an app that ignores the one it is given', async () => {
    const folder = tempFolder(app(counter(1), 'serve: node server.js 0'));
    const setup = setupIn(folder, { patience: { startMs: 0, stepMs: 0 } });
    const claim = { port: 1, release: async () => {} };
    const listens = () => eventually(() => setup.runner.background()[0].ports().length > 0, 50_000).then(() => false);
    const { outcome, message } = await replayIn(folder, {
      ...setup,
      claimPort: async () => ({ ...claim, answers: listens }),
    });
    assert.equal(outcome, 'failed');
    assert.match(message, /listens on (\d+): make it use \$PORT, or put port: \1 in the check/);
  });

  it('never lets a check grant itself an origin', async () => {
    const head = 'serve: node server.js\norigins: [http://elsewhere.test]';
    const folder = tempFolder(app('<script src="http://elsewhere.test/app.js"></script>', head));
    const { approval } = await prepareSuite(await readChecks(folder), setupIn(folder));
    assert.deepEqual(
      approval.fields.map(({ value }) => value),
      ['node server.js', 'http://elsewhere.test'],
    );
    assert.notEqual(approval.choices[0].id, 'sandboxed');

    function launch(options) {
      assert.deepEqual([...options.origins], []);
      return launchChrome('', options);
    }
    const { outcome, message } = await replayIn(folder, { launch });
    assert.deepEqual([outcome, message], ['not_run', 'It needs http://elsewhere.test, which is not allowed here.']);
  });

  it('ends its server and its browser when it is stopped', async () => {
    const folder = tempFolder({
      ...app(),
      'server.js': 'require("fs").writeFileSync("port", process.env.PORT); setInterval(() => {}, 99)',
    });
    const stop = new AbortController();
    let browser;
    const setup = setupIn(folder, { launch: async (options) => (browser = await launchChrome('', options)) });
    const replaying = replayIn(folder, setup, { signal: stop.signal });
    await eventually(() => existsSync(join(folder, 'port')), 50_000);
    stop.abort();
    await assert.rejects(replaying, { name: 'AbortError' });
    assert.equal(setup.runner.background()[0].outcome().type, 'stopped');
    assert.equal(await pageAt(Number(readFileSync(join(folder, 'port'), 'utf8'))), undefined);
    await eventually(() => !browser.isOpen());
  });

  it('lets the agent replay after asking about the commands, and tells it what failed', async () => {
    const other = checkFile('serve: node server.js $PORT').replace('Total: 1', 'Total: 2');
    const folder = tempFolder({ ...app(), '.throughline/checks/two.yaml': other });
    // With no draft the commands run on the real files, so they need a card.
    const [scope, setup] = [{ ...scopeIn(folder), draft: undefined }, setupIn(folder)];
    const [tool] = await createBrowserToolbox(setup).toolbox(scope);
    const replay = (name?, answer?) => callTool(scope, tool, { action: 'replay', name }, { answer });

    assert.match((await replay('three')).text, /No check named three is saved. These are: add, two/);
    const declined = await replay('.throughline/checks/Add.yaml');
    assert.deepEqual(
      declined.asked[0].choices.map(({ id }) => id),
      ['sandboxed', 'always'],
    );
    assert.deepEqual(setup.runner.background(), []);

    const { asked, text, line, isError, images } = await replay(undefined, 'sandboxed');
    assert.deepEqual(
      asked[0].fields.map(({ value }) => value),
      ['node server.js', 'node server.js $PORT'],
    );
    assert.match(text, /^add: passed\ntwo: failed\nStep 3/);
    assert.deepEqual([line.remark, isError, images.length], ['1 passed, 1 failed', true, 1]);
  });
});
