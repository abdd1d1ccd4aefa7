import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { realpath, rm } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { Failure } from '../base/failure';
import { commitOf, gitFailure, gitIfRepository, records } from '../base/git';
import { isWithin } from '../base/paths';
import { unlessMissing } from '../base/storage/files';
import { type Bases, basesOf } from './bases';
import { type Objects, objectsIn } from './objects';
import { type Branches, branchesOf } from './remote';
import { type Squashes, squashesIn } from './squashes';
import { unattendedGit } from './unattended';
import { type Layout, type Worktrees, worktreesIn } from './worktrees';

const FIRST_MESSAGE = 'Add the spec';
const STATUSES: Partial<Record<string, ChangedFile['status']>> = { A: 'added', D: 'deleted' };

export interface ChangedFile {
  path: string;
  status: 'added' | 'changed' | 'deleted';
}

export interface Commit {
  id: string;
  message: string;
}

/** What the user has checked out. */
export interface Head {
  /** Undefined before the first commit. */
  commit: string | undefined;
  /** Empty when there is none. */
  branch: string;
}

interface History {
  head(): Promise<Head>;
  /** False too if `commit` is not in this clone. */
  contains(tip: string, commit: string): Promise<boolean>;
  files(commit: string): Promise<string[]>;
  /** Undefined where there is no file. */
  read(commit: string, path: string): Promise<string | undefined>;
  changes(from: string, to: string): Promise<ChangedFile[]>;
  /** The commits behind `tip` whose message has this text, newest first. With a path, only those that added it. */
  log(tip: string, text: string, path?: string): Promise<Commit[]>;
}

/**
 * The repository that holds a project. Paths are relative to the project's folder. No call runs a hook or another
 * program that the files could name, and only `switchTo` and `mergeIntoCheckout` touch the user's checkout.
 */
export interface ProjectGit extends Bases, Branches, History, Objects, Squashes, Worktrees {
  /** The folders above the project's, up to the repository's top: `../`, `../../` and so on. */
  parents: string[];
  /** Whether a checkout that is not the program's own is on the branch. */
  isCheckedOut(branch: string): Promise<boolean>;
  /** Compare and swap: false if the branch is no longer at `from`, where undefined means no branch. */
  moveBranch(branch: string, to: string, from: string | undefined): Promise<boolean>;
  /** Commits these files of the user's folder with no parent, on no branch. */
  firstCommit(paths: string[]): Promise<string>;
  switchTo(branch: string): Promise<void>;
  /** If that cannot be done cleanly, it fails and all is as it was. */
  mergeIntoCheckout(commit: string, message: string): Promise<void>;
}

export interface GitOptions {
  root: string;
  /** Where the program's worktrees go. */
  worktrees: string;
  env: NodeJS.ProcessEnv;
}

/** Makes the folder a repository whose first commit has these files. */
export async function createRepository({ root, env }: GitOptions, paths: string[]): Promise<void> {
  const git = (await unattendedGit(root, env))(root);
  await git(['init', '--quiet', '--initial-branch=main']);
  await git(['update-index', '--add', '--', ...paths]);
  await git(['commit', '--quiet', '--no-gpg-sign', '--allow-empty', '--message', FIRST_MESSAGE]);
}

/** Undefined if the folder is in no repository. */
export async function openProjectGit({ root, worktrees, env }: GitOptions): Promise<ProjectGit | undefined> {
  const asked = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-prefix'];
  const found = await gitIfRepository(root, ['rev-parse', ...asked], { env });
  if (found === undefined) return undefined;
  const [top = '', gitDir = '', commonDir = '', prefix = ''] = found.split('\n');

  const gitAt = await unattendedGit(root, env);
  const git = gitAt(top, gitDir);
  const layout: Layout = {
    git,
    gitAt,
    prefix,
    commonDir: resolve(root, commonDir),
    fromTop: (path) => posix.relative(`/${prefix}`, `/${path}`),
    toTop: (path) => posix.join(prefix, path),
  };

  return {
    ...(await branchesOf(git)),
    ...worktreesIn(worktrees, layout),
    ...historyOf(layout),
    ...objectsIn(layout),
    ...basesOf(git),
    ...squashesIn(git),
    parents: prefix
      .split('/')
      .slice(1)
      .map((_, depth) => '../'.repeat(depth + 1)),
    async isCheckedOut(branch) {
      const ours = (await unlessMissing(realpath(worktrees))) ?? worktrees;
      const checkouts = (await git(['worktree', 'list', '--porcelain'])).split('\n\n').map((it) => it.split('\n'));
      return checkouts.some(
        ([first = '', ...rest]) =>
          rest.includes(`branch refs/heads/${branch}`) && !isWithin(ours, resolve(first.slice('worktree '.length))),
      );
    },
    async moveBranch(branch, to, from) {
      const answer = await git.attempt(['update-ref', `refs/heads/${branch}`, to, from ?? '']);
      if (answer.ok) return true;
      if ((await commitOf(git, `refs/heads/${branch}`)) !== from) return false;
      throw gitFailure('update-ref', answer, 'unavailable');
    },
    async firstCommit(paths) {
      const call = { env: { GIT_INDEX_FILE: join(gitDir, `index-${randomUUID()}`) } };
      try {
        await git(['update-index', '--add', '--', ...paths.map((path) => layout.toTop(path))], call);
        return await git(['commit-tree', await git(['write-tree'], call), '-m', FIRST_MESSAGE]);
      } finally {
        await rm(call.env.GIT_INDEX_FILE, { force: true });
      }
    },
    async switchTo(branch) {
      await git(['switch', '--no-overwrite-ignore', '--no-guess', branch]);
    },
    async mergeIntoCheckout(commit, message) {
      // Aborting a merge cannot always bring back edits that were there before it.
      if ((await git(['status', '--porcelain', '--untracked-files=no'])) || existsSync(join(gitDir, 'MERGE_HEAD'))) {
        throw new Failure('refused', 'You have uncommitted changes. Commit or stash them first.');
      }
      const answer = await git.attempt(['merge', '--no-edit', '--no-overwrite-ignore', '--message', message, commit]);
      if (answer.ok) return;
      if (!existsSync(join(gitDir, 'MERGE_HEAD'))) throw gitFailure('merge', answer, 'refused');
      await git(['merge', '--abort']);
      throw new Failure('conflict', 'It does not merge cleanly into your branch. Nothing changed: merge it by hand.');
    },
  };
}

/** Reads what a diff prints with `-z --no-renames --name-status`. */
export function changedFilesIn(output: string): ChangedFile[] {
  return Array.from(output.matchAll(/(\w)\0([^\0]+)\0/g), ([, letter = '', path = '']) => ({
    path,
    status: STATUSES[letter] ?? 'changed',
  }));
}

function historyOf(layout: Layout): History {
  const { git } = layout;
  return {
    async head() {
      const [commit, branch] = await Promise.all([commitOf(git, 'HEAD'), git(['branch', '--show-current'])]);
      return { commit, branch };
    },
    contains: async (tip, commit) =>
      tip === commit || (await git.attempt(['merge-base', '--is-ancestor', commit, tip])).ok,
    async files(commit) {
      const paths = records(await git(['ls-tree', '-z', '-r', '--name-only', commit, '--', layout.prefix || '.']));
      return paths.map((path) => layout.fromTop(path));
    },
    async read(commit, path) {
      const { ok, bytes } = await git.attempt(['cat-file', 'blob', `${commit}:${layout.toTop(path)}`]);
      return ok ? legacyHookDecode(bytes) : undefined;
    },
    async changes(from, to) {
      const output = await git(['diff-tree', '-z', '-r', '--no-renames', '--name-status', from, to]);
      return changedFilesIn(output).map(({ path, status }) => ({ path: layout.fromTop(path), status }));
    },
    async log(tip, text, path) {
      const search = ['--topo-order', '--fixed-strings', '--regexp-ignore-case', `--grep=${text}`];
      const where = path === undefined ? [tip, '--'] : ['--diff-filter=A', '--no-patch', tip, '--', layout.toTop(path)];
      return records(await git(['log', '-z', '--format=%H %B', ...search, ...where])).map((record) => ({
        id: record.slice(0, record.indexOf(' ')),
        message: record.slice(record.indexOf(' ') + 1),
      }));
    },
  };
}
