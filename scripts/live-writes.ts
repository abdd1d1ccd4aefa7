import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LinearGraphQLClient } from '@linear/sdk';
import { Jimp } from '../src/agent/jimp';
import { createApp, keylessEnv } from '../src/app/app';
import { unlessNotFound } from '../src/base/failure';
import { gitIn } from '../src/base/git';
import { codeBlock, escapeMarkdown, isSameMarkdown, paragraphs } from '../src/base/markdown';
import { createStore } from '../src/base/storage/store';
import type { Host } from '../src/cli/host';
import { createGitHubAccess } from '../src/github/access';
import { connect } from '../src/github/client/client';
import { findPull, pullSchema, readRepository } from '../src/github/client/pulls';
import type { Proposal } from '../src/github/opening/open';
import { transfer } from '../src/github/opening/transfer';
import { namedTeam } from '../src/plan/target';
import type { Attempt } from '../src/runs/records';
import { claimIdAfter, claimsOn, claimText } from '../src/runs/scheduling/claim';
import type { Checks } from './live-checks';

/** Each is noted before its write is sent, since a write whose reply is lost may have landed. They run last first. */
export type CleanUps = [title: string, run: () => Promise<unknown>][];

const TITLE = 'Throughline live test';
const MARKDOWN = paragraphs(
  '### A heading',
  escapeMarkdown('See README.md, @nobody, #1 and a_b * [c] <d>.'),
  '* [A link](https://example.com/a_b)\n* **Bold** and `code`',
  codeBlock('const a = "<b>";', 'ts'),
);

/** Writes to one new issue in the team, and to nothing else. */
export function linearWrites(host: Host, teamKey: string, cleanUps: CleanUps): Checks {
  const id = randomUUID();
  const connected = async () => (await host.linear()).tracker;

  async function trash(): Promise<void> {
    const tracker = await connected();
    if (!(await unlessNotFound(tracker.issue(id)))) return;
    const { url, key, fetch } = host.keys.endpoint('linear');
    const client = new LinearGraphQLClient(url, { headers: { Authorization: key }, redirect: 'manual', fetch });
    await client.rawRequest('mutation ($id: String!) { issueDelete(id: $id) { success } }', { id });
    assert.ok((await tracker.issue(id)).archivedAt, 'It is still there');
  }

  return {
    'An issue and a comment that are sent twice with one id exist once': async () => {
      const tracker = await connected();
      const fields = { teamId: namedTeam(await tracker.teams(), teamKey).id, title: TITLE };
      cleanUps.push([`The issue “${TITLE}” is deleted`, trash]);
      const { identifier } = await tracker.createIssue(id, fields);
      assert.equal((await tracker.createIssue(id, fields)).identifier, identifier);
      const commentId = randomUUID();
      await tracker.createComment(commentId, id, 'First');
      assert.equal((await tracker.createComment(commentId, id, 'Second')).body, 'First');
      assert.equal((await tracker.issueDetail(id)).comments.filter(({ body }) => /First|Second/.test(body)).length, 1);
      return identifier;
    },
    'Markdown is read back as it was written': async () => {
      const tracker = await connected();
      const comment = await tracker.createComment(randomUUID(), id, MARKDOWN);
      await tracker.updateIssue(id, { description: MARKDOWN });
      for (const stored of [(await tracker.comment(comment.id))?.body, (await tracker.issue(id)).description]) {
        assert.ok(isSameMarkdown(stored ?? '', MARKDOWN), `Linear stored ${JSON.stringify(stored)}`);
      }
    },
    'Of two runs that claim an issue at once, one gets it': async () => {
      const tracker = await connected();
      const claimId = claimIdAfter(await tracker.issue(id), undefined);
      const attempts = [1, 2].map(() => ({ id: randomUUID(), branch: 'throughline/live', step: 'claim' }) as Attempt);
      const [one, other] = await Promise.all(
        attempts.map((attempt) => tracker.createComment(claimId, id, claimText(attempt, 'live'))),
      );
      assert.equal(one.body, other.body, 'Each saw a claim of its own');
      const claims = async () => claimsOn(await tracker.issueDetail(id));
      const [claim] = await claims();
      const winner = attempts.find((attempt) => attempt.id === claim?.workId);
      assert.ok(winner && claim.status === 'live', `The claim reads ${JSON.stringify(one.body)}`);
      await tracker.updateComment(claimId, claimText(winner, 'ended', undefined, one.body));
      assert.equal((await claims())[0].status, 'ended');
    },
    'A screenshot is uploaded, and comes back': async () => {
      const tracker = await connected();
      // An upload cannot be deleted, so none is made unless the issue was.
      await tracker.issue(id);
      const jpeg = await new Jimp({ width: 8, height: 8, color: 0x336699ff }).getBuffer('image/jpeg');
      const address = await tracker.uploadJpeg(jpeg.toString('base64'));
      await tracker.createComment(randomUUID(), id, `![A screenshot](${address})`);
      assert.equal((await tracker.image(address)).mediaType, 'image/jpeg');
    },
  };
}

/** Writes to one new branch of the repository and its pull request, and to nothing else. */
export function gitHubWrites(host: Host, repository: string, cleanUps: CleanUps): Checks {
  // GITHUB_REPOSITORY may name a real one.
  const variable = (name: string) => (name === 'GITHUB_REPOSITORY' ? repository : host.keys.github.variable(name));
  const branch = `throughline/live-${randomUUID().slice(0, 8)}`;

  async function openTwice(): Promise<string> {
    const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'throughline-live-')));
    cleanUps.push(['The temporary clone is removed', async () => rmSync(scratch, { recursive: true })]);
    const folder = join(scratch, 'clone');
    mkdirSync(folder);
    const app = createApp({
      settings: host.setting,
      credentials: { ...host.credentials, github: { variable } },
      roots: () => [{ name: 'clone', path: folder }],
      store: createStore(join(scratch, 'data')),
      dist: host.dist,
    });
    const env = keylessEnv(app.credentials);
    const access = createGitHubAccess(
      { variable },
      () => env,
      () => [folder],
    );
    const server = access.usualServer();
    const token = await access.token(server);
    const client = connect(server.api, token, host.keys.network.fetch)(repository);
    const { name, defaultBranch } = await readRepository(client);
    const login = { url: `${server.site}/${name}.git`, token };

    const git = gitIn(folder, { env, settings: ['user.name=Throughline', 'user.email=throughline@localhost'] });
    await git(['init', '--quiet']);
    await git(['remote', 'add', 'origin', login.url]);
    const pulls = await app.pullRequests(folder);
    await git(['checkout', '--quiet', '-b', branch, await pulls.fetch('base', defaultBranch)]);
    writeFileSync(join(folder, 'throughline-live-test.txt'), `${branch}\n`);
    await git(['add', '--force', 'throughline-live-test.txt']);
    await git(['commit', '--quiet', '--no-gpg-sign', '--message', TITLE]);

    async function close(): Promise<void> {
      const pull = await findPull(client, `${name.split('/')[0]}:${branch}`);
      if (pull?.state !== 'open') return;
      await client.rest('PATCH /pulls/{pull_number}', { pull_number: pull.number, state: 'closed' }, pullSchema);
    }
    async function deleteBranch(): Promise<void> {
      const [route, ref] = [{ git, env, remote: 'origin', login }, `refs/heads/${branch}`];
      const isThere = (await transfer(route, ['ls-remote'], ref, branch)).includes(ref);
      if (isThere) await transfer(route, ['push'], `:${ref}`, branch);
    }
    cleanUps.push([`The branch ${branch} is deleted`, deleteBranch], ['The pull request is closed', close]);

    async function open(summary: string) {
      const report = { summary, checks: [] };
      const proposal: Proposal = { branch, issues: [], origin: { kind: 'user' }, title: TITLE, report };
      const opened = await pulls.open(proposal);
      assert.ok(opened.outcome !== 'pushed', 'It was not taken for a repository on GitHub');
      return opened;
    }
    const [first, second] = [await open('First.'), await open('Second.')];
    const { number, url } = first.pullRequest;
    assert.deepEqual([first.outcome, second.outcome, second.pullRequest.number], ['opened', 'updated', number]);
    assert.equal((await pulls.refresh(number, { fresh: true })).pullRequest.state, 'open');
    const comment = () => pulls.comment(number, 'live', 'A comment.');
    assert.equal(await comment(), await comment(), 'The comment was posted twice');
    await pulls.feedback(number);
    return url;
  }
  return { 'A pull request that is opened and commented on twice has each once': openTwice };
}
