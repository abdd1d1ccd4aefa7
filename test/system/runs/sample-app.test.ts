import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { toolUse } from '../../stand-ins/anthropic';
import { git, writeFiles } from '../../support/temp';
import { useCli } from '../cli/setup';
import { command, finish, scripted, write } from './agent';
import { filesOn, reportsOf } from './project';

const TITLES = ['Home page', 'Add a task', 'Count the tasks', 'Clear the list', 'Export as text'];
const SPEC = `<project_specification>
<project_name>Tasks</project_name>
<overview>A list of tasks, served by Node with no dependencies.</overview>
${TITLES.map((title, index) => `<feature><title>${title}</title><priority>${index === 0 ? 4 : 1}</priority>${index > 0 ? `<depends_on>${TITLES[index - 1]}</depends_on>` : ''}</feature>`).join('\n')}
</project_specification>`;
const BRANCH = 'throughline/integration/tasks';

const SKELETON = {
  'init.sh': 'mkdir -p .cache\n',
  'check.sh': 'for file in test/*.js; do node "$file" || exit 1; done\n',
  '.gitignore': '.cache\n',
  'test/page.js': "require('../page')('/');\n",
  'page.js': `const parts = require('fs').readdirSync(__dirname + '/parts').sort().map((name) => require('./parts/' + name));
const tasks = [];
module.exports = (url) => parts.map((part) => part(new URL(url, 'http://app').searchParams, tasks) ?? '').join('');\n`,
  'parts/0-head.js': "module.exports = () => '<!doctype html><link rel=icon href=data:,>';\n",
  'server.js': `const page = require('./page');
const server = require('http').createServer((request, response) => response.setHeader('content-type', 'text/html').end(page(request.url)));
server.listen(process.env.PORT ?? 0);\n`,
};

const part = (name: string, body: string) => write(`parts/${name}.js`, `module.exports = (query, tasks) => ${body};\n`);
const test = (name: string, body: string) =>
  write(`test/${name}.js`, `const page = require('../page');\nrequire('assert').match(${body});\n`);
const proof = (name: string) => finish({ command: `node test/${name}.js`, files: [`test/${name}.js`] });
const browser = (action: string, input: object) => toolUse('browser', { action, ...input });
const portIn = ({ messages }) => /running on localhost:(\d+)/.exec(JSON.stringify(messages))![1];

const AGENT = {
  'set-up': [[...Object.entries(SKELETON).map(([path, text]) => write(path, text)), finish()]],
  'ENG-1': [[part('1-home', "'<h1>My tasks</h1>'"), test('home', "page('/'), /My tasks/"), proof('home')]],
  'ENG-2': [
    [
      part(
        '2-add',
        "(query.has('task') && tasks.push(query.get('task')), '<form><input name=task aria-label=Task><button>Add</button></form>')",
      ),
      part('4-list', "tasks.map((task) => '<li>To do: ' + task.replace(/[<&]/g, '') + '</li>').join('')"),
      command('node server.js', { background: 'start', timeout_seconds: 120 }),
    ],
    (request) => [
      browser('open', { url: `http://localhost:${portIn(request)}/` }),
      browser('type', { target: 'textbox "Task"', text: 'Water the plants' }),
      browser('click', { target: 'button "Add"' }),
      browser('expect', { text: 'To do: Water the plants' }),
      browser('save_check', { name: 'add-task', serve: 'node server.js' }),
      finish({ browser_check: 'add-task' }),
    ],
  ],
  'ENG-3': [
    [
      part('5-count', "'<p>' + tasks.length + ' open</p>'"),
      test('count', "page('/?task=a'), /1 open/"),
      proof('count'),
    ],
  ],
  'ENG-4': [
    // Its own test passes, and no task can be added any more. Only the browser shows that.
    [
      part('0-main', "'<fieldset hidden>'"),
      part('3-clear', "(query.has('clear') && tasks.splice(0), '<a href=/?clear>Clear</a>')"),
      test('clear', "(page('/?task=a'), page('/?clear')), /0 open/"),
      proof('clear'),
    ],
    [toolUse('delete_file', { file_path: 'parts/0-main.js' }), proof('clear')],
  ],
  'ENG-5': [[test('export', "page('/?export'), /My tasks/"), proof('export')]],
};

describe('A spec of five dependent features', () => {
  const cli = useCli();

  it('becomes a working app, in which a feature that breaks another is caught and one that is only claimed is not Done', async function () {
    this.timeout(900_000);
    const { workspace, folder } = cli;
    workspace.addTeam();
    cli.write({ 'spec.txt': SPEC });
    cli.anthropic.respondWith(scripted(AGENT));
    assert.equal((await cli.run(['plan', 'spec.txt', '--yes'])).code, 0);

    const { code, stdout, stderr } = await cli.run(['run', '--json']);

    const result = JSON.parse(stdout);
    assert.deepEqual(
      result.issues.map(({ kind, title, status }) => `${kind === 'set_up' ? kind : title}: ${status}`),
      ['set_up: done', ...TITLES.slice(0, 4).map((title) => `${title}: done`), 'Export as text: waiting'],
      stderr,
    );
    assert.deepEqual([code, result.reason, result.branch], [1, 'nothing_ready', BRANCH]);
    const [, adding, , clearing, exporting, meta] = workspace.issues;
    assert.deepEqual(
      workspace.issues.map(({ state }) => state.name),
      ['Done', 'Done', 'Done', 'Done', 'In Progress', 'Todo'],
    );
    assert.match(
      reportsOf(clearing)[0],
      /turned down[^]*Browser check \(add-task\): Step 2[^]*Passed: Browser check \(add-task\)/,
    );
    assert.match(reportsOf(exporting)[0], /Not Done[^]*nothing has changed but tests/);
    assert.match(reportsOf(meta).at(-1)!, /4 of 5 issues done[^]*ENG-5 Export as text: Waits for a person/);

    const picture = /!\[add-task\]\(<(.+)>\)/.exec(reportsOf(adding)[0])![1];
    const puts = cli.linear.uploadRequests.filter(({ host }) => host === 'storage');
    assert.deepEqual([...new Set(puts.map(({ authorization }) => authorization))], [undefined]);
    const image = await fetch(picture, { headers: { authorization: cli.linear.apiKey } });
    assert.equal(Buffer.from(await image.arrayBuffer()).toString('hex', 0, 2), 'ffd8');

    assert.deepEqual(filesOn(folder, 'main'), ['.linear_project.json', 'spec.txt']);
    git(folder, 'merge', '--ff-only', BRANCH);
    const page = execFileSync(process.execPath, ['-p', "require('./page')('/?task=Rest')"], {
      cwd: folder,
      env: cli.env,
    });
    assert.match(String(page), /My tasks.*Clear.*To do: Rest.*1 open/);

    // A person breaks what only the browser can see.
    writeFiles(folder, { 'parts/4-list.js': "module.exports = () => '';\n" });
    git(folder, '-c', 'user.name=Demo user', '-c', 'user.email=demo@example.com', 'commit', '-am', 'Tidy up');
    cli.anthropic.respondWith(() => 'I cannot.');
    assert.match((await cli.run(['run'])).stderr, /ENG-2 Add a task no longer works[^]*ENG-2 is still broken/);
    assert.match(reportsOf(adding)[1], /Reopened[^]*Browser check \(add-task\). Step 4[^]*!\[add-task\]/);
  });
});
