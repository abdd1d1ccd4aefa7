import assert from 'node:assert/strict';
import { gitIn } from '../../../src/base/git';
import { proposeBranch } from '../../../src/github/opening/branch-proposal';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { contentsOf, git, tempFolder, writeFiles } from '../../support/temp';
import { assertCode, commitIn, usePullRequests } from './setup';

describe('Opening a pull request', () => {
  const t = usePullRequests();
  const head = () => git(t.folder, 'rev-parse', 'HEAD');

  it('shows what it would send, then pushes, fills the template, links the issue and moves it to review', async () => {
    t.repository.bare.commit('main', {
      '.github/pull_request_template.md': '## Summary\n\n## Checklist\n- [ ] Docs\n',
    });
    const preview = await t.pulls.preview(t.proposal());
    assert.deepEqual([t.writes(), t.repository.bare.tip('eng-1')], [[], undefined]);

    const pull = await t.open();
    assert.deepEqual([pull.title, pull.body, pull.base, pull.draft], [preview.title, preview.body, 'main', false]);
    assert.match(
      pull.body,
      /^## Summary\n[^]*Greets the user[^]*- \[ \] Docs[^]*npm test[^]*\$0\.42\n\nCloses ENG-1\n/,
    );
    assert.deepEqual([pull.commit, git(t.folder, 'rev-parse', '@{upstream}')], [head(), head()]);
    assert.deepEqual([t.issue.state.name, t.issue.attachments.map(({ url }) => url)], ['In Review', [pull.url]]);
    const [stored] = await (await t.restart()).list();
    assert.deepEqual(
      [stored.url, stored.branch, stored.origin.kind, stored.state],
      [pull.url, 'eng-1', 'chat', 'open'],
    );
  });

  it('gives one pull request and one link after lost replies, and for two processes at once', async () => {
    t.github.failNext('drop-reply', { on: 'git/git-receive-pack' });
    t.github.failNext('drop-reply', { on: 'pulls/create' });
    t.linear.failNext('drop-reply', { on: 'attachmentLinkURL' });
    const other = await t.restart();
    const results = await Promise.all([t.pulls, t.pulls, other].map((it) => it.open(t.proposal())));
    assert.ok(results.every((it) => it['pullRequest'].number === 1 && !it['linearFailure']));
    assert.deepEqual([t.repository.pulls.length, t.issue.attachments.length, (await other.list()).length], [1, 1, 1]);
  });

  it('finds the pull request that was made as the network went down', async () => {
    t.github.failNext('drop-reply-and-go-offline', { on: 'pulls/create' });
    await assert.rejects(t.open(), /GitHub cannot be reached/);
    t.github.goOnline();
    assert.equal((await (await t.restart()).open(t.proposal())).outcome, 'updated');
    assert.deepEqual([t.repository.pulls.length, t.issue.state.name], [1, 'In Review']);
  });

  it('keeps unproven work a draft, and makes it ready with what a person wrote still there', async () => {
    const pull = await t.open({ report: { summary: 'A try.', checks: [], unproven: 'No test failed before.' } });
    assert.deepEqual([pull.draft, t.issue.state.name, t.issue.attachments.length], [true, 'In Progress', 1]);
    assert.match(pull.body, /Not proven.* No test failed before/);

    pull.edit({ title: 'My title', body: `Deploy on Monday.\r\n\r\n${pull.body.replaceAll('\n', '\r\n')}` });
    commitIn(t.folder, { 'test.txt': 'test\n' });
    t.github.failNext('drop-reply', { on: 'graphql/Ready' });
    await t.open();
    assert.deepEqual(
      [pull.draft, pull.title, pull.commit, t.issue.state.name],
      [false, 'My title', head(), 'In Review'],
    );
    assert.match(pull.body, /^Deploy on Monday[^]*Greets the user/);
    assert.doesNotMatch(pull.body, /Not proven|A try/);

    pull.edit({ draft: true });
    t.github.requests.length = 0;
    await t.open();
    assert.deepEqual([pull.draft, t.writes()], [true, []]);
  });

  it('names each refusal of a push, loses nothing, and works once it is mended', async () => {
    const { bare } = t.repository;
    const readOnly = await t.restart({ GH_TOKEN: t.github.addToken({ canWrite: false }) });
    await assertCode(readOnly.open(t.proposal()), 'github_read_only', /GH_TOKEN may not write to origin/);
    const expired = await t.restart({ GH_TOKEN: 'ghp_expired' });
    await assertCode(expired.open(t.proposal()), 'github_sign_in', /rejected the token from GH_TOKEN/);
    bare.protect('release');
    await assertCode(t.open({ branch: 'release', commit: head() }), 'protected_branch', /through a pull request/);
    await assert.rejects(t.open({ branch: 'main', commit: head() }), /needs a branch of its own/);
    bare.rejectPushes('error: GH001: Large files detected.');
    await assertCode(t.open(), 'push_rejected', /Large files detected/);
    bare.rejectPushes();

    const theirs = bare.commit('eng-1', { 'theirs.txt': 'theirs\n' });
    await assertCode(t.open(), 'branch_behind');
    assert.deepEqual([bare.tip('eng-1'), t.repository.pulls, t.issue.attachments], [theirs, [], []]);
    git(t.folder, 'merge', '--no-edit', await t.pulls.fetch('head', 'eng-1'));
    assert.equal((await t.open()).commit, head());
    await assertCode(t.open({ branch: 'empty', commit: 'main' }), 'no_commits');
  });

  it('says when a rate limit ends, and sends nothing until then', async () => {
    const { core } = t.github.quota;
    core.used = core.limit;
    await assert.rejects(t.open(), (error) => error['info'].retryAt === core.reset * 1000);
    await assertCode(t.open(), 'github_rate_limit');
    assert.equal(t.github.requests.length, 1);

    core.used = 0;
    for (const fault of ['secondary-rate-limit-403', 'secondary-rate-limit-429'] as const) {
      t.github.failNext(fault, { on: 'pulls/create' });
      await assertCode((await t.restart()).open(t.proposal()), 'github_rate_limit');
    }
    assert.equal((await (await t.restart()).open(t.proposal())).outcome, 'opened');
  });

  it('keeps the token from hooks, helpers, files and the body, whatever login git has stored', async () => {
    const ran = join(tempFolder(), 'ran');
    writeFiles(t.folder, { '.git/hooks/pre-push': `#!/bin/sh\ntouch ${ran}\n` });
    chmodSync(join(t.folder, '.git/hooks/pre-push'), 0o755);
    git(t.folder, 'config', 'credential.helper', `!touch ${ran}`);
    git(t.folder, 'config', `http.${t.github.url}/.extraHeader`, `Authorization: Basic ${btoa('x:stale')}`);
    const pull = await t.open({ report: { summary: `It used ${t.github.token}.`, checks: [] } });

    assert.match(pull.body, /It used \[redacted/);
    assert.ok(!existsSync(ran) && t.github.requests.every(({ token }) => token === t.github.token));
    const written = JSON.stringify([contentsOf(t.folder), contentsOf(t.data)]);
    assert.ok(![t.github.token, btoa(`x-access-token:${t.github.token}`)].some((it) => written.includes(it)));
  });

  it('pushes to a fork, even a renamed one, and opens the pull request upstream', async () => {
    delete t.repository.collaborators.demo;
    const fork = t.github.fork(t.repository);
    git(t.folder, 'remote', 'rename', 'origin', 'upstream');
    fork.addAsRemote(t.folder);
    fork.rename('demo/my-app');
    const pull = await t.open();
    assert.deepEqual(
      [pull.head.repository.name, pull.commit, t.repository.bare.tip('eng-1')],
      [fork.name, head(), undefined],
    );
  });

  it('only pushes on another forge, and gives the address for the request', async () => {
    const address = 'git@gitlab.example.com:group/team/app.git';
    git(t.folder, 'remote', 'set-url', 'origin', address);
    git(t.folder, 'config', `url.${t.repository.bare.folder}.insteadOf`, address);
    const opened = await t.pulls.open(t.proposal());
    const url = 'https://gitlab.example.com/group/team/app/-/merge_requests/new?merge_request%5Bsource_branch%5D=eng-1';
    assert.deepEqual(opened, { outcome: 'pushed', remote: 'origin', url });
    assert.deepEqual([t.repository.bare.tip('eng-1'), t.github.requests], [head(), []]);
  });

  it('says once that it was closed, and opens no other for the same commits', async () => {
    (await t.open()).close();
    await Promise.all([t.pulls.refresh(1), (await t.restart()).refresh(1)]);
    assert.equal((await t.pulls.open(t.proposal())).outcome, 'ended');
    assert.match(t.issue.comments.map(({ body }) => body).join(), /^[^,]*#1.* was closed without being merged\.$/);

    commitIn(t.folder, { 'more.txt': 'more\n' });
    assert.equal((await t.pulls.open(t.proposal({ onlyUpdate: true }))).outcome, 'ended');
    assert.equal((await t.open()).number, 2);
  });

  it('opens no other for work that was merged with a teammate’s commit on top', async () => {
    const pull = await t.open();
    t.repository.bare.commit('eng-1', { 'more.txt': 'More\n' });
    pull.merge();
    t.repository.bare.git('branch', '--delete', '--force', 'eng-1');
    assert.deepEqual([(await t.pulls.open(t.proposal())).outcome, t.repository.pulls.length], ['ended', 1]);
  });

  it('keeps unproven work a draft after a commit by hand', async () => {
    const pull = await t.open({ report: { summary: 'Greets.', checks: [{ name: 'npm test', passed: false }] } });
    commitIn(t.folder, { 'more.txt': 'More\n' });
    const from = { git: gitIn(t.folder), tracker: t.connect(), known: await t.pulls.list() };
    await t.pulls.open(await proposeBranch(from, 'eng-1'));
    assert.deepEqual([pull.draft, pull.body.includes('Not proven')], [true, true]);
  });

  it('tells Linear later if it was away, and never again after a person has moved the issue', async () => {
    t.linear.goOffline();
    assert.equal((await t.pulls.open(t.proposal()))['linearFailure'].kind, 'offline');
    t.linear.goOnline();
    await t.pulls.refresh(1);
    assert.equal(t.issue.state.name, 'In Review');
    t.workspace.updateIssue(t.issue, { state: 'In Progress' });
    await t.open();
    assert.equal(t.issue.state.name, 'In Progress');
  });

  it('leaves the states to Linear’s integration where it has a rule, and only there', async () => {
    t.workspace.hasGitHubIntegration = true;
    t.workspace.addGitRule(t.issue.team, 'start', 'In Progress');
    t.workspace.addGitRule(t.issue.team, 'merge', 'In Review', '^release/.*');
    const pull = await t.open();
    assert.deepEqual(t.sent('issueUpdate'), []);
    pull.merge();
    await t.pulls.refresh(1);
    assert.equal(t.issue.state.name, 'Done');
  });
});
