import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { allowPorts } from '../../../src/shell/commands/permissions';
import { eventually } from '../../support/eventually';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { times } from '../../unit/linear/client/setup';
import { command, edits, feature, finish, isForReader, proofOf, TINY, write } from './agent';
import { filesOn, INTEGRATION, reportsOf } from './project';
import { useRuns } from './setup';

/** Hears of each command as it starts. */
function watchCommands() {
  const started: string[] = [];
  const onProgress = (_, { activity, output }) =>
    void (activity?.startsWith('Running ') && !output && started.push(activity.slice(8)));
  return { onProgress, count: (name: string) => started.filter((it) => it === name).length };
}

const nodeTest = (name: string, body: string) =>
  `require('node:test')(${JSON.stringify(name)}, () => { const fs = require('node:fs'), assert = require('node:assert'); ${body} });\n`;

describe('The checks of a run', () => {
  const runs = useRuns();
  const NODE = { ...TINY, 'check.sh': 'node --test test/*.js\n' };

  /** A repository of no planned project, and one issue. */
  function single(files: Record<string, string>, options = {}) {
    const issue = runs.workspace.addIssue();
    const opened = runs.open(gitRepository(files), options);
    return { ...opened, issue, work: (listener = {}) => opened.run({ issue: issue.identifier }, listener) };
  }

  it('count only new failures, and name them, however much else is printed', async () => {
    const noise = 'for (let i = 0; i < 3000; i++) console.log("line", i, "of many that say nothing");';
    const { work, host, issue } = single({
      ...NODE,
      'test/a.js': nodeTest('is old and red', `${noise} assert.fail('broken for years');`),
      'test/b.js': nodeTest('keeps the base', `assert.equal(fs.readFileSync('src/base.txt', 'utf8'), 'base\\n');`),
      'test/c.js': nodeTest('is loud', noise),
    });
    runs.script({
      'ENG-1': [
        [command('echo other > src/base.txt'), ...feature('a')],
        [command('echo base > src/base.txt'), finish(proofOf('a'))],
      ],
    });
    const commands = watchCommands();

    const { outcomes, attempts } = await work(commands);

    assert.deepEqual(outcomes, ['ENG-1 proven']);
    assert.match(attempts[0].setbacks.join('|'), /^[^|]*1 test fails: [^;|]*keeps the base\.$/);
    assert.match(runs.told('ENG-1'), /other\\+n/);
    assert.match(reportsOf(issue)[0], /No new failures. Already failing without the change: .*is old and red/);
    assert.deepEqual([commands.count('bash check.sh'), commands.count('bash check.sh, without the change')], [3, 1]);
    const { log } = attempts[0].checks.find(({ kind }) => kind === 'check')!;
    // Node's runner cuts a few of the 6,000 lines in two.
    assert.ok(readFileSync(host.evidence.logFile(log!), 'utf8').match(/of many that say nothing/g)!.length > 5900);
  });

  it('have what an earlier one builds, on the base and when they are run again', async () => {
    const built = nodeTest('is built right', `assert.equal(fs.readFileSync('built', 'utf8'), 'base\\n');`);
    const { work, host } = single({ ...TINY, '.gitignore': 'built\n', 'test/a.js': built });
    await host.commands.change({ checks: ['cp src/base.txt built', 'node --test test/a.js'] });
    runs.script({
      'ENG-1': [
        [command('echo other > src/base.txt'), ...feature('a')],
        [command('echo base > src/base.txt'), finish(proofOf('a'))],
      ],
    });

    const { outcomes, attempts } = await work();

    assert.deepEqual(outcomes, ['ENG-1 proven']);
    assert.match(attempts[0].setbacks.join('|'), /^[^|]*1 test fails: is built right\.$/);
  });

  it('run a failing test again, and name it if it is flaky', async () => {
    const mark = JSON.stringify(join(tempFolder(), 'ran'));
    const flaky = nodeTest(
      'comes and goes',
      `if (!fs.existsSync(${mark})) assert.fail(String(fs.writeFileSync(${mark}, '')));`,
    );

    const { outcomes, attempts } = await single({ ...NODE, 'test/a.js': flaky }).work();

    assert.deepEqual([outcomes, attempts[0].setbacks], [['ENG-1 proven'], []]);
    assert.match(attempts[0].checks.find(({ kind }) => kind === 'check')!.message, /Flaky.*comes and goes/);
  });

  it('let the work go on, and then wait for a person, where a red base cannot be compared', async () => {
    const { run, issues, folder } = runs.project([{}, {}], {
      files: { 'test/old.sh': 'echo the gadget broke; false\n' },
    });
    runs.script({
      'ENG-2': [
        [write('src/old.txt', 'old'), command('echo "grep -q old src/old.txt" > test/old.sh'), finish(proofOf('old'))],
      ],
    });

    const { outcomes, checks, remarks } = await run();

    assert.deepEqual(outcomes, ['ENG-1 waiting', 'ENG-2 waiting']);
    assert.match(checks[0].output!, /the gadget broke/);
    assert.equal(remarks.at(-1), 'Some checks fail before any work. Only new failures will count.');
    assert.match(reportsOf(issues[0])[0], /fails without the change too[^]*the gadget broke/);
    assert.match(reportsOf(issues[1])[0], /Passed: Check command/);
    assert.ok(filesOn(folder, 'throughline/eng-1').includes('src/eng-1.txt'));
  });

  for (const sandbox of [true, false]) {
    it(`install once for all checkouts and runs, and no agent can change that for others (${sandbox ? 'lent' : 'copied'})`, async () => {
      const files = {
        ...TINY,
        '.gitignore': 'node_modules\n',
        'init.sh':
          'mkdir -p node_modules/pkg vendor/bundle; cp package.json node_modules/pkg/index; touch vendor/bundle/gem\n',
        'package.json': '{ "version": "1" }\n',
        'test/installed.sh': 'grep -q version node_modules/pkg/index && test -f vendor/bundle/gem\n',
      };
      const { work, run, folder } = single(files, { sandbox });
      const [second, third] = times(2, () => runs.workspace.addIssue());
      const newer = `echo '{ "version": "2" }' > package.json`;
      runs.script({
        'ENG-1': [[command('cat node_modules/pkg/index; echo spoilt > node_modules/pkg/index')], feature('a')],
        'ENG-3': [[command(newer), write('test/newer.sh', 'grep -q 2 node_modules/pkg/index\n'), ...feature('c')]],
      });
      const commands = watchCommands();

      assert.deepEqual((await work(commands)).outcomes, ['ENG-1 proven']);
      assert.deepEqual((await run({ issue: second.identifier }, commands)).outcomes, ['ENG-2 proven']);

      assert.match(runs.told('ENG-1'), /version/);
      assert.doesNotMatch(filesOn(folder, 'throughline/eng-1').join(), /vendor/);
      assert.deepEqual([commands.count('bash init.sh'), commands.count('bash check.sh')], [1, 2]);
      assert.equal(commands.count('bash check.sh, without the change'), 0);
      assert.deepEqual((await run({ issue: third.identifier }, commands)).outcomes, ['ENG-3 proven']);
      assert.equal(commands.count('bash init.sh'), 2);
    });
  }

  it('build again in each checkout what the set-up makes from the source', async () => {
    const { work } = single({
      ...TINY,
      '.gitignore': 'node_modules\nbuilt\n',
      'init.sh': 'mkdir -p node_modules/pkg; touch node_modules/pkg/index; cat src/*.txt > built\n',
    });
    runs.script({
      'ENG-1': [[write('src/a.txt', 'new'), write('test/a.sh', 'grep -q new built\n'), finish(proofOf('a'))]],
    });

    assert.deepEqual((await work()).outcomes, ['ENG-1 proven']);
  });

  it('are run at most 16 times for eight issues side by side, never twice on a commit, and on all that is merged', async () => {
    const log = join(tempFolder(), 'checked');
    const files = { 'check.sh': `${TINY['check.sh']}echo src/* >> ${log}\n` };
    const { run, folder } = runs.project(
      times(8, () => ({})),
      { files },
    );
    const commands = watchCommands();

    const { outcomes, attempts } = await run({ parallel: 8 }, commands);

    assert.deepEqual(new Set(outcomes.map((it) => it.split(' ')[1])), new Set(['done']));
    assert.ok(commands.count('bash check.sh') <= 16, `It ran ${commands.count('bash check.sh')} times.`);
    assert.equal(filesOn(folder, INTEGRATION).filter((it) => it.startsWith('src/eng')).length, 8);
    assert.equal(runs.anthropic.requests.filter(isForReader).length, 8);
    assert.ok(runs.linear.requests.length <= 8 * 12, `Linear was asked ${runs.linear.requests.length} times.`);
    const checked = readFileSync(log, 'utf8').trim().split('\n');
    const tips = git(folder, 'reflog', '--format=%H', INTEGRATION).split('\n');
    assert.equal(checked.length, commands.count('bash check.sh'));
    assert.deepEqual(tips.toSorted(), attempts.map(({ commit }) => commit).sort());
    for (const tip of tips)
      assert.ok(
        checked.includes(
          filesOn(folder, tip)
            .filter((it) => it.startsWith('src/'))
            .join(' '),
        ),
      );
    const later = watchCommands();
    await run({}, later);
    assert.equal(later.count('bash check.sh'), 0);
  });

  it('stop the run with the cause, and at no cost, if the base cannot be set up', async () => {
    const { work, issue } = single({ ...TINY, 'init.sh': 'echo the lockfile is out of date; false\n' });

    const { reason, message, checks } = await work();

    assert.equal(reason, 'broken');
    assert.match(message, /set-up command, bash init.sh, fails before any work.*--setup/);
    assert.match(checks[0].output!, /the lockfile is out of date/);
    assert.deepEqual([runs.anthropic.requests, issue.comments, issue.state.name], [[], [], 'Todo']);
  });

  it('name the host that the sandbox kept the set-up from', async () => {
    const script = `node -e "fetch('https://packages.invalid')"\n`;
    const { message } = await single({ ...TINY, 'init.sh': script }, { sandbox: true }).work();

    assert.match(message, /kept it from packages\.invalid.*commands\.allowedHosts/);
  });

  it('pause the run, and fail no issue, when the network fails an install', async () => {
    const network = tempFolder();
    const { start, issue } = single(TINY);
    const script = `test -f ${network}/up || { echo npm error code ECONNRESET; exit 1; }\n`;
    runs.script({ 'ENG-1': [[write('init.sh', script), ...edits('a'), finish(proofOf('a'))]] });
    const active = start({ issue: issue.identifier });

    const { failure, until } = await eventually(() => active.record()?.pause ?? false, 150_000);
    assert.equal(failure!.message, 'The network failed bash init.sh: npm error code ECONNRESET');
    assert.ok(until);
    writeFiles(network, { up: '' });
    active.resume();

    const { outcomes, attempts } = await active.result;
    assert.deepEqual([outcomes, attempts[0].setbacks], [['ENG-1 proven'], []]);
  });

  it('pause the run, and name the fix, when the suite needs a server of the user’s', async () => {
    const server = createServer((socket) => socket.on('error', () => {}).end('ready\n'));
    const port = await new Promise<number>((resolve) =>
      server.listen(0, '127.0.0.1', () => resolve(server.address()!.port)),
    );
    try {
      const needsServer = `bash -c 'grep -q ready < /dev/tcp/127.0.0.1/${port}'\n`;
      const { start, host, issue } = single({ ...TINY, 'test/database.sh': needsServer }, { sandbox: true });
      const active = start({ issue: issue.identifier });

      const { failure, until } = await eventually(() => active.record()?.pause ?? false, 150_000);
      assert.match(failure!.message, new RegExp(`needs port ${port}.*--allow-port ${port}`));
      assert.equal(until, undefined);
      await allowPorts(host.permissions, [port]);
      active.resume();

      assert.deepEqual((await active.result).outcomes, ['ENG-1 proven']);
    } finally {
      server.close();
    }
  });
});
