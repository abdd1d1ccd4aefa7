import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { actionsFor } from '../../../src/runs/history';
import { approve, changedFiles, checkOut, discard, fileAt, sendBack } from '../../../src/runs/working/review';
import { git, gitRepository, writeFiles } from '../../support/temp';
import { command, feature, finish, TINY, write } from './agent';
import { filesOn, INTEGRATION, reportsOf } from './project';
import { useRuns } from './setup';

describe('Finished work', () => {
  const runs = useRuns();
  const docs = (name: string) => [[write(`${name}.md`, 'Docs\n'), finish()]];

  it('can be read, checked out, and approved, which checks it with what was merged since and sets Done', async () => {
    const { run, host, folder, issues } = runs.project([{}, {}], { files: { 'old.txt': 'old\n' } });
    runs.script({ 'ENG-1': [[command('echo more >> src/base.txt; rm old.txt; printf "\\0" > logo.png'), finish()]] });
    const [work] = (await run()).attempts;

    assert.deepEqual(actionsFor(work), ['approve', 'check_out', 'send_back', 'discard']);
    assert.deepEqual(await changedFiles(host, work), [
      { path: 'logo.png', status: 'added' },
      { path: 'old.txt', status: 'deleted' },
      { path: 'src/base.txt', status: 'changed' },
    ]);
    const versions = (path) => Promise.all([work.base, work.commit].map((commit) => fileAt(host, commit!, path)));
    assert.deepEqual(await versions('src/base.txt'), ['base\n', 'base\nmore\n']);
    assert.deepEqual(await versions('old.txt'), ['old\n', undefined]);
    assert.match((await versions('logo.png'))[1]!, /Not text/);

    await checkOut(host, work.id);
    assert.ok(existsSync(join(folder, 'logo.png')));
    await assert.rejects(approve(host, work.id), /which you have checked out/);
    git(folder, 'switch', 'main');

    const requests = runs.anthropic.requests.length;
    await approve(host, work.id);
    assert.equal(issues[0].state.name, 'Done');
    assert.match(reportsOf(issues[0])[1], /Approved and merged[^]*Passed: Check command/);
    assert.ok(['logo.png', 'src/eng-2.txt'].every((path) => filesOn(folder, INTEGRATION).includes(path)));
    assert.equal(runs.anthropic.requests.length, requests);
    await assert.rejects(discard(host, work.id), /can no longer be done/);
  });

  it('is not merged by an approval while a check fails, and can be sent back with a note', async () => {
    const { run, host, folder, withWorks } = runs.project([{}]);
    runs.script({ 'ENG-1': [[write('test/bad.sh', 'false\n')], 'I cannot.'] });
    const [work] = (await run()).attempts;

    await assert.rejects(approve(host, work.id), /It was not merged. Check command/);
    assert.equal(git(folder, 'branch', '--list', INTEGRATION), '');

    const [latest] = await host.runs.attempts.list();
    runs.script({ 'ENG-1': [[command('rm test/bad.sh'), ...feature('a')]] });
    const { outcomes } = await withWorks(await (await sendBack(host, latest.id, 'Drop the bad test.')).ended);
    assert.deepEqual(outcomes, ['ENG-1 done']);
    assert.match(runs.told('ENG-1'), /An earlier attempt left work here[^]*Drop the bad test/);
    assert.equal((await host.runs.attempts.read(latest.id))!.decision, 'sent_back');
  });

  it('of no planned project is merged into the user’s branch when they approve it, or deleted when they discard it', async () => {
    const issues = [runs.workspace.addIssue(), runs.workspace.addIssue()];
    const { run, host, folder } = runs.open(gitRepository(TINY));
    runs.script({ 'ENG-1': docs('one'), 'ENG-2': docs('two') });
    const { attempts } = await run();

    writeFiles(folder, { 'src/base.txt': 'mine\n' });
    await assert.rejects(approve(host, attempts[0].id), /uncommitted changes/);
    git(folder, 'commit', '-am', 'Mine');
    await approve(host, attempts[0].id);
    assert.equal(readFileSync(join(folder, 'one.md'), 'utf8'), 'Docs\n');

    await discard(host, attempts[1].id);
    assert.equal(git(folder, 'branch', '--list', 'throughline/eng-2'), '');
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['In Progress', 'Todo'],
    );
    assert.ok(reportsOf(issues[1])[1].includes(attempts[1].commit!));
  });
});
