import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupByFolder } from '../../../src/base/folders';
import { install, runChecksAgain, skipInstall } from '../../../src/chat/commands';
import { evidenceFor } from '../../../src/shell/draft/evidence';
import { neededInstalls } from '../../../src/shell/draft/installs';
import { reject } from '../../../src/workspace/changes/decisions';
import { undoTurn } from '../../../src/workspace/changes/undo';
import { gitRepository } from '../../support/temp';
import { closeShells, project } from './setup';

const never = new AbortController().signal;
const lines = (first, last) => `${first}\n1\n2\n3\n${last}\n`;

describe('the evidence on staged changes', () => {
  afterEach(closeShells);

  function open() {
    const files = { a: lines('old', 'old'), b: 'old\n', 'test.sh': '! grep -q old a', 'format.sh': 'echo >> a' };
    const opened = project({ files });
    const shown = async () =>
      (await evidenceFor(opened.area)).map((it) => `${it.command}: ${it.outcome}${it.isCurrent ? '' : ', stale'}`);
    return { ...opened, shown };
  }

  it('is the latest result of each check, and not of commands that look, format or install', async () => {
    const { write, run, shown } = open();
    await write('a', lines('new', 'old'));
    await run('sh test.sh');
    assert.deepEqual(await shown(), ['sh test.sh: failed']);
    await write('a', lines('new', 'new'));
    for (const command of [
      'sh format.sh',
      'sh test.sh',
      'cat a | grep -c "x; y" 2>&1',
      'npm --version',
      'mv a z; sh test.sh; mv z a',
    ])
      await run(command);
    assert.deepEqual(await shown(), ['sh test.sh: passed']);
  });

  it('is no pass where a pipe or a later step hides a failure', async () => {
    const { write, run, shown } = open();
    await write('b', 'new\n');
    const commands = [
      'sh test.sh 2>&1 | tail -5',
      'sh test.sh; echo done',
      'sh test.sh || true',
      '(sh test.sh | tail)',
    ];
    for (const command of commands)
      assert.match((await run(command)).text, /exit code 0, though an earlier step failed/, command);
    await run('yes | head -1; sh -c true; test $_ = true');
    assert.deepEqual(
      (await shown()).map((it) => it.split(': ')[1]),
      [...commands.map(() => 'unclear'), 'passed'],
    );
  });

  it('outlasts an accepted file, goes stale with an edit or a rejected hunk, and is run again with no model', async () => {
    const { write, run, accept, shown, area, scope, folder, chat } = open();
    await write('a', lines('new', 'new'));
    await write('b', 'new\n');
    await run('sh test.sh');
    await accept('b');
    assert.deepEqual(await shown(), ['sh test.sh: passed']);

    await write('c', '');
    assert.deepEqual(await shown(), ['sh test.sh: passed, stale']);
    await runChecksAgain(scope, never, () => {});
    assert.deepEqual(await shown(), ['sh test.sh: passed']);

    const { hunks } = await area.review(join(folder, 'a'));
    await reject(area, join(folder, 'a'), [hunks[0].id]);
    assert.deepEqual(await shown(), ['sh test.sh: passed, stale']);
    await runChecksAgain(scope, never, () => {});
    assert.deepEqual(await shown(), ['sh test.sh: failed']);
    assert.equal(chat.transcript.items.at(-1).line.remark, 'exit code 1');

    await accept();
    await write('b', 'newer\n');
    assert.deepEqual(await shown(), []);
  });
});

describe('accepted changes', () => {
  afterEach(closeShells);
  const offered = async ({ area }) =>
    (await neededInstalls(area)).map(({ command, folder }) => `${folder.name}: ${command}`);

  it('call for an install if the dependencies changed, until it has run on the real files', async () => {
    const opened = project({
      roots: [
        gitRepository({ 'package.json': '{}', 'lib/package.json': '{"name":"lib"}', '.gitignore': 'node_modules' }),
      ],
    });
    const { write, run, accept, scope, folder } = opened;
    await write('package.json', '{"scripts":{}}');
    await accept();
    assert.deepEqual(await offered(opened), []);

    await run('npm install --offline --no-audit ./lib');
    assert.deepEqual(await offered(opened), []);
    await accept();
    assert.deepEqual([await offered(opened), existsSync(join(folder, 'node_modules'))], [[': npm install'], false]);
    await install(scope, never, () => {});
    assert.deepEqual(
      [await offered(opened), readFileSync(join(folder, 'node_modules/lib/package.json'), 'utf8')],
      [[], '{"name":"lib"}'],
    );
  });

  it('call for it at the top of a monorepo, and not once it is turned down or undone', async () => {
    const opened = project({ files: { 'pnpm-lock.yaml': '', 'web/package.json': '{}' } });
    for (const [version, settle] of [() => skipInstall(opened), () => undoTurn(opened.area, 1)].entries()) {
      await opened.write('web/package.json', `{"dependencies":{"a":"${version}"}}`);
      await opened.accept();
      assert.deepEqual(await offered(opened), [': pnpm install']);
      await settle();
      assert.deepEqual(await offered(opened), []);
    }
  });

  it('are undone with a word on what a command did to the real files', async () => {
    const { write, accept, run, area, chat } = project();
    await write('a', '');
    await accept();
    await run({ command: 'touch b', access: 'workspace' });
    await undoTurn(area, 1);
    assert.equal(chat.transcript.items.at(-1).text, 'Undo does not take back what ran on your files: touch b');
  });
});

describe('a flood of files', () => {
  it('is grouped by its deepest full folders, and leaves the few others by name', () => {
    const generated = Array.from({ length: 600 }, (_, n) => `src/gen/${n % 200}/${n}.ts`);
    const groups = groupByFolder(
      ['src/app.ts', 'README.md', ...generated].map((name) => ({ name })),
      20,
    );
    assert.deepEqual(
      Array.from(groups, ([name, { length }]) => `${name} ${length}`),
      ['src/app.ts 1', 'README.md 1', 'src/gen/ 600'],
    );
  });
});
