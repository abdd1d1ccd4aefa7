import assert from 'node:assert/strict';
import { git } from '../../support/temp';
import { commitIn, useGitHub } from '../github/setup';
import { useCli } from './setup';

describe('throughline pr', () => {
  const t = useCli();
  const hub = useGitHub();

  function onBranch(branch: string) {
    const issue = t.workspace.addIssue({ title: 'Add a greeting', state: 'In Progress' });
    const repository = hub.github.addRepository();
    for (const message of ['feat: add a', 'fix: mend b']) repository.bare.commit('main', {}, { message });
    t.folder = repository.clone();
    git(t.folder, 'switch', '--quiet', '--create', branch);
    commitIn(t.folder, { 'greeting.txt': 'Hello\n' }, 'Greet\n\nPeople like it.\n\nSigned-off-by: Demo');
    Object.assign(t.env, hub.github.env);
    return { issue, repository };
  }

  it('opens a draft for the branch’s issue, and then updates it and makes it ready', async () => {
    const { issue, repository } = onBranch('me/eng-1-hello');
    t.write({ 'notes.txt': 'mine\n' });
    const first = await t.run(['pr', '--draft']);
    const [pull] = repository.pulls;
    assert.deepEqual([first.code, first.stdout], [0, `${pull?.url}\n`], first.stderr);
    assert.match(first.stderr, /uncommitted changes[^]*Opened draft pull request #1 for ENG-1/);
    assert.deepEqual([pull.title, pull.draft, issue.state.name], ['feat: add a greeting', true, 'In Progress']);
    assert.match(pull.body, /\nPeople like it\.\n\n<!--[^]*ran no checks[^]*Closes ENG-1/);

    const commit = commitIn(t.folder, {}, 'Add notes');
    assert.match((await t.run(['pr'])).stderr, /^Updated pull request #1/);
    assert.deepEqual([pull.commit, pull.draft, issue.state.name], [commit, false, 'In Review']);
    assert.match(pull.body, /- Greet\n- Add notes\n/);
  });

  it('says what is missing, and pushes nothing', async () => {
    const { repository } = onBranch('tidy-up');
    const noIssue = await t.run(['pr']);
    assert.match(noIssue.stderr, /tidy-up names no issue/);
    git(t.folder, 'branch', '--move', 'eng-1');
    const noToken = await t.run(['pr'], { env: { GH_TOKEN: '' } });
    assert.match(noToken.stderr, /not signed in to GitHub.* Set GH_TOKEN, or run gh auth login/);
    assert.deepEqual([noIssue.code, noToken.code, repository.bare.tip('eng-1')], [1, 1, undefined]);
  });

  it('makes one pull request and one link when it is killed after each write in turn', async () => {
    const { issue, repository } = onBranch('eng-1');
    const writes: string[] = [];
    for (let code = null; code === null;) {
      const { child, ended } = t.start(['pr']);
      const stop = hub.github.onRequest(({ isWrite, name }, moment) => {
        if (!isWrite || moment !== 'after') return;
        writes.push(name);
        child.kill('SIGKILL');
        return ended;
      });
      ({ code } = await ended);
      stop();
      assert.ok(!code && writes.length < 5);
    }
    assert.deepEqual(writes, ['git/git-receive-pack', 'pulls/create']);
    assert.deepEqual([repository.pulls.length, issue.attachments.length, issue.state.name], [1, 1, 'In Review']);
  });
});
