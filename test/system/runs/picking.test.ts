import assert from 'node:assert/strict';
import { derivedId } from '../../../src/linear/writes';
import { previewRun } from '../../../src/runs/scheduling/preview';
import { gate } from '../../stand-ins/anthropic';
import type { Issue } from '../../stand-ins/linear/workspace';
import { eventually } from '../../support/eventually';
import { git, gitRepository, writeFiles } from '../../support/temp';
import { command, edits, feature, finish, proofOf, TINY } from './agent';
import { claimsOf, filesOn, INTEGRATION, reportsOf } from './project';
import { useRuns } from './setup';

describe('Picking and claiming', () => {
  const runs = useRuns();
  const ready = async (host) =>
    (await previewRun(host, { push: false }, new AbortController().signal)).ready.map(({ title }) => title);
  const GIVE_UP = ['I cannot.'];

  function claimBy(issue: Issue, until: number | 'ended', generation = 0) {
    const lease = until === 'ended' ? until : `until ${new Date(until).toISOString()}`;
    const fields = { id: derivedId('claim', issue.id, generation), user: runs.workspace.addUser() };
    return runs.workspace.addComment(issue, `At work.\n\n\`claim v1 ${crypto.randomUUID()} ${lease}\``, fields);
  }

  it('goes by priority and then by age, past the META issue and whatever is blocked, shelved or someone else’s', async () => {
    const { workspace } = runs;
    const { host, issues } = runs.project([
      { title: 'No priority', priority: 0 },
      { title: 'Low', priority: 4 },
      { title: 'Older urgent', priority: 1 },
      { title: 'Newer urgent', priority: 1, assignee: workspace.viewer },
      { title: 'Blocked', priority: 1 },
      { title: 'Blocked by what was cancelled', priority: 2 },
      { title: 'Cancelled', state: 'Canceled' },
      { title: 'Claimed', priority: 1 },
      { title: 'Its run died', priority: 3, state: 'In Progress' },
      { title: 'With a person', state: 'In Progress' },
      { title: 'A teammate’s', priority: 1, assignee: workspace.addUser() },
      { title: 'Shelved', state: 'Backlog' },
    ]);
    workspace.addRelation(issues[1], 'blocks', issues[4]);
    workspace.addRelation(issues[6], 'blocks', issues[5]);
    claimBy(issues[7], Date.now() + 600_000);
    claimBy(issues[8], Date.now() - 1);
    claimBy(issues[9], 'ended');
    workspace.addIssue({ title: 'Of no project' });

    assert.deepEqual(await ready(host), [
      'Older urgent',
      'Newer urgent',
      'Blocked by what was cancelled',
      'Its run died',
      'Low',
      'No priority',
    ]);
    assert.deepEqual(
      runs.linear.requests.filter(({ query }) => query.startsWith('mutation')),
      [],
    );
  });

  it('waits until the base holds the commits of a blocker that is Done, by a merge or by a squash', async () => {
    const { workspace } = runs;
    const folder = gitRepository(TINY);
    const { host } = runs.open(folder);
    await host.scope.save({ team: ['ENG'], project: [], label: [] });
    const [byPerson, byRun] = [workspace.addIssue({ state: 'Done' }), workspace.addIssue({ state: 'Done' })];
    workspace.addRelation(byPerson, 'blocks', workspace.addIssue({ title: 'After a person' }));
    workspace.addRelation(byRun, 'blocks', workspace.addIssue({ title: 'After a run' }));
    const commit = (message: string) => git(folder, 'commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', message);
    git(folder, 'branch', byPerson.branchName, commit('Mine'));
    workspace.addComment(byRun, `Checked.\n\n\`report v1 proven ${commit('Theirs')}\``);
    assert.deepEqual(await ready(host), []);

    git(folder, 'merge', byPerson.branchName);
    git(folder, 'commit', '--allow-empty', '-m', 'ENG-20 Another issue');
    assert.deepEqual(await ready(host), ['After a person']);

    git(folder, 'commit', '--allow-empty', '-m', 'ENG-2 Squashed (#7)');
    assert.deepEqual(await ready(host), ['After a person', 'After a run']);
  });

  it('takes over a claim that has lapsed, past one that was deleted, and refuses an issue that is another’s', async () => {
    const { run, issues, folder } = runs.project([{ state: 'In Progress' }, {}]);
    const [, work] = /v1 (\S+)/.exec(claimBy(issues[0], Date.now() - 1).body)!;
    // A person has merged what the dead run had pushed. It never passed its checks, so it must not count as Done.
    const stamp = { version: 1, issue: issues[0].id, work, proof: proofOf('a') };
    git(folder, 'commit', '--allow-empty', '-m', `Half\n\nThroughline: ${JSON.stringify(stamp)}`);
    runs.workspace.deleteComment(claimBy(issues[0], 'ended', 1));
    claimBy(issues[1], Date.now() + 600_000);
    runs.script({ 'ENG-1': GIVE_UP });

    assert.deepEqual((await run()).outcomes, ['ENG-1 failed']);
    assert.equal(claimsOf(issues[0]).at(-1)!.id, derivedId('claim', issues[0].id, 2));
    const refused = await run({ issue: 'ENG-2' });
    assert.deepEqual([refused.reason, refused.message], ['not_ready', 'ENG-2 is being worked on by another run.']);
  });

  it('offers what an adopted project left in progress, and takes up only what the user accepts', async () => {
    const offered: string[] = [];
    const offerResume = async (issues) => (
      offered.push(...issues.map(({ identifier }) => identifier)),
      issues.slice(1)
    );
    const { run } = runs.project([{ priority: 1 }, { state: 'In Progress' }, { state: 'In Progress' }], {
      offerResume,
    });
    runs.script({ 'ENG-3': GIVE_UP });

    const { outcomes, reason } = await run({ maxIterations: 1 });

    assert.deepEqual([offered, outcomes, reason], [['ENG-2', 'ENG-3'], ['ENG-3 failed'], 'max_iterations']);
  });

  it('renews its claim as it works, and lets go when a person takes the issue, keeping what was written', async () => {
    const { start, issues, folder } = runs.project([{}], { leaseMs: 500 });
    const held = gate();
    runs.script({ 'ENG-1': [edits('a'), ['Thinking', held]] });
    const { result } = start();
    await held.reached;
    assert.equal(issues[0].state.name, 'In Progress');
    const { body } = claimsOf(issues[0])[0];
    await eventually(() => claimsOf(issues[0])[0].body !== body);

    runs.workspace.updateIssue(issues[0], { assignee: runs.workspace.addUser() });

    const { attempts } = await result;
    assert.deepEqual(attempts[0].outcome, { status: 'lost', reasons: ['The issue was assigned to Teammate.'] });
    assert.ok(filesOn(folder, 'throughline/eng-1').includes('src/a.txt'));
    assert.deepEqual(reportsOf(issues[0]), []);
  });

  it('keeps what a person types into its claim, above or below, through renewals and to the end', async () => {
    const { start, issues } = runs.project([{}], { leaseMs: 500 });
    const held = gate();
    runs.script({ 'ENG-1': [edits('a'), ['Thinking', held]] });
    const active = start();
    await held.reached;
    const [claim] = claimsOf(issues[0]);
    const withNotes = (body: string) => `Ask Sam first.\n\n${body}\n\nIt costs $& more.`;
    // A renewal that had read the comment already still overwrites it, so type until one has seen the notes.
    await eventually(() => {
      if (!claim.body.includes('Ask Sam')) claim.body = withNotes(claim.body);
      return /Ask Sam[^]*`$/.test(claim.body);
    });

    await active.stop();

    assert.match(
      claim.body,
      /^Ask Sam first\.\s+It costs \$& more\.\n\nThroughline has paused [^\n]+\n\n`claim v1 [^`]+`$/,
    );
  });

  it('checks its claim again before merging, and before Done', async () => {
    const { run, issues, folder } = runs.project([{}, {}]);
    const takenAt = { 'ENG-1': 'merge', 'ENG-2': 'report' };
    const onAttempt = ({ issue, step }) => {
      const taken = runs.workspace.findIssue(issue.id)!;
      if (takenAt[issue.identifier] === step && claimsOf(taken).length === 1) claimBy(taken, Date.now() + 600_000, 1);
    };

    const { outcomes, attempts } = await run({}, { onAttempt });

    assert.deepEqual(outcomes, ['ENG-1 lost', 'ENG-2 lost']);
    assert.match(attempts[1].outcome!.reasons[0], /merged, but not set Done/);
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['In Progress', 'In Progress'],
    );
    assert.deepEqual(
      filesOn(folder, INTEGRATION).filter((path) => path.startsWith('src/eng')),
      ['src/eng-2.txt'],
    );
  });

  it('works independent issues side by side, and checks again when the branch has moved, conflicts included', async () => {
    const { run, issues, folder } = runs.project([{}, {}, {}]);
    runs.workspace.addRelation(issues[0], 'blocks', issues[2]);
    const both = { asked: 0 };
    const first = (name: string) => async () => {
      both.asked++;
      await eventually(() => both.asked === 2, 150_000);
      return [command(`echo ${name} > src/base.txt`), ...feature(name)];
    };
    const resolve = (name: string) => [command('echo a b > src/base.txt'), finish(proofOf(name))];
    runs.script({ 'ENG-1': [first('a'), resolve('a')], 'ENG-2': [first('b'), resolve('b')] });

    const { outcomes, attempts } = await run({ parallel: 2 });

    assert.deepEqual(outcomes, ['ENG-1 done', 'ENG-2 done', 'ENG-3 done']);
    assert.match(runs.told('ENG-1') + runs.told('ENG-2'), /conflict with yours in src\/base.txt/);
    assert.equal(git(folder, 'show', `${INTEGRATION}:src/base.txt`), 'a b');
    assert.deepEqual(
      filesOn(folder, INTEGRATION).filter((path) => path.startsWith('src')),
      ['src/a.txt', 'src/b.txt', 'src/base.txt', 'src/eng-3.txt'],
    );
    assert.ok(attempts.some(({ commit }) => commit === git(folder, 'rev-parse', INTEGRATION)));
  });

  it('does not merge over a commit that lands between its checks and its merge', async () => {
    const { run, folder } = runs.project([{}]);
    const steps: string[] = [];
    const onAttempt = ({ step }) => {
      if (step !== steps.at(-1)) steps.push(step);
      if (step !== 'merge' || git(folder, 'branch', '--list', INTEGRATION)) return;
      writeFiles(folder, { 'test/new.sh': '! test -f src/eng-1.txt\n' });
      git(folder, 'add', '--all');
      git(folder, 'commit', '-m', 'Forbid it');
      git(folder, 'branch', INTEGRATION);
    };
    runs.script({ 'ENG-1': [feature('eng-1'), 'I cannot.'] });

    const { outcomes } = await run({}, { onAttempt });

    assert.deepEqual(outcomes, ['ENG-1 failed']);
    assert.deepEqual(steps.slice(2, 6), ['prove', 'merge', 'prove', 'implement']);
    assert.equal(git(folder, 'rev-parse', INTEGRATION), git(folder, 'rev-parse', 'main'));
  });
});
