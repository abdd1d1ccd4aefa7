import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createAnthropicModel } from '../../../src/agent/anthropic/model';
import { readRuns } from '../../../src/runs/history';
import { gate, httpError, toolUse } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { git, gitRepository, tempFolder } from '../../support/temp';
import { edits, finish, proofOf, TINY } from './agent';
import { claimsOf, filesOn, INTEGRATION, planned, reportsOf } from './project';
import { useRuns } from './setup';

describe('A backlog run stops, and says why,', () => {
  const runs = useRuns();
  /** About two dollars. */
  const dear = (content) => ({ content, usage: { output_tokens: 200_000 } });
  const look = [toolUse('list_files')];

  it('after three failures in a row', async () => {
    const { run, issues } = runs.project([{}, {}, {}, {}]);
    runs.anthropic.respondWith(() => 'The database is missing.');

    const { reason, message, outcomes } = await run();

    assert.deepEqual([reason, message, outcomes.length], ['repeated_failures', '3 issues failed in a row.', 3]);
    assert.match(reportsOf(issues[0])[0], /What blocks it[^]*The database is missing[^]*Not checked/);
    assert.equal(issues[3].state.name, 'Todo');
  });

  it('at its money caps: the issue’s fails the issue, and the run’s leaves the work for the next run', async () => {
    const { run, issues } = runs.project([{}, {}]);
    runs.script({ 'ENG-1': [dear(look)], 'ENG-2': [dear(edits('b')), finish(proofOf('b'))] });

    const first = await run({ caps: { issueUsd: 1, runUsd: 1.15 } });

    assert.deepEqual(first.outcomes, ['ENG-1 failed', 'ENG-2 unfinished']);
    assert.deepEqual([first.reason, first.message], ['money_cap', 'The run reached its cap of $1.15.']);
    assert.match(reportsOf(issues[0])[0], /reached the cap of \$1.00 for one issue[^]*Cost: \$(0\.9|1\.00)/);
    assert.ok(first.spend.usd! <= 1.15);
    assert.match(claimsOf(issues[1])[0].body, /has paused/);

    const second = await run();
    assert.deepEqual(second.outcomes, ['ENG-2 done']);
    assert.ok(second.spend.usd! < 0.1 && second.attempts[0].spend.usd! > 0.1);
    assert.equal(claimsOf(issues[1]).length, 1);
  });

  it('at a cap in tokens, when the model’s price is unknown', async () => {
    runs.anthropic.configure({ extraModels: ['house-model'] });
    runs.script({ 'ENG-1': [dear(look)] });

    const { attempts } = await runs.project([{}]).run({ model: 'house-model', caps: { issueTokens: 300_000 } });

    assert.deepEqual(attempts[0].outcome!.reasons, ['It reached the cap of 300,000 tokens for one issue.']);
  });

  it('before it starts, with no sandbox, no check command, no commits, or the integration branch checked out', async () => {
    const { files } = planned(runs.workspace, [{}]);
    const onIntegration = gitRepository({ ...TINY, ...files });
    git(onIntegration, 'switch', '-c', INTEGRATION);
    const uncommitted = tempFolder({ ...TINY, ...files });
    const cases = [
      [
        runs.open(onIntegration, { sandbox: true, sandboxProblem: async () => 'Install one.' }),
        /needs a sandbox.*Install one[^]*--isolated/,
      ],
      [runs.open(gitRepository({ 'app.py': '', ...files })), /^There is no check command/],
      [runs.open(uncommitted), /Commit it to git first/],
      [runs.open(tempFolder()), /no git repository/],
      [runs.open(onIntegration), /never moves your branch/],
    ] as const;

    for (const [{ run }, expected] of cases) {
      const { reason, message, ending } = await run();
      assert.equal(reason, 'failed');
      assert.match(message, expected);
      const code = message.includes('needs a sandbox') ? 'cannot_start' : undefined;
      assert.equal(ending!.failure!.code, message.includes('no check command') ? 'no_check_command' : code);
    }
    assert.ok(!existsSync(join(uncommitted, '.git')));
    assert.deepEqual([runs.anthropic.requests, runs.workspace.comments], [[], []]);
  });

  it('on a crash between its merge and the record of it, and the next run does not merge or check again', async () => {
    const { start, run, host, folder } = runs.project([{}]);
    const active = start({}, { onAttempt: ({ step }) => void (step === 'report' && active.stop()) });
    const [work] = (await active.result).attempts;
    await host.runs.attempts.save({ ...work, step: 'merge', outcome: undefined });
    git(
      folder,
      'branch',
      '--force',
      INTEGRATION,
      git(folder, 'commit-tree', `${INTEGRATION}^{tree}`, '-p', INTEGRATION, '-m', 'Later'),
    );

    const { attempts } = await run();

    assert.deepEqual([attempts[0].outcome!.status, attempts[0].commit], ['done', work.commit]);
  });

  it('when the user says so, and the next run goes on in the same conversation, with the user’s note', async () => {
    const { start, run, host, folder } = runs.project([{}]);
    const held = gate();
    runs.script({ 'ENG-1': [edits('a'), ['Thinking', held]] });
    const active = start();
    await held.reached;
    await active.note(active.record()!.workIds[0], 'Use the blue one.');
    assert.deepEqual(
      (await readRuns(host.runs, 10)).map(({ isLive, works }) => [isLive, works[0].isLive]),
      [[true, true]],
    );

    assert.equal((await active.stop()).ending!.reason, 'stopped');
    assert.ok(filesOn(folder, 'throughline/eng-1').includes('src/a.txt'));
    await assert.rejects(active.note(active.record()!.workIds[0], 'Too late.'), /No agent is at work/);

    runs.script({ 'ENG-1': [[], finish(proofOf('a'))] });
    assert.deepEqual((await run()).outcomes, ['ENG-1 done']);
    assert.match(runs.told('ENG-1'), /Use the blue one/);
    const stored = await readRuns(host.runs, 10);
    assert.deepEqual(
      stored.map(({ run, isLive }) => [run.ending!.reason, isLive]),
      [
        ['nothing_ready', false],
        ['stopped', false],
      ],
    );
  });
});

describe('A backlog run pauses', () => {
  const runs = useRuns();

  it('when the user says so, and on an expired key until there is a new one', async () => {
    let key = 'sk-ant-expired-0000000000000000';
    const model = async (id: string) => createAnthropicModel({ key, url: runs.anthropic.url }, id, {});
    const { start, issues } = runs.project([{}], { model });
    let results = 0;
    const active = start({}, { onEntry: (_, { type }) => void (results += Number(type === 'result')) });

    const { failure, until } = await eventually(() => active.record()?.pause ?? false, 150_000);
    assert.deepEqual([failure?.kind, failure?.service, until], ['unauthorized', 'anthropic', undefined]);

    key = runs.anthropic.apiKey;
    runs.script({ 'ENG-1': [() => (active.pause(), edits('a')), finish(proofOf('a'))] });
    active.resume();
    await eventually(() => results === 2, 150_000);
    assert.deepEqual([active.record()!.pause, runs.anthropic.requests.length], [{}, 1]);

    runs.linear.failNext('unauthorized', { on: 'commentCreate' });
    active.resume();
    await eventually(() => active.record()!.pause?.failure?.service === 'linear', 150_000);
    active.resume();
    assert.deepEqual((await active.result).outcomes, ['ENG-1 done']);
    assert.equal(reportsOf(issues[0]).length, 1);
  });

  it('on a rate limit, and says until when', async () => {
    const { start, issues } = runs.project([{}]);
    runs.anthropic.script(httpError(429, { headers: { 'retry-after': '3600' } }));
    const active = start();

    const { failure, until } = await eventually(() => active.record()?.pause ?? false, 150_000);
    assert.equal(failure?.kind, 'rate_limited');
    assert.ok(until! > Date.now() + 3_000_000);

    // More refusals than the client takes by itself, the last of them asking for a wait that ends by itself.
    runs.linear.failNext('rate-limit-400', { on: 'commentCreate', times: 3, retryAfter: 0.01 });
    runs.linear.failNext('rate-limit-429', { on: 'commentCreate', retryAfter: 1 });
    active.resume();
    assert.deepEqual((await active.result).outcomes, ['ENG-1 done']);
    assert.equal(reportsOf(issues[0]).length, 1);
  });
});
