import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { commitOf, type Git, gitFailure, records } from '../base/git';
import { makeFolder, PRIVATE_FOLDER, unlessMissing } from '../base/storage/files';
import { lendKeys } from './filters';
import { commitTree, type UsersCheckout } from './signing';
import { stageAll } from './staging';
import { type Source, submoduleSources } from './submodule-sources';
import { type Submodules, submodulesOf } from './submodules';
import { PLAIN_MERGE } from './unattended';

/** A checkout of the program's own, outside the user's. */
export interface Worktree {
  /** The real paths of its top, and of the project's folder in it. */
  top: string;
  folder: string;
  isNew: boolean;
  /** A sentence for each submodule that it lacks, with the cause. */
  missing: string[];
  /** A sentence for each change that the latest `commit` could not take, with the cause. */
  uncommitted: string[];
  /** Commits all but the ignored files and the new ones to `leaveOut`. Gives the commit that it is then on. */
  commit(message: string, options: { leaveOut: (path: string) => boolean; evenIfEmpty?: boolean }): Promise<string>;
  /** Starts a merge, which `commit` completes. Gives the files that are left with conflicts. */
  merge(commit: string, options?: string[]): Promise<string[]>;
  /** Puts a worktree that is on no branch at another commit. Files that neither has stay. */
  moveTo(commit: string): Promise<void>;
  /** What differs from its commit, ignored or not. A folder with no tracked file is given as one path. */
  leftovers(): Promise<string[]>;
}

/** Where a project lies in its repository. */
export interface Layout extends UsersCheckout {
  commonDir: string;
  /** For git in a worktree, whose files must not choose a server. */
  worktreeSettings(): Promise<string[]>;
  /** The project's folder within the repository: empty, or ending in a slash. */
  prefix: string;
  /** Between git's paths, which start at the top, and ours, which start at the project's folder. */
  fromTop(path: string): string;
  toTop(path: string): string;
}

export interface Worktrees {
  /** The worktree of that name, or else a new one: on the branch, which starts at `start` if it is new, or on none. */
  worktree(name: string, start: string, branch?: string): Promise<Worktree>;
  worktreeNames(): Promise<string[]>;
  removeWorktree(name: string): Promise<void>;
}

const FOR_GOOD = { recursive: true, force: true, maxRetries: 3 };

export function worktreesIn(home: string, layout: Layout): Worktrees {
  const { git, commonDir } = layout;
  const project: Source = { git, gitAt: layout.gitAt, gitDir: layout.gitDir, folder: layout.top, commit: 'HEAD' };
  const findSource = submoduleSources(layout.top, `${home}-submodules`, layout.env);

  async function topOf(name: string): Promise<string> {
    makeFolder(home, PRIVATE_FOLDER);
    return join(await realpath(home), name);
  }

  /** From git's own records, since the worktree's `.git` file lies where the model works. */
  async function gitDirOf(top: string): Promise<string | undefined> {
    const folder = join(commonDir, 'worktrees');
    for (const name of (await unlessMissing(readdir(folder))) ?? []) {
      const pointer = await unlessMissing(readFile(join(folder, name, 'gitdir'), 'utf8'));
      if (pointer && resolve(folder, name, pointer.trim()) === join(top, '.git')) return join(folder, name);
    }
    return undefined;
  }

  // Not `git worktree prune`, which would also drop the user's worktrees on a drive that is not mounted just now.
  async function remove(top: string): Promise<void> {
    const gitDir = await gitDirOf(top);
    if (gitDir) await rm(gitDir, FOR_GOOD);
    await rm(top, FOR_GOOD);
  }

  async function add(top: string, start: string, branch: string | undefined): Promise<string> {
    await remove(top);
    if (branch && !(await commitOf(git, `refs/heads/${branch}`)))
      await git(['update-ref', `refs/heads/${branch}`, start]);
    await git([
      'worktree',
      'add',
      '--quiet',
      '--lock',
      '--no-checkout',
      ...(branch ? [top, branch] : ['--detach', top, start]),
    ]);
    const gitDir = await gitDirOf(top);
    if (!gitDir) throw new Error(`Git has no record of the worktree at ${top}.`);
    await lendKeys(layout.gitDir, gitDir);
    await layout.gitAt(top, gitDir, await layout.worktreeSettings())(['read-tree', '-u', '--reset', 'HEAD']);
    await rm(join(gitDir, 'locked'));
    return gitDir;
  }

  return {
    worktreeNames: async () => (await unlessMissing(readdir(home))) ?? [],
    removeWorktree: async (name) => remove(await topOf(name)),
    async worktree(name, start, branch) {
      const top = await topOf(name);
      const found = await gitDirOf(top);
      // A worktree stays locked until it is filled. Committing half of one would delete the other half.
      const isWhole = found !== undefined && existsSync(join(top, '.git')) && !existsSync(join(found, 'locked'));
      // The caller is the only one at work here, so these were left by a crash.
      if (branch) await rm(join(commonDir, 'refs', 'heads', `${branch}.lock`), { force: true });
      if (isWhole) for (const lock of ['index.lock', 'HEAD.lock']) await rm(join(found, lock), { force: true });

      const gitDir = isWhole ? found : await add(top, start, branch);
      const folder = resolve(top, layout.prefix);
      makeFolder(folder);
      const own = { top, gitDir, branch, git: layout.gitAt(top, gitDir, await layout.worktreeSettings()) };
      const submodules = submodulesOf(own, project, findSource);
      const notes = { missing: await submodules.update(), uncommitted: [] };
      return Object.assign(notes, { top, folder, isNew: !isWhole }, changesIn({ ...own, submodules, notes }, layout));
    },
  };
}

interface OpenWorktree {
  git: Git;
  gitDir: string;
  branch: string | undefined;
  submodules: Submodules;
  notes: Pick<Worktree, 'missing' | 'uncommitted'>;
}

function changesIn(
  { git, gitDir, branch, submodules, notes }: OpenWorktree,
  layout: Layout,
): Pick<Worktree, 'commit' | 'merge' | 'moveTo' | 'leftovers'> {
  const isMerging = (): boolean => existsSync(join(gitDir, 'MERGE_HEAD'));

  async function stage(message: string, leaveOut: (path: string) => boolean): Promise<void> {
    const isLeftOut = (path: string): boolean => leaveOut(layout.fromTop(path));
    const refused = await stageAll(git, gitDir, isLeftOut);
    // A merge may have moved a submodule to another commit.
    notes.missing = await submodules.update();
    notes.uncommitted = [
      ...[...refused].map(([path, why]) => `The change to ${layout.fromTop(path)} was not committed: ${why}.`),
      ...(branch ? await submodules.saveChanges(branch, message, isLeftOut) : []),
    ];
  }

  return {
    async commit(message, { leaveOut, evenIfEmpty }) {
      await stage(message.replaceAll('\0', ''), leaveOut);
      const tree = await git(['write-tree']);
      const [head = '', headTree] = (await git(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
      if (tree === headTree && !evenIfEmpty && !isMerging()) return head;
      const parents = [head, ...(isMerging() ? [await git(['rev-parse', 'MERGE_HEAD'])] : [])];
      const commit = await commitTree(layout, tree, parents, message.replaceAll('\0', ''));
      await git(['update-ref', 'HEAD', commit, head]);
      if (isMerging()) await git(['merge', '--quit']);
      return commit;
    },
    async merge(commit, options = ['--ff']) {
      const answer = await git.attempt(['merge', '--no-commit', ...options, ...PLAIN_MERGE, commit]);
      if (answer.ok) return [];
      if (!isMerging()) throw gitFailure('merge', answer, 'refused');
      const rows = records(await git(['ls-files', '-z', '--unmerged']));
      return [...new Set(rows.map((row) => layout.fromTop(row.slice(row.indexOf('\t') + 1))))];
    },
    async moveTo(commit) {
      await git(['read-tree', '-u', '--reset', commit]);
      await git(['update-ref', 'HEAD', commit]);
    },
    async leftovers() {
      const listed = await git(['ls-files', '-z', '--modified', '--others', '--directory', '--no-empty-directory']);
      return records(listed).map((path) => layout.fromTop(path));
    },
  };
}
