import assert from 'node:assert/strict';
import { join } from 'node:path';
import { toolUse } from '../../stand-ins/anthropic';
import { onSmallDisks } from '../../support/small-disks';
import { initRepository, tempFolder } from '../../support/temp';
import { assertHarmless, describeOnTerminal, program, TRICKS, useCli } from '../cli/setup';
import { command, feature, scripted, TINY } from './agent';
import { planned, withoutSandbox } from './project';

describe('throughline run', () => {
  const cli = useCli();

  function project(features: object[], files: object = TINY) {
    const plan = planned(cli.workspace, features);
    initRepository(cli.write({ ...files, ...plan.files }));
    return plan;
  }

  it('lists what is ready with no model key, and refuses a wrong call', async () => {
    project([
      { title: `Low${TRICKS}`, priority: 4 },
      { title: 'High', priority: 2 },
    ]);
    const env = { ANTHROPIC_API_KEY: undefined };

    const { code, stdout } = await cli.run(['run', '--list'], { env });
    assert.equal(code, 0);
    assert.match(stdout, /^ENG-2 +High +High\nENG-1 +Low +Low/);
    assertHarmless(stdout);

    const keyless = await cli.run(['run'], { env });
    assert.deepEqual([keyless.code, cli.workspace.comments], [1, []]);
    assert.match(keyless.stderr, /ANTHROPIC_API_KEY is not set/);
    for (const wrong of [
      ['--list', '--issue', 'ENG-1'],
      ['--parallel', '99'],
      ['--budget', 'lots'],
    ]) {
      assert.equal((await cli.run(['run', ...wrong])).code, 2);
    }
  });

  it('takes its commands, model and limit from the call, and remembers the check command', async () => {
    const { issues } = project([{}, {}, { state: 'In Progress' }], { 'app.py': '' });
    cli.anthropic.respondWith(scripted());
    Object.assign(cli.env, withoutSandbox());
    const call = ['run', '--isolated', '--setup', 'touch ready', '--max-iterations', '1'];

    const model = ['--model', 'claude-haiku-4-5', '--effort', 'high'];
    const { code, stderr } = await cli.run([...call, '--check', 'test -f ready', ...model]);

    assert.equal(code, 0, stderr);
    assert.match(stderr, /claude-haiku-4-5 does not offer the effort high/);
    assert.match(stderr, /ENG-3 Issue 3 was left in progress. To take it up, run with --issue ENG-3/);
    assert.match(stderr, /ENG-1 ✓ Check command \(test -f ready\)[^]*limit of 1 issue/);
    assert.deepEqual([cli.anthropic.requests[0].model, issues[1].state.name], ['claude-haiku-4-5', 'Todo']);

    const expired = await cli.run(call, { env: { ANTHROPIC_API_KEY: 'sk-ant-expired-0000000000000000' } });
    assert.deepEqual([expired.code, expired.stdout], [1, 'ENG-2 Issue 2: Unfinished (throughline/eng-2)\n']);
    assert.match(
      expired.stderr,
      /Base ✓ Check command \(test -f ready\)[^]*Paused. Anthropic rejected your API key. Check ANTHROPIC_API_KEY/,
    );
  });

  it('withholds the file that --env-file names from the model, in the issue’s checkout too', async () => {
    project([{}], { ...TINY, 'keys.txt': '# Nobody may read this line\n' });
    const read = toolUse('read_file', { file_path: 'keys.txt' });
    cli.anthropic.respondWith(scripted({ 'ENG-1': [read, feature('a')] }));

    const { code, stderr } = await cli.run(['run', '--isolated', '--env-file', 'keys.txt'], { env: withoutSandbox() });

    assert.equal(code, 0, stderr);
    assert.match(cli.told(), /keys\.txt[^"]*secret/);
    assert.doesNotMatch(cli.told(), /Nobody may read/);
  });

  it('pauses on a full disk, fails no issue, and goes on once there is room', async function () {
    if (process.platform !== 'linux') return this.skip();
    const { issues } = project([{}, {}]);
    const [home, log] = [cli.env.HOME!, join(tempFolder(), 'log')];
    const fill = command(`cat /dev/zero > ${home}/filler`);
    cli.anthropic.respondWith(scripted({ 'ENG-1': [fill, feature('a')] }));
    const script = `PATH=${withoutSandbox().PATH} "$@" 2> ${log} & run=$!
      until grep -qs Paused ${log} || ! kill -0 $run; do sleep 0.1; done
      rm ${home}/filler; wait $run; code=$?; cat ${log} >&2; exit $code`;

    const call = onSmallDisks({ [home]: 'size=32m' }, script, process.execPath, program, 'run', '--isolated');
    const { code, stderr } = await cli.launch(call).ended;

    assert.equal(code, 0, stderr);
    assert.match(stderr, /Paused. The disk that holds .* is full/);
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['Done', 'Done'],
    );
  });

  it('does not start with no sandbox, unless the machine is said to be disposable', async function () {
    if (process.platform !== 'linux') return this.skip();
    project([{}]);
    const env = withoutSandbox();
    cli.anthropic.respondWith(scripted({ 'ENG-1': [command('echo $((6 * 7))$LINEAR_API_KEY'), feature('a')] }));

    const refused = await cli.run(['run'], { env });
    assert.deepEqual([refused.code, cli.workspace.comments], [1, []]);
    assert.match(refused.stderr, /needs a sandbox.*install bubblewrap[^]*--isolated/);

    const { code, stderr } = await cli.run(['run', '--isolated'], { env });
    assert.equal(code, 0, stderr);
    assert.match(stderr, /There is no sandbox/);
    assert.match(cli.told(), /"42\\n/);
  });
});

describeOnTerminal('throughline run, on a terminal', () => {
  const cli = useCli();

  it('asks about each issue that an adopted project left in progress', async () => {
    const { issues, files } = planned(cli.workspace, [{ state: 'In Progress' }, { state: 'In Progress' }]);
    initRepository(cli.write({ ...TINY, ...files }));
    cli.anthropic.respondWith(scripted());

    const terminal = cli.terminal(['run']);
    await terminal.answer('n');
    await terminal.sees(/ENG-2 Issue 2 was left in progress/);
    await terminal.answer('y');

    assert.equal(await terminal.exitCode(), 0, terminal.text());
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['In Progress', 'Done'],
    );
  });
});
