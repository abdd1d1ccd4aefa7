import assert from 'node:assert/strict';
import { gate } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { git, gitRepository, initRepository, tempFolder } from '../../support/temp';
import { times } from '../../unit/linear/client/setup';
import { useCli } from '../cli/setup';
import { edits, finish, isForReader, proofOf, scripted, subjectOf, TINY, write } from './agent';
import { ageLocks, claimsOf, filesOn, INTEGRATION, planned, reportsOf, withoutSandbox } from './project';

const PATIENCE_MS = 300_000;

describe('Backlog runs as separate processes', function () {
  this.timeout(900_000);
  const cli = useCli();
  const RUN = ['run', '--isolated'];
  beforeEach(() => Object.assign(cli.env, withoutSandbox()));

  function bareRemote(files: Record<string, string>) {
    const remote = tempFolder();
    git(remote, 'clone', '--bare', gitRepository({ ...TINY, ...files }), '.');
    /** A clone and a home of its own. */
    function machine() {
      const cwd = tempFolder();
      git(cwd, 'clone', remote, '.');
      return { cwd, env: { HOME: tempFolder() } };
    }
    return { remote, machine };
  }

  it('lose no work and repeat no comment, when killed at each stage and restarted', async () => {
    const {
      issues: [issue],
      meta,
      files,
    } = planned(cli.workspace, [{}]);
    initRepository(cli.write({ ...TINY, ...files }));
    const agent = scripted({ 'ENG-1': [edits('a'), finish(proofOf('a'))] });
    const answered: number[] = [];
    let stage: string;
    let isThinking = false;
    let release = () => {};
    // What is held back keeps each process from getting past its stage, however late the kill comes.
    cli.anthropic.respondWith((request) => {
      if (isForReader(request)) return agent(request);
      const isFirst = request.messages.length === 1;
      isThinking = stage === 'implementing' && !isFirst;
      if (stage === 'preparing' || isThinking) return ['Thinking', gate()];
      if (stage === 'proving') release = cli.linear.hold('commentUpdate');
      answered.push(request.messages.length);
      return agent(request);
    });

    // With a field, Linear does what is asked and its reply never arrives.
    const stages: [name: string, isReached: (log: string) => boolean, field?: string][] = [
      ['checking the base', (log) => log.includes('Checking what is there'), 'commentCreate'],
      ['claiming', () => claimsOf(issue).length > 0, 'commentCreate'],
      ['starting', () => issue.state.type === 'started', 'issueUpdate'],
      ['preparing', (log) => log.includes('ENG-1 Preparing')],
      ['implementing', () => isThinking],
      ['proving', (log) => log.includes('✓ Proof passes')],
      ['merging', (log) => log.includes('ENG-1 Merging'), 'commentCreate'],
      ['commenting', () => reportsOf(issue).length > 0, 'commentCreate'],
      ['setting Done', () => issue.state.type === 'completed', 'issueUpdate'],
      ['handing off', () => meta.comments.length > 0, 'commentCreate'],
    ];
    for (const [name, isReached, field] of stages) {
      stage = name;
      if (field) release = cli.linear.hold(field);
      const { child, printed, ended } = cli.start(RUN);
      await eventually(() => isReached(printed.stderr) || child.exitCode !== null, PATIENCE_MS);
      child.kill('SIGKILL');
      assert.equal((await ended).code, null, `It ended before ${name}:\n${printed.stderr}`);
      release();
      // The last restart comes at once, and has to see for itself that the owner is dead.
      if (name !== 'handing off') ageLocks(cli.env.HOME!);
    }
    const { code, stdout, stderr } = await cli.run(RUN);

    assert.deepEqual([code, stdout], [0, 'ENG-1 Issue 1: Done\n'], stderr);
    assert.deepEqual(
      [issue.state.name, claimsOf(issue).length, reportsOf(issue).length, meta.comments.length],
      ['Done', 1, 1, 1],
    );
    assert.deepEqual(answered, [1, 3], 'No reply is asked for twice');
    assert.equal(git(cli.folder, 'show', `${INTEGRATION}:src/a.txt`), 'a');
    assert.equal(git(cli.folder, 'rev-list', '--count', `main..${INTEGRATION}`), '1');
    assert.equal(git(cli.folder, 'worktree', 'list').split('\n').length, 1);
  });

  it('take each of 40 issues exactly once, when eight of them race', async () => {
    const { issues, files } = planned(
      cli.workspace,
      times(40, () => ({})),
    );
    const { machine } = bareRemote(files);
    const racers = times(4, machine).flatMap((shared) => [shared, shared]);
    const underWay = new Set<string>();
    // Nobody gets past a first issue until all eight have one.
    cli.anthropic.respondWith(async (request) => {
      underWay.add(subjectOf(request));
      await eventually(() => underWay.size >= 8, PATIENCE_MS);
      return finish();
    });

    const results = await Promise.all(racers.map((options) => cli.run([...RUN, '--json'], options)));

    const taken = results.map(({ stdout, stderr }) => {
      assert.equal(JSON.parse(stdout).reason, 'nothing_ready', stderr);
      return JSON.parse(stdout).issues.map(({ identifier, status }) => `${identifier} ${status}`);
    });
    assert.ok(taken.every(({ length }) => length > 0));
    assert.deepEqual(taken.flat().sort(), issues.map(({ identifier }) => `${identifier} waiting`).sort());
    assert.equal(cli.anthropic.requests.length, 40);
    for (const issue of issues) assert.deepEqual([claimsOf(issue).length, reportsOf(issue).length], [1, 1]);
  });

  it('work as a matrix on separate clones of one remote, and another machine goes on from Linear and git alone', async () => {
    const { issues, files } = planned(cli.workspace, [{}, {}, {}]);
    for (const blocker of issues.slice(0, 2)) cli.workspace.addRelation(blocker, 'blocks', issues[2]);
    const { remote, machine } = bareRemote(files);
    const main = git(remote, 'rev-parse', 'main');
    const asked = new Set<string>();
    cli.anthropic.respondWith(async (request) => {
      asked.add(subjectOf(request));
      await eventually(() => asked.size === 2, PATIENCE_MS);
      return scripted()(request);
    });
    const listed = async () =>
      JSON.parse(
        (await cli.run(['run', '--list', '--json', '--push', '--max-iterations', '10'], machine())).stdout,
      ).map(({ identifier }) => identifier);
    const job = (issue: string, ...more: string[]) =>
      cli.run(['run', '--issue', issue, '--push', '--isolated', ...more], machine());

    const matrix = await listed();
    assert.deepEqual(matrix, ['ENG-1', 'ENG-2']);
    for (const { code, stderr } of await Promise.all(matrix.map((issue) => job(issue)))) assert.equal(code, 0, stderr);
    assert.deepEqual(await listed(), ['ENG-3']);

    cli.anthropic.respondWith(() => ({ content: edits('c'), usage: { output_tokens: 200_000 } }));
    const cut = await job('ENG-3', '--budget', '1');
    assert.deepEqual([cut.code, cut.stdout], [1, 'ENG-3 Issue 3: Unfinished (throughline/eng-3)\n']);
    assert.match(cut.stderr, /reached its cap of \$1.00/);

    cli.anthropic.respondWith(scripted({ 'ENG-3': [finish(proofOf('c'))] }));
    const last = await cli.run([...RUN, '--push'], machine());
    assert.equal(last.code, 0, last.stderr);
    assert.match(
      JSON.stringify(cli.anthropic.requests.findLast((it) => !isForReader(it))),
      /Hand-off[^]*ENG-3 Issue 3: Unfinished[^]*An earlier attempt left work here/,
    );
    assert.deepEqual(
      filesOn(remote, INTEGRATION).filter((path) => path.startsWith('src')),
      ['src/base.txt', 'src/c.txt', 'src/eng-1.txt', 'src/eng-2.txt'],
    );
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['Done', 'Done', 'Done'],
    );
    assert.equal(git(remote, 'rev-parse', 'main'), main);
  });

  it('close, with no model, an issue whose machine died between its merge and Done', async () => {
    const {
      issues: [issue],
      files,
    } = planned(cli.workspace, [{}]);
    const { machine } = bareRemote(files);
    let release = () => {};
    cli.anthropic.respondWith((request) => {
      if (isForReader(request)) release = cli.linear.hold('commentCreate');
      return scripted()(request);
    });
    const { child, ended } = cli.start([...RUN, '--push'], machine());
    await eventually(() => reportsOf(issue).length > 0, PATIENCE_MS);
    child.kill('SIGKILL');
    await ended;
    release();
    const [claim] = claimsOf(issue);
    claim.body = claim.body.replace(/until \S+`/, 'until 2020-01-01T00:00:00Z`');

    const { code, stderr } = await cli.run([...RUN, '--push'], machine());

    assert.deepEqual(
      [code, issue.state.name, reportsOf(issue).length, cli.anthropic.requests.length],
      [0, 'Done', 1, 2],
      stderr,
    );
  });

  it('push nothing without --push, and keep what was written on Ctrl+C', async () => {
    const { issues, files } = planned(cli.workspace, [{}]);
    const { remote, machine } = bareRemote(files);
    const here = machine();
    const thinking = gate();
    cli.anthropic.script(write('draft.txt', 'Half'), ['Thinking', thinking]);
    const { child, ended } = cli.start(RUN, here);
    await thinking.reached;
    child.kill('SIGINT');

    assert.equal((await ended).code, 1);
    cli.anthropic.respondWith(scripted({ 'ENG-1': [[...edits('a'), finish(proofOf('a'))]] }));
    assert.equal((await cli.run(RUN, here)).code, 0);
    assert.ok(filesOn(here.cwd, INTEGRATION).includes('draft.txt'));
    assert.deepEqual([git(remote, 'branch', '--list', 'throughline/*'), claimsOf(issues[0]).length], ['', 1]);
  });
});
