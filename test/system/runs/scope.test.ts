import assert from 'node:assert/strict';
import { previewRun } from '../../../src/runs/scheduling/preview';
import { gate } from '../../stand-ins/anthropic';
import { git, gitRepository, initRepository } from '../../support/temp';
import { times } from '../../unit/linear/client/setup';
import { useCli } from '../cli/setup';
import { feature, finish, scripted, TINY } from './agent';
import { withoutSandbox } from './project';
import { useRuns } from './setup';

const NOT_HERE = finish(undefined, { summary: 'It is about the mobile app.', wrong_repository: true });

describe('The issues that are a folder’s own', () => {
  describe('on the command line', () => {
    const cli = useCli();

    it('must be named once, are remembered, and are the only ones taken', async () => {
      const { workspace } = cli;
      const [eng, ops] = [workspace.teams[0] ?? workspace.addTeam(), workspace.addTeam({ key: 'OPS' })];
      workspace.addIssue({ team: eng, labels: [...times(9, (n) => `tag ${n}`), 'API'], project: 'Billing' });
      workspace.addIssue({ team: eng, labels: ['API'] });
      const offsite = workspace.addIssue({ team: ops, title: 'Book the offsite venue', priority: 1 });
      initRepository(cli.write(TINY));
      Object.assign(cli.env, withoutSandbox());
      cli.anthropic.respondWith(scripted({ 'ENG-1': [finish()], 'ENG-2': [finish()] }));
      const list = async (...flags: string[]) => {
        const { stdout, stderr } = await cli.run(['run', '--list', '--json', ...flags]);
        return { stderr, listed: JSON.parse(stdout).map(({ identifier }) => identifier) };
      };

      const [none, wrong, empty, note] = await Promise.all(
        [[], ['--team', 'ENGG'], ['--label', 'API', '--label'], ['--note', 'Hi']].map((it) => cli.run(['run', ...it])),
      );
      assert.deepEqual([none.code, wrong.code, empty.code, note.code, workspace.comments], [2, 2, 2, 2, []]);
      assert.match(none.stderr, /--team +ENG \(2\), OPS \(1\)\n.*--project +Billing \(1\)\n.*--label +API/);
      assert.match(wrong.stderr, /no team “ENGG”. Use one of: ENG, OPS/);
      assert.match(empty.stderr, /--label needs a value/);
      assert.deepEqual((await list('--team', 'ops', '--team', 'Engineering')).listed, ['OPS-1', 'ENG-1', 'ENG-2']);
      assert.deepEqual((await list('--label', 'api', '--project', 'billing')).listed, ['ENG-1']);

      const first = await cli.run(['run', '--isolated', '--team', 'eng', '--max-iterations', '1']);
      assert.match(first.stdout, /^ENG-1 /);
      assert.match(first.stderr, /only issues with team ENG[^]*Starting from main \([\da-f]{7}\)/);
      const mistyped = await cli.run(['run', '--isolated', '--project', 'Biling']);
      assert.match(mistyped.stderr, /None of your open issues has the project “Biling”. They have: Billing/);
      assert.deepEqual((await list()).listed, ['ENG-2']);
      assert.deepEqual([offsite.state.name, offsite.comments], ['Todo', []]);
    });
  });

  describe('in a run', () => {
    const runs = useRuns();

    it('are only those that were ticked, and none without a scope', async () => {
      const issues = times(2, () => runs.workspace.addIssue());
      const { run } = runs.open(gitRepository(TINY));
      runs.anthropic.respondWith(() => finish());

      assert.match((await run({ scope: undefined })).message, /Say first which teams/);
      assert.deepEqual((await run({ ticked: [issues[1].id] })).outcomes, ['ENG-2 waiting']);
    });

    it('exclude one that the agent finds to be about something else, which is put back and not paid for again', async () => {
      const issues = ['Todo', 'Backlog', 'In Review'].map((state) => runs.workspace.addIssue({ state }));
      const { run, folder } = runs.open(gitRepository(TINY));
      runs.anthropic.respondWith(() => NOT_HERE);

      const { attempts } = await run();
      for (const issue of ['ENG-2', 'ENG-3']) assert.deepEqual((await run({ issue })).outcomes, [`${issue} elsewhere`]);
      const again = await run();

      assert.deepEqual(attempts[0].outcome, { status: 'elsewhere', reasons: ['It is about the mobile app.'] });
      assert.deepEqual(
        issues.map(({ state }) => state.name),
        ['Todo', 'Backlog', 'In Review'],
      );
      assert.deepEqual([runs.workspace.comments, git(folder, 'branch', '--list', 'throughline/*')], [[], '']);
      assert.deepEqual([again.outcomes, runs.anthropic.requests.length], [[], 3]);
      assert.match(again.message, /ENG-1 is not about this repository/);

      runs.anthropic.respondWith(() => finish());
      assert.deepEqual((await runs.open(gitRepository(TINY)).run()).outcomes, ['ENG-1 waiting']);
    });

    it('give the agent a note, also when it resumes, and keep their first state through later attempts', async () => {
      runs.workspace.addIssue({ state: 'Backlog' });
      const { start, run } = runs.open(gitRepository(TINY));
      const held = gate();
      runs.anthropic.script(['Thinking', held]);
      runs.anthropic.respondWith(scripted({ 'ENG-1': [finish()] }));

      const active = start({ issue: 'ENG-1', note: 'Keep it small' });
      await held.reached;
      await active.stop();
      await run({ issue: 'ENG-1', note: 'And quick' });
      assert.match(runs.told('ENG-1'), /Keep it small[^]*And quick/);

      const { attempts } = await run({ issue: 'ENG-1' });
      assert.equal(attempts[0].stateBefore?.name, 'Backlog');
    });
  });
});

describe('The requests to Linear', () => {
  const runs = useRuns();

  it('are at most 20 to list ten of 500 issues, even if those come last', async () => {
    const { host } = runs.project(times(500, (n) => (n < 490 ? { state: 'In Progress', priority: 1 } : {})));

    const { ready } = await previewRun(host, { push: false, maxIterations: 10 }, new AbortController().signal);

    assert.equal(ready.length, 10);
    assert.ok(runs.linear.requests.length <= 20, `There were ${runs.linear.requests.length}.`);
  });

  it('are at most 12 for a whole run on one issue', async () => {
    runs.workspace.addIssue();
    runs.script({ 'ENG-1': [feature('a')] });

    assert.deepEqual((await runs.open(gitRepository(TINY)).run({ issue: 'ENG-1' })).outcomes, ['ENG-1 proven']);
    assert.ok(runs.linear.requests.length <= 12, `There were ${runs.linear.requests.length}.`);
  });

  it('are at most 12 for each issue of a planned project, from its pick to its hand-off', async () => {
    const counts: number[] = [];
    const onAttempt = ({ step }) => void (step === 'ended' && counts.push(runs.linear.requests.length));

    const { outcomes } = await runs.project([{}, {}]).run({}, { onAttempt });

    assert.deepEqual(outcomes, ['ENG-1 done', 'ENG-2 done']);
    assert.ok(counts[1] - counts[0] <= 12, `There were ${counts[1] - counts[0]}.`);
  });
});
