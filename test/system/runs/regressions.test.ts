import assert from 'node:assert/strict';
import { sendBack } from '../../../src/runs/decisions/send-back';
import { git, writeFiles } from '../../support/temp';
import { feature, featureFiles, finish, proofOf, write } from './agent';
import { INTEGRATION, reportsOf } from './project';
import { OPTIONS, useRuns } from './setup';

describe('A regression', () => {
  const runs = useRuns();

  /** Two features that earlier runs made and a person then broke, and an urgent issue. */
  function broken(more = {}) {
    const project = runs.project([{ state: 'Done' }, { state: 'Done' }, { state: 'Done' }, { priority: 1 }]);
    const commit = (files: Record<string, string>, message: string) => {
      writeFiles(project.folder, files);
      git(project.folder, 'add', '--all');
      git(project.folder, 'commit', '-m', message);
    };
    for (const [index, name] of ['a', 'b', 'c'].entries()) {
      const stamp = { version: 1, issue: project.issues[index].id, work: name, proof: proofOf(name) };
      commit(featureFiles(name), `Add ${name}\n\nThroughline: ${JSON.stringify(stamp)}`);
    }
    git(project.folder, 'branch', INTEGRATION);
    git(project.folder, 'branch', '--move', 'trunk');
    commit({ 'src/a.txt': '', 'src/c.txt': '', ...more }, 'Tidy up');
    return project;
  }

  it('reopens its issue with the evidence and goes first, and one repair closes all that it mends', async () => {
    const { run, issues } = broken();
    runs.script({
      'ENG-1': [[write('src/a.txt', 'a'), write('src/c.txt', 'c'), finish(proofOf('a'))]],
      'ENG-4': [feature('d')],
    });

    const { outcomes } = await run();

    assert.deepEqual(outcomes, ['ENG-1 done', 'ENG-4 done']);
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['Done', 'Done', 'Done', 'Done'],
    );
    assert.match(runs.told('ENG-1'), /a later change broke it[^]*sh test\/a.sh/);
    const headings = issues.map((issue) => reportsOf(issue).map((body) => /^### (\w+)/.exec(body)![1]));
    assert.deepEqual(headings, [['Reopened', 'Checked'], [], ['Reopened', 'Works'], ['Checked']]);
    assert.match(reportsOf(issues[2])[0], /\*\*Failed\*\*: Check command \(sh `test\/c.sh`\)/);
  });

  it('that is not repaired stops the run, and is neither reported nor paid for again until a person sends it back', async () => {
    // The check command runs only the first feature's test.
    const { run, issues, host } = broken({ 'src/b.txt': '', 'check.sh': 'sh test/a.sh\n' });
    runs.anthropic.respondWith(() => 'I cannot.');
    const assignee = runs.workspace.addUser();
    for (const issue of issues.slice(1, 3)) runs.workspace.updateIssue(issue, { assignee });

    assert.match((await run()).message, /ENG-1 is still broken/);
    const [comments, requests] = [runs.workspace.comments.length, runs.anthropic.requests.length];
    const { reason, message } = await run();

    assert.equal(reason, 'broken');
    assert.match(message, /ENG-1 is In Progress. ENG-2 is assigned to Teammate/);
    assert.deepEqual([runs.workspace.comments.length, runs.anthropic.requests.length], [comments, requests]);
    assert.equal(issues[3].state.name, 'Todo');

    // ENG-2 is mended too, but it was open before this run. ENG-3 is Done before it, and its own proof still fails.
    runs.workspace.updateIssue(issues[2], { state: 'Done' });
    runs.script({ 'ENG-1': [[write('src/a.txt', 'a'), write('src/b.txt', 'b'), finish(proofOf('a'))]] });
    const [work] = await host.runs.attempts.list();
    await (
      await sendBack(host, work.id, { note: 'Look in src.', settings: OPTIONS })
    ).ended;

    assert.match(runs.told('ENG-1'), /a later change broke it[^]*Look in src/);
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['Done', 'Todo', 'Todo', 'Todo'],
    );
  });
});
