import assert from 'node:assert/strict';
import { eventually } from '../../support/eventually';
import { git, gitRepository, tempFolder } from '../../support/temp';
import { finish, TINY, write } from './agent';
import { claimsOf, filesOn, INTEGRATION, planned } from './project';
import { useRuns } from './setup';

describe('Setting a project up', () => {
  const runs = useRuns();

  it('is paid for once by runs that start together, needs both scripts, and leaves the user’s empty repository as it is', async () => {
    const { files, meta } = planned(runs.workspace, []);
    const folder = tempFolder({ ...files, 'app_spec.txt': 'A tiny app' });
    git(folder, 'init');
    const both = [runs.open(folder).start(), runs.open(folder).start()];
    async function skeleton() {
      await eventually(() => both.some(({ record }) => record()!.remarks.join().includes('Another run is setting')));
      return [...Object.entries(TINY).map(([path, text]) => write(path, text)), finish()];
    }
    runs.script({ 'set-up': [skeleton, [write('init.sh', 'true\n'), finish()]] });

    const results = await Promise.all(both.map(({ result }) => result));

    assert.deepEqual(
      results.map(({ reason, checkCommand }) => [reason, checkCommand]),
      both.map(() => ['nothing_ready', 'bash check.sh']),
    );
    assert.deepEqual(
      results.flatMap(({ attempts }) => attempts).map(({ setbacks }) => setbacks),
      [['There is no init.sh.']],
    );
    assert.deepEqual([runs.anthropic.requests.length, claimsOf(meta).length, meta.state.name], [2, 1, 'Todo']);
    assert.ok(
      ['init.sh', 'app_spec.txt', '.linear_project.json'].every((path) => filesOn(folder, INTEGRATION).includes(path)),
    );
    assert.deepEqual([git(folder, 'ls-files'), git(folder, 'branch', '--list', 'ma*')], ['', '']);
  });

  it('goes on once an init.sh that never ends has started the app', async () => {
    const serve = `${process.execPath} -e "require('http').createServer().listen(0, function () { console.log('localhost:' + this.address().port) })"\n`;
    const { run } = runs.open(gitRepository({ ...TINY, 'init.sh': serve }));

    const { checks } = await run();

    assert.deepEqual(
      checks.map(({ outcome, message }) => `${outcome}: ${message}`),
      ['passed: Installed.'],
    );
  });
});
