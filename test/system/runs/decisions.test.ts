import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { approve as approveSeen, previewApproval } from '../../../src/runs/decisions/approve';
import { discard, previewDiscard } from '../../../src/runs/decisions/discard';
import { changedFiles, checkOut, fileAt } from '../../../src/runs/decisions/finished-work';
import { deliveryOf, mergeProject, previewProjectMerge } from '../../../src/runs/decisions/project';
import { sendBack } from '../../../src/runs/decisions/send-back';
import { actionsFor } from '../../../src/runs/history';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { command, feature, finish, TINY, write } from './agent';
import { filesOn, INTEGRATION, planned, reportsOf } from './project';
import { OPTIONS, useRuns } from './setup';

const approve = async (host, id: string) =>
  approveSeen(host, id, { seen: await previewApproval(host, id), settings: OPTIONS });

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
    const { outcomes } = await withWorks(
      await (
        await sendBack(host, latest.id, { note: 'Drop the bad test.', settings: OPTIONS })
      ).ended,
    );
    assert.deepEqual(outcomes, ['ENG-1 done']);
    assert.match(runs.told('ENG-1'), /An earlier attempt left work here[^]*Drop the bad test/);
    assert.equal((await host.runs.attempts.read(latest.id))!.decision, 'sent_back');
  });

  it('that is proven but changed an expected value is merged into the project once a person approves', async () => {
    const files = {
      'src/n.js': 'exports.n = 1;\n',
      'test/n.js': "require('node:assert').equal(require('../src/n.js').n, 1);\n",
      'test/n.sh': 'node test/n.js\n',
    };
    const { run, host, folder, issues } = runs.project([{}], { files });
    const proof = { command: 'node test/n.js', files: ['test/n.js'] };
    runs.script({ 'ENG-1': [[command('sed -i s/1/5/ src/n.js test/n.js'), finish(proof)]] });
    const { outcomes, attempts } = await run();
    assert.deepEqual(outcomes, ['ENG-1 proven']);
    await approve(host, attempts[0].id);
    assert.deepEqual(
      [issues[0].state.name, git(folder, 'show', `${INTEGRATION}:src/n.js`)],
      ['Done', 'exports.n = 5;'],
    );
  });

  async function loose(fields = {}) {
    const issue = runs.workspace.addIssue(fields);
    const opened = runs.open(gitRepository(TINY));
    runs.script({ 'ENG-1': docs('one') });
    return { ...opened, issue, work: (await opened.run({ issue: issue.id })).attempts[0] };
  }

  function commitOn(folder: string, branch: string, message: string) {
    git(folder, 'switch', branch);
    git(folder, 'commit', '--allow-empty', `--message=${message}`);
    git(folder, 'switch', 'main');
    return git(folder, 'rev-parse', branch);
  }

  it('is merged beside uncommitted changes, with all that comes along named, and Linear is told', async () => {
    const { host, folder, issue, work } = await loose();
    const stale = await previewApproval(host, work.id);
    const commit = commitOn(folder, work.branch, 'My touch');
    await assert.rejects(approveSeen(host, work.id, { seen: stale, settings: OPTIONS }), /changed meanwhile/);
    assert.deepEqual(await previewApproval(host, work.id), {
      target: 'main',
      commit,
      others: ['My touch'],
      setsDone: true,
    });

    writeFiles(folder, { 'src/base.txt': 'mine\n' });
    runs.linear.goOffline();
    await assert.rejects(approve(host, work.id), ({ info }) =>
      /merged into main, but Linear was not told/.test(info.message),
    );
    runs.linear.goOnline();
    await approve(host, work.id);
    assert.equal(readFileSync(join(folder, 'one.md'), 'utf8'), 'Docs\n');
    assert.equal(git(folder, 'diff', '--name-only', 'HEAD'), 'src/base.txt');
    assert.equal(issue.state.name, 'Done');
    assert.match(reportsOf(issue)[1], /Approved and merged into `main`[^]*although[^]*no proof/);
  });

  it('is not Done when it is merged into a branch that is not the default one', async () => {
    const { host, folder, issue, work } = await loose();
    git(folder, 'switch', '--detach');
    await assert.rejects(previewApproval(host, work.id), /No branch is checked out/);
    git(folder, 'switch', '--create', 'spike');
    await approve(host, work.id);
    assert.deepEqual([filesOn(folder, 'spike').includes('one.md'), issue.state.name], [true, 'In Progress']);
    assert.match(reportsOf(issue)[1], /merged into `spike`/);
  });

  it('is discarded with a person’s commit only once they have seen it, and goes back to the state it had', async () => {
    const { host, folder, issue, work } = await loose({ state: 'In Review' });
    const commit = commitOn(folder, work.branch, 'My touch');
    await assert.rejects(discard(host, work.id), /commits that no run made/);
    const seen = await previewDiscard(host, work.id);
    assert.deepEqual(seen, [{ id: commit, message: 'My touch\n' }]);
    await discard(host, work.id, seen);
    assert.deepEqual([git(folder, 'branch', '--list', work.branch), issue.state.name], ['', 'In Review']);
    assert.ok(reportsOf(issue)[1].includes(commit));
  });

  it('keeps and posts a note that no run could take, and goes on with today’s model and cap', async () => {
    const { host, issue, work, withWorks } = await loose({ state: 'Backlog' });
    const settings = { model: 'claude-haiku-5-5', caps: { ...OPTIONS.caps, issueUsd: 9 } };
    const given = { note: 'Add a test.', settings };
    const keyless = { ...host, model: () => Promise.reject(new Error('There is no key.')) };
    assert.equal((await (await sendBack(keyless, work.id, given)).ended).ending!.reason, 'failed');
    const { note, decision } = (await host.runs.attempts.read(work.id))!;
    assert.deepEqual([note, decision, reportsOf(issue)[1]], ['Add a test.', undefined, '### Sent back\n\nAdd a test.']);

    runs.script({});
    const { options, attempts } = await withWorks(await (await sendBack(host, work.id, given)).ended);
    assert.deepEqual([runs.anthropic.requests.at(-1).model, options.caps.issueUsd], [settings.model, 9]);
    assert.equal(reportsOf(issue).filter((it) => it.includes('Sent back')).length, 1);
    await discard(host, attempts[0].id);
    assert.equal(issue.state.name, 'Backlog');
  });

  it('of a planned project reaches a branch that has no commit yet, in one step', async () => {
    const { files } = planned(runs.workspace, [{}]);
    const folder = writeFiles(tempFolder(), { ...files, 'app_spec.txt': 'An app\n', 'notes.md': 'Mine\n' });
    git(folder, 'init', '--initial-branch=main');
    const skeleton = Object.entries({ ...TINY, 'init.sh': 'true\n' }).map(([path, text]) => write(path, text));
    runs.script({ 'set-up': [[...skeleton, finish()]] });
    const { run, host } = runs.open(folder);
    assert.equal((await run()).project!.done, 1);
    assert.deepEqual(await deliveryOf(host, INTEGRATION), { step: 'merge' });

    writeFiles(folder, { 'app_spec.txt': 'A better app\n' });
    const seen = await previewProjectMerge(host, INTEGRATION);
    assert.deepEqual([seen.target, seen.work], ['main', ['Set up the project', 'Issue 1']]);
    await mergeProject(host, INTEGRATION, seen);
    assert.equal(readFileSync(join(folder, 'src/eng-1.txt'), 'utf8'), 'eng-1\n');
    assert.match(git(folder, 'status', '--short'), /^ ?M app_spec.txt\n\?\? notes.md$/);
    assert.equal(await deliveryOf(host, INTEGRATION), undefined);
  });
});
