import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { note } from '../../../src/agent/journal/journal';
import { findRepositories } from '../../../src/git/repository';
import { commitWork, hasSomethingToSend, proposeWork, surveyWork } from '../../../src/github/opening/checkout-work';
import { saveTested } from '../../../src/shell/draft/evidence';
import { stagedStates } from '../../../src/shell/draft/staged-files';
import { cleanEnv, git, gitRepository, writeFiles } from '../../support/temp';
import { useChats } from '../../unit/chat/fixture';
import { commitIn } from './setup';

describe('A chat’s work in the user’s checkout', () => {
  const chats = useChats();
  const lines = (changes: Record<number, string> = {}, ending = '\n') =>
    Array.from({ length: 12 }, (_, index) => (changes[index + 1] ?? `line ${index + 1}`) + ending).join('');
  const issue = {
    id: 'i',
    identifier: 'ENG-1',
    title: 'Add a greeting',
    branchName: 'demo/eng-1-greet',
    team: { key: 'ENG' },
    labels: [],
  };

  async function start(files = { 'a.txt': lines(), 'b.txt': lines() }) {
    const folder = gitRepository(files);
    git(folder, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
    const chat = await chats.start({}, { folder });
    const [repository] = await findRepositories([folder]);
    const { workspace } = chat.area;
    const subject = {
      repository,
      issue,
      teamKeys: ['ENG'],
      env: cleanEnv(),
      readState: (file) => workspace.readState(file),
      chats: [chat.journal],
      known: [],
    };
    const record = async (fields) =>
      chat.journal.append(note('Checked.', fields(saveTested(chat.journal, await stagedStates(chat.area)))));
    const checks = [
      { title: 'Proof fails without the change (npm test)', outcome: 'passed', message: '1 test failed.' },
    ];
    return {
      ...chat,
      subject,
      commit: (choices = {}) => commitWork(subject, choices, 'Greet'),
      taken: async () => (await surveyWork(subject)).files.map(({ path, take }) => `${path} ${take}`),
      report: async (choices = {}) => (await proposeWork(subject, await surveyWork(subject, choices))).proposal.report,
      tested: (outcome = 'passed') =>
        record((files) => ({ ran: { command: 'npm test', folder: '', seconds: 1, outcome, files } })),
      proved: () =>
        record((files) => ({ proof: { status: 'proven', reasons: [], headline: 'Proven', checks, files } })),
    };
  }

  for (const ending of ['\n', '\r\n']) {
    it(`commits the chat’s hunks and not the user’s, with lines that end in ${JSON.stringify(ending)}`, async () => {
      const t = await start({ 'a.txt': `\uFEFF${lines({}, ending)}`, 'b.txt': lines() });
      writeFiles(t.folder, {
        'a.txt': `\uFEFF${lines({ 2: 'mine' }, ending)}`,
        'b.txt': 'mine\n',
        'scratch.txt': 'mine',
      });
      git(t.folder, 'add', 'b.txt');
      await t.edit('a.txt', 'line 6\n', 'hello\nworld\n');
      await t.edit('a.txt', 'line 9\n', '');
      await t.call('write_file', { file_path: 'new/c.txt', content: 'new\n' });
      await t.acceptAll();
      const onDisk = t.text('a.txt').replace('world', 'World').replace('line 12', 'mine too');
      writeFiles(t.folder, { 'a.txt': onDisk });

      await t.commit();
      const expected = `\uFEFF${lines({ 6: `hello${ending}World` }, ending).replace(`line 9${ending}`, '')}`;
      assert.equal(git(t.folder, 'show', 'HEAD:a.txt'), expected.trimEnd());
      assert.equal(git(t.folder, 'show', '--format=%D', '--name-only'), 'HEAD -> demo/eng-1-greet\n\na.txt\nnew/c.txt');
      assert.equal(git(t.folder, 'status', '--short'), ' M a.txt\nM  b.txt\n?? scratch.txt');
      assert.equal(readFileSync(join(t.folder, 'a.txt'), 'utf8'), onDisk);
      assert.deepEqual(await t.taken(), ['a.txt none', 'b.txt none', 'scratch.txt none']);
      assert.equal(await t.commit(), undefined);
    });
  }

  it('takes moves and deletions, and nothing that was undone or that the user deleted', async () => {
    const t = await start({ 'a.txt': lines(), 'b.txt': 'b\n', 'c.txt': 'c\n', 'd.txt': 'd\n' });
    await t.edit('a.txt', 'line 6', 'hello');
    await t.acceptAll();
    await t.undo();
    assert.equal(hasSomethingToSend(await surveyWork(t.subject), t.subject), false);
    await t.calls(
      ['move_file', { file_path: 'b.txt', new_path: 'moved.txt' }],
      ['delete_file', { file_path: 'c.txt' }],
    );
    await t.acceptAll();
    rmSync(t.path('d.txt'));
    writeFiles(t.folder, { 'a.txt': lines({ 1: 'mine' }) });
    assert.deepEqual(await t.taken(), ['a.txt none', 'b.txt chats', 'c.txt chats', 'd.txt none', 'moved.txt chats']);
  });

  it('reports a check or a proof only for the files that it ran on', async () => {
    const t = await start();
    await t.edit('a.txt', 'line 6', 'hello');
    await t.edit('b.txt', 'line 6', 'hello');
    await t.tested();
    await t.proved();
    await t.acceptAll();
    const outline = ({ checks, unproven }) => [checks.length, unproven];
    const stale = [0, 'The files are not the ones that were proven.'];
    assert.deepEqual(outline(await t.report()), [2, undefined]);
    assert.ok((await t.report()).costUsd > 0);
    assert.deepEqual(outline(await t.report({ takes: { 'b.txt': 'none' } })), stale);
    writeFiles(t.folder, { 'late.txt': 'late' });
    assert.deepEqual(outline(await t.report({ takes: { 'late.txt': 'all' } })), stale);
    const part = { takes: { 'b.txt': 'none' } };
    await t.commit(part);
    assert.deepEqual(outline(await t.report(part)), stale);
    await t.commit();
    assert.deepEqual(outline(await t.report()), [2, undefined]);
    commitIn(t.folder, { 'a.txt': lines({ 6: 'hullo' }) });
    assert.deepEqual(outline(await t.report()), stale);
  });

  it('takes tests that passed for no proof, and counts those that ran after the changes were accepted', async () => {
    const t = await start();
    await t.edit('a.txt', 'line 6', 'hello');
    await t.acceptAll();
    await t.tested();
    const { checks, unproven } = await t.report();
    assert.deepEqual(checks, [{ name: 'npm test', passed: true, result: 'Passed' }]);
    assert.match(unproven, /^No test was seen to fail/);
    await t.edit('b.txt', 'line 6', 'hello');
    await t.acceptAll();
    assert.deepEqual((await t.report()).checks, []);
  });

  it('keeps the work off a shared branch, and off another issue’s', async () => {
    const t = await start();
    const branchOn = async (name: string) => (
      git(t.folder, 'switch', '-C', name),
      (await surveyWork(t.subject)).branch
    );
    for (const name of ['main', 'develop', 'release/2', 'eng-2-other'])
      assert.equal(await branchOn(name), issue.branchName);
    for (const name of ['utf-8', 'eng-1']) assert.equal(await branchOn(name), name);

    await branchOn('eng-2-other');
    commitIn(t.folder, { 'b.txt': 'other\n' }, 'Do the other issue');
    await t.edit('a.txt', 'line 6', 'hello');
    await t.acceptAll();
    await t.commit();
    assert.equal(git(t.folder, 'log', '--format=%s'), 'Greet\nFirst commit');
  });
});
