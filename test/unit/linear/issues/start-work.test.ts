import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findRepositories } from '../../../../src/git/repository';
import { issueOfBranch, startWork } from '../../../../src/linear/issues/start-work';
import { git, gitRepository, initRepository, tempFolder, writeFiles } from '../../../support/temp';
import { assertFails, until } from '../client/setup';
import { useSessions } from './setup';

describe('Start work', () => {
  const t = useSessions();
  const unasked = () => assert.fail('Nothing should be asked.');
  let folder: string;
  let issue: ReturnType<typeof t.workspace.addIssue>;

  beforeEach(() => {
    folder = gitRepository({ 'a.txt': 'one\n' });
    const states = [
      { name: 'Offen', type: 'unstarted' },
      { name: 'Review', type: 'started', position: 2 },
      { name: 'Doing', type: 'started', position: 1 },
    ];
    t.workspace.addTeam({ key: 'OPS' });
    issue = t.workspace.addIssue({ team: t.workspace.addTeam({ states }), title: 'Add tokens', assignee: null });
  });

  const questions = { whetherToStart: unasked, whichRepository: unasked, whatOfUncommittedWork: unasked };
  const start = async (answers = {}, folders = [folder], unsaved?) =>
    startWork(await t.synced(), issue.id, await findRepositories(folders), { ...questions, ...answers }, unsaved);
  const answering = (answer) => ({ whatOfUncommittedWork: async () => answer });
  const branch = (of = folder) => git(of, 'branch', '--show-current');
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const assertUntouched = () => assert.deepEqual([branch(), issue.state.name, issue.assignee], ['main', 'Offen', null]);

  function commitOn(name: string, files) {
    git(folder, 'switch', '--create', name);
    writeFiles(folder, files);
    git(folder, 'add', '--all');
    git(folder, 'commit', '--message=Work');
    git(folder, 'switch', 'main');
  }

  it('assigns me, picks the team’s first started state and creates Linear’s branch, asking nothing', async () => {
    await start();
    assert.deepEqual([issue.assignee, issue.state.name], [t.workspace.viewer, 'Doing']);
    assert.equal(branch(), 'demo/eng-1-add-tokens');
  });

  it('reuses the branch, and leaves an issue that is in review where it is', async () => {
    commitOn(issue.branchName, { 'a.txt': 'earlier\n' });
    t.workspace.updateIssue(issue, { state: 'Review', assignee: t.workspace.viewer });
    assert.equal((await start())?.branch?.how, 'reused');
    assert.deepEqual([read('a.txt'), t.sent('issueUpdate').length], ['earlier\n', 0]);
  });

  it('reuses the branch from before the issue was renamed, and not that of an issue with a longer number', async () => {
    commitOn('demo/eng-1-first-title', { 'a.txt': 'earlier\n' });
    commitOn('demo/eng-12-other', { 'a.txt': 'other\n' });
    git(folder, 'switch', 'demo/eng-12-other');
    assert.equal((await start())?.branch?.how, 'reused');
    assert.deepEqual([branch(), read('a.txt')], ['demo/eng-1-first-title', 'earlier\n']);
  });

  it('tracks the branch when only the remote has it', async () => {
    commitOn(issue.branchName, { 'a.txt': 'pushed\n' });
    const clone = tempFolder();
    git(clone, 'clone', folder, '.');
    await start({}, [clone]);
    assert.equal(git(clone, 'rev-parse', '--abbrev-ref', '@{upstream}'), `origin/${issue.branchName}`);
  });

  for (const other of ['demo/eng-7-other', 'demo/ops-7-other']) {
    it(`starts from the default branch when another issue’s branch, ${other}, is checked out`, async () => {
      commitOn(other, { 'a.txt': 'other\n' });
      git(folder, 'switch', other);
      assert.equal((await start())?.branch?.base, 'main');
      assert.deepEqual([branch(), read('a.txt')], [issue.branchName, 'one\n']);
    });
  }

  it('asks about uncommitted work, and changes nothing if I cancel', async () => {
    writeFiles(folder, { 'new.txt': 'mine\n' });
    assert.equal(await start(answering(undefined)), undefined);
    assertUntouched();
  });

  it('brings uncommitted work along', async () => {
    writeFiles(folder, { 'a.txt': 'mine\n' });
    await start(answering('bring'));
    assert.deepEqual([branch(), read('a.txt')], [issue.branchName, 'mine\n']);
  });

  it('stashes uncommitted work, new files included', async () => {
    writeFiles(folder, { 'a.txt': 'mine\n', 'new.txt': 'new\n' });
    await start(answering('stash'));
    assert.equal(git(folder, 'status', '--porcelain'), '');
    git(folder, 'stash', 'pop');
    assert.deepEqual([read('a.txt'), read('new.txt')], ['mine\n', 'new\n']);
  });

  it('refuses, naming the file, when the branch would overwrite my work', async () => {
    commitOn(issue.branchName, { 'a.txt': 'theirs\n' });
    writeFiles(folder, { 'a.txt': 'mine\n' });
    await assertFails(start(answering('bring')), 'refused', /a\.txt/);
    assert.equal(read('a.txt'), 'mine\n');
    assertUntouched();
  });

  it('does not overwrite an ignored file, and gives back what it had stashed', async () => {
    commitOn(issue.branchName, { 'local.json': 'theirs\n' });
    writeFiles(folder, { '.git/info/exclude': 'local.json\n', 'local.json': 'mine\n', 'a.txt': 'staged\n' });
    git(folder, 'add', 'a.txt');
    await assertFails(start(answering('stash')), 'refused', /local\.json/);
    assert.deepEqual([read('local.json'), git(folder, 'status', '--porcelain')], ['mine\n', 'M  a.txt']);
    assertUntouched();
  });

  it('leaves a merge that is under way alone', async () => {
    commitOn('side', { 'b.txt': 'side\n' });
    git(folder, 'merge', '--no-ff', '--no-commit', 'side');
    await assertFails(start(answering('stash')), 'refused', /merge is under way/);
    assert.ok(git(folder, 'rev-parse', 'MERGE_HEAD'));
  });

  it('refuses a branch name that git would take for something else', async () => {
    for (issue.branchName of ['--detach', '@{-1}', 'two words'])
      await assertFails(start(), 'refused', /does not allow/);
    assertUntouched();
  });

  it('asks which repository when a folder holds several', async () => {
    const parent = tempFolder({ 'api/a': '', 'web/a': '', 'notes/a': '' });
    const [api, web] = ['api', 'web'].map((name) => initRepository(join(parent, name)));
    await start({ whichRepository: async (all) => all.find(({ root }) => root === web) }, [parent]);
    assert.deepEqual([branch(api), branch(web)], ['main', issue.branchName]);
  });

  it('works with no repository, and in one with no commit', async () => {
    const empty = tempFolder();
    assert.equal((await start({}, [empty]))?.branch, undefined);
    assert.equal(issue.state.name, 'Doing');
    git(empty, 'init');
    await start({}, [empty]);
    assert.equal(branch(empty), issue.branchName);
  });

  it('makes the branch offline and tells Linear later', async () => {
    t.workspace.updateIssue(issue, { assignee: t.workspace.viewer });
    await t.synced();
    t.linear.goOffline();
    assert.equal((await start())?.waiting?.kind, 'offline');
    assert.equal(branch(), issue.branchName);
    t.linear.goOnline();
    await t.synced();
    assert.equal(issue.state.name, 'Doing');
  });

  it('makes the branch while Linear hangs, and holds the change if a teammate has taken the issue', async () => {
    t.workspace.updateIssue(issue, { assignee: t.workspace.viewer });
    await t.synced();
    t.workspace.updateIssue(issue, { assignee: t.workspace.addUser({ name: 'Sam' }) });
    const release = t.linear.hold();
    const session = await t.open();
    const started = await startWork(session, issue.identifier, await findRepositories([folder]), questions);
    assert.deepEqual(
      [started?.waiting?.kind, branch(), session.assigned()?.[0].state.name],
      ['unavailable', issue.branchName, 'Doing'],
    );
    release();
    await session.outbox.flush();
    assert.match(session.unsent()[0].failure!.message, /now assigned to Sam/);
    assert.equal(issue.state.name, 'Offen');
  });

  it('asks about an issue that is a teammate’s, closed or in the trash, and says what will change', async () => {
    const team = t.workspace.teams[0];
    const asked: string[] = [];
    const answer = (yes: boolean) => ({
      whetherToStart: async (question, effects) => asked.push([question, ...effects].join(' ')) > 0 && yes,
    });
    issue = t.workspace.addIssue({ team, state: 'In Review', assignee: t.workspace.addUser({ name: 'Sam' }) });
    assert.equal(await start(answer(false)), undefined);
    issue = t.workspace.addIssue({ team, state: 'Done' });
    assert.equal(await start(answer(false)), undefined);
    assert.deepEqual([branch(), t.sent('issueUpdate')], ['main', []]);
    issue = t.workspace.addIssue({ team, assignee: null });
    t.workspace.trashIssue(issue);
    await start(answer(true));
    assert.deepEqual(asked, [
      'OPS-1 is assigned to Sam. Start work on it? It will be assigned to you instead of Sam.',
      'OPS-2 is Done. Start work on it? It will move from Done to In Progress.',
      'OPS-3 is in the trash. Start work on it? It will be restored from the trash. It will move from Todo to In Progress. It will be assigned to you.',
    ]);
    assert.deepEqual([issue.trashed, issue.state.name, branch()], [null, 'In Progress', issue.branchName]);
  });

  it('keeps the commits of a detached HEAD on a branch', async () => {
    commitOn(issue.branchName, { 'b.txt': 'earlier\n' });
    git(folder, 'switch', '--detach');
    git(folder, 'commit', '--allow-empty', '--message=Loose');
    const keptOn = (await start())?.branch?.keptOn;
    assert.deepEqual([branch(), git(folder, 'log', '-1', '--format=%s', keptOn!)], [issue.branchName, 'Loose']);
  });

  it('counts unsaved typing as work, and saves it before it is stashed', async () => {
    const unsaved = { exist: () => true, save: async () => writeFileSync(join(folder, 'a.txt'), 'typed\n') };
    assert.equal((await start(answering('stash'), [folder], unsaved))?.branch?.stashed, true);
    assert.deepEqual([read('a.txt'), git(folder, 'show', 'stash:a.txt')], ['one\n', 'typed']);
  });

  describe('with changes on another issue’s branch', () => {
    const other = 'demo/eng-7-other';
    const lines = (first: string, last: string) => `${first}\n${'same\n'.repeat(8)}${last}\n`;
    const status = () => git(folder, 'status', '--porcelain');
    beforeEach(() => {
      folder = gitRepository({ 'a.txt': lines('first', 'last'), 'b.txt': 'b\n' });
      commitOn(other, { 'a.txt': lines('theirs', 'last') });
      git(folder, 'switch', other);
      writeFiles(folder, { 'new.txt': 'new\n', 'b.txt': 'staged\n' });
      git(folder, 'add', 'b.txt');
    });

    for (const place of [[other], ['--detach', other]]) {
      it(`brings the changes and not the commits, from ${place.join(' ')}`, async () => {
        git(folder, 'switch', ...place);
        writeFiles(folder, { 'a.txt': lines('theirs', 'mine') });
        const before = status();
        await start(answering('bring'));
        assert.deepEqual([branch(), git(folder, 'rev-list', 'main..HEAD')], [issue.branchName, '']);
        assert.deepEqual([read('a.txt'), status(), git(folder, 'stash', 'list')], [lines('first', 'mine'), before, '']);
      });
    }

    it('changes nothing when they build on those commits', async () => {
      writeFiles(folder, { 'a.txt': lines('mine', 'last') });
      const picture = () => [branch(), status(), read('a.txt'), git(folder, 'for-each-ref'), issue.state.name];
      const before = picture();
      await assertFails(start(answering('bring')), 'refused', /changes to a\.txt conflict/);
      assert.deepEqual(picture(), before);
    });

    it('keeps the text of a file that I took out of git', async () => {
      writeFiles(folder, { 'a.txt': lines('theirs', 'mine'), 'b.txt': 'private\n' });
      git(folder, 'rm', '--cached', '--force', 'b.txt');
      await start(answering('bring'));
      assert.equal(read('b.txt'), 'private\n');
    });

    it('starts from the remote’s default branch when there is no local one', async () => {
      git(folder, 'update-ref', 'refs/remotes/origin/main', 'main');
      git(folder, 'branch', '--delete', 'main');
      assert.equal((await start(answering('bring')))?.branch?.base, 'origin/main');
      assert.equal(read('a.txt'), lines('first', 'last'));
    });
  });

  it('gives git’s reason when it will not open the repository, and leaves Linear alone', async () => {
    process.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1';
    await assertFails(start(), 'refused', /dubious ownership.*safe\.directory/).finally(
      () => delete process.env.GIT_TEST_ASSUME_DIFFERENT_OWNER,
    );
    const orphan = tempFolder({ '.git': 'gitdir: ./gone\n' });
    await assertFails(start({}, [orphan]), 'refused', /gone/);
    assertUntouched();
  });

  it('knows a branch’s issue, and tells Linear of no other branch', async () => {
    const session = await t.synced();
    const of = async (name: string) => (await issueOfBranch(session, name))?.id;
    assert.deepEqual([await of('main'), await of('secret-plan-2')], [undefined, undefined]);
    assert.equal(t.sent('issueVcsBranchSearch').length, 0);
    assert.deepEqual([await of(issue.branchName), await of('fix/ENG-1_again')], [issue.id, issue.id]);
    assert.equal(await of('eng-99'), undefined);
  });

  it('notices a branch that was switched elsewhere', async () => {
    const [repository] = await findRepositories([folder]);
    let hasChanged = false;
    const stop = repository.watchBranch(() => (hasChanged = true));
    git(folder, 'switch', '--create', 'other');
    await until(() => hasChanged).finally(stop);
    assert.equal(await repository.currentBranch(), 'other');
  });
});
