import { git, tempFolder } from '../../support/temp';
import type { Bare } from './bare';
import { type MergeMethod, nextId, type Pull } from './pull';

export type Role = 'admin' | 'maintain' | 'write' | 'triage' | 'read';
type CheckRun = { id: number; commit: string; name: string; conclusion: string | null; app: string; log?: string };
type CommitStatus = { commit: string; context: string; state: string; description: string | null };

/** A repository on GitHub. Tests arrange it through its fields and methods, and assert on its lists. */
export class Repository {
  id = nextId();
  formerNames: string[] = [];
  parent?: Repository;
  isPrivate = false;
  defaultBranch = 'main';
  /** By login. Anyone else may read a public repository. */
  collaborators: Record<string, Role> = { demo: 'write', teammate: 'maintain' };
  mergeMethods: MergeMethod[] = ['merge', 'squash', 'rebase'];
  /** What a merge needs. With `queue`, it waits there until a test calls the pull request's `merge`. */
  rules = { approval: false, checks: [] as string[], upToDate: false, queue: false };
  pulls: Pull[] = [];
  checkRuns: CheckRun[] = [];
  statuses: CommitStatus[] = [];

  constructor(
    private site: string,
    /** `owner/name`. */
    public name: string,
    readonly bare: Bare,
  ) {}

  get owner() {
    return this.name.split('/')[0];
  }

  get url() {
    return `${this.site}/${this.name}`;
  }

  rename(name: string) {
    this.formerNames.push(this.name);
    this.name = name;
  }

  roleOf(login: string): Role | undefined {
    return login === this.owner ? 'admin' : (this.collaborators[login] ?? (this.isPrivate ? undefined : 'read'));
  }

  canWrite(login: string) {
    return ['admin', 'maintain', 'write'].includes(this.roleOf(login) ?? '');
  }

  /** Makes this a remote of a checkout. */
  addAsRemote(folder: string, remote = 'origin') {
    git(folder, 'remote', 'add', remote, `${this.url}.git`);
    // Not over HTTP: this process serves that, and would wait for itself.
    git(folder, 'fetch', '--quiet', this.bare.folder, `+refs/heads/*:refs/remotes/${remote}/*`);
    git(folder, 'remote', 'set-head', remote, this.defaultBranch);
    return folder;
  }

  /** A new checkout whose `origin` is this. */
  clone() {
    const folder = tempFolder();
    const identity = ['--config=user.name=Demo user', '--config=user.email=demo@example.com'];
    git(folder, 'clone', '--quiet', ...identity, this.bare.folder, '.');
    git(folder, 'remote', 'set-url', 'origin', `${this.url}.git`);
    return folder;
  }

  /** Starts a job of Actions, or another app's check run. It replaces an earlier one of its name. */
  startCheck(commit: string, name = 'test', app = 'github-actions'): CheckRun {
    this.checkRuns = this.checkRuns.filter((it) => it.commit !== commit || it.name !== name);
    this.checkRuns.push({ id: nextId(), commit, name, app, conclusion: null });
    return this.checkRuns.at(-1)!;
  }

  /** Finishes CI red or green. `output` is what the job's step printed. */
  finishCheck(commit: string, conclusion: string, { name = 'test', output = '', app = 'github-actions' } = {}) {
    const ending = conclusion === 'failure' ? ['##[error]Process completed with exit code 1.'] : [];
    const lines = [
      ...['##[group]Run actions/checkout@v5', 'Syncing repository', '##[endgroup]'],
      ...[`##[group]Run npm ${name}`, '##[endgroup]', ...output.split('\n'), ...ending],
      ...['Post job cleanup.', 'Cleaning up orphan processes'],
    ];
    const log = `\uFEFF${lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join('')}`;
    return Object.assign(this.startCheck(commit, name, app), { conclusion, log });
  }

  /** A commit status, as CI outside GitHub reports. */
  setStatus(commit: string, context: string, state: string, description: string | null = null) {
    this.statuses = this.statuses.filter((it) => it.commit !== commit || it.context !== context);
    this.statuses.push({ commit, context, state, description });
  }

  hasPassed(commit: string, name: string) {
    return (
      this.checkRuns.some((it) => it.commit === commit && it.name === name && it.conclusion === 'success') ||
      this.statuses.some((it) => it.commit === commit && it.context === name && it.state === 'success')
    );
  }

  /** The templates on the default branch. */
  templates() {
    const paths = this.bare.git('ls-tree', '-r', '--name-only', this.defaultBranch).split('\n');
    return paths
      .filter((path) => /^(\.github\/|docs\/)?pull_request_template(\/[^/]+)?\.(md|txt)$/i.test(path))
      .map((path) => ({
        filename: path.split('/').pop(),
        body: this.bare.git('show', `${this.defaultBranch}:${path}`),
      }));
  }
}
