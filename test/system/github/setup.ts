import assert from 'node:assert/strict';
import { createStore } from '../../../src/base/storage/store';
import type { Proposal } from '../../../src/github/opening/open';
import type { PullRequests } from '../../../src/github/pull-requests';
import { type GitHubStandIn, startGitHub } from '../../stand-ins/github';
import type { Repository } from '../../stand-ins/github/repository';
import type { Issue } from '../../stand-ins/linear/workspace';
import { testApp } from '../../support/app';
import { cleanEnv, type Files, git, tempFolder, writeFiles } from '../../support/temp';
import { useLinear } from '../../unit/linear/client/setup';

/** A GitHub for the enclosing suite, emptied before each test. No request or reply may break its descriptions. */
export function useGitHub() {
  const context = { github: undefined as unknown as GitHubStandIn };
  before(async () => (context.github = await startGitHub()));
  beforeEach(() => context.github.reset());
  afterEach(() => assert.deepEqual(context.github.rejections, []));
  after(() => context.github.close());
  return context;
}

export function commitIn(folder: string, files: Files, message = 'Change some files') {
  writeFiles(folder, files);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', `--message=${message}`);
  return git(folder, 'rev-parse', 'HEAD');
}

export async function assertCode(promise: Promise<unknown>, code: string, message = /./) {
  await assert.rejects(promise, (error: Error & { info?: { code: string } }) => {
    assert.equal(error.info?.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
}

/** For each test: an issue in progress, a repository, and a checkout with one commit on the issue's branch. */
export function usePullRequests() {
  const hub = useGitHub();
  const t = Object.assign(useLinear(), {
    github: undefined as unknown as GitHubStandIn,
    repository: undefined as unknown as Repository,
    issue: undefined as unknown as Issue,
    pulls: undefined as unknown as PullRequests,
    folder: '',
    data: '',
    /** As a new process would make it, with the same stored data. */
    app: (variables: Record<string, string> = {}) =>
      testApp([t.folder], {
        store: createStore(t.data),
        tracker: async () => t.connect(),
        env: () => cleanEnv(variables),
        github: { variable: (name: string) => ({ ...t.github.env, ...variables })[name] },
      }),
    restart: (variables?: Record<string, string>) => t.app(variables).pullRequests(t.folder),
    proposal: (more: Partial<Proposal> = {}): Proposal => ({
      branch: 'eng-1',
      issues: [t.issue],
      origin: { kind: 'chat', id: 'a-chat' },
      title: 'Add a greeting',
      report: { summary: 'Greets the user.', checks: [{ name: 'npm test', passed: true }], costUsd: 0.42 },
      ...more,
    }),
    /** Opens the pull request, and gives it as GitHub has it. */
    async open(more?: Partial<Proposal>) {
      await t.pulls.open(t.proposal(more));
      return t.repository.pulls.at(-1)!;
    },
    writes: () => t.github.requests.filter(({ isWrite }) => isWrite).map(({ name }) => name),
  });

  beforeEach(async () => {
    t.github = hub.github;
    t.issue = t.workspace.addIssue({ title: 'Add a greeting', state: 'In Progress' });
    t.repository = t.github.addRepository();
    [t.folder, t.data] = [t.repository.clone(), tempFolder()];
    git(t.folder, 'switch', '--quiet', '--create', 'eng-1');
    commitIn(t.folder, { 'greeting.txt': 'Hello\n' });
    t.pulls = await t.restart();
  });
  return t;
}
