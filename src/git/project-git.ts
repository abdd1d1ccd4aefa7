import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { realpath } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { commitOf, gitFailure, gitIfRepository, records } from '../base/git';
import { isWithin } from '../base/paths';
import { unlessMissing } from '../base/storage/files';
import { type Bases, basesOf } from './bases';
import { mergeIntoCheckout } from './checkout-merge';
import { lfsServerSetting } from './filters';
import { messageStyleOf, type MessageStyle } from './message-style';
import { type Objects, objectsIn } from './objects';
import { type Branches, branchesOf } from './remote';
import { commitTree } from './signing';
import { type Squashes, squashesIn } from './squashes';
import { withTemporaryIndex } from './temporary-index';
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
interface Head {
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
  /** The commits behind `tip` that none of the `others` has, newest first and without merges. */
  commitsOnlyIn(tip: string, others: (string | undefined)[]): Promise<Commit[]>;
  /** Whether the first commit behind `tip` is on a branch of a remote, other than those that start with `except`. */
  startsOnRemote(tip: string, except: string): Promise<boolean>;
  messageStyle(tip: string): Promise<MessageStyle>;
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
  /** Uncommitted changes to other files stay. If it cannot be done cleanly, it fails and all is as it was. */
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
  const gitAt = await unattendedGit(root, env);
  const git = gitAt(root);
  await git(['init', '--quiet', '--initial-branch=main']);
  await git(['update-index', '--add', '--', ...paths]);
  const place = { git, gitAt, env, top: root, gitDir: join(root, '.git') };
  await git(['update-ref', 'HEAD', await commitTree(place, await git(['write-tree']), [], `${FIRST_MESSAGE}\n`)]);
}

/** Undefined if the folder is in no repository. */
export async function openProjectGit({ root, worktrees, env }: GitOptions): Promise<ProjectGit | undefined> {
  const asked = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-prefix'];
  const found = await gitIfRepository(root, ['rev-parse', ...asked], { env });
  if (found === undefined) return undefined;
  const [top = '', gitDir = '', commonDir = '', prefix = ''] = found.split('\n');

  const gitAt = await unattendedGit(root, env);
  const git = gitAt(top, gitDir);
  let lfsServer: Promise<string> | undefined;
  const layout: Layout = {
    env,
    top,
    gitDir,
    worktreeSettings: async () => [await (lfsServer ??= lfsServerSetting(git, layout.commonDir))],
    git,
    gitAt,
    prefix,
    commonDir: resolve(root, commonDir),
    fromTop: (path) => posix.relative(`/${prefix}`, `/${path}`),
    toTop: (path) => posix.join(prefix, path),
  };

  const ownWorktrees = worktreesIn(worktrees, layout);

  return {
    ...(await branchesOf(git, layout.commonDir)),
    ...ownWorktrees,
    ...historyOf(layout),
    ...objectsIn(layout),
    ...basesOf(git),
    ...squashesIn(layout),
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
    firstCommit: (paths) =>
      withTemporaryIndex(gitDir, async (call) => {
        await git(['update-index', '--add', '--', ...paths.map((path) => layout.toTop(path))], call);
        return commitTree(layout, await git(['write-tree'], call), [], `${FIRST_MESSAGE}\n`);
      }),
    async switchTo(branch) {
      await git(['switch', '--no-overwrite-ignore', '--no-guess', branch]);
    },
    mergeIntoCheckout: (commit, message) => mergeIntoCheckout(layout, ownWorktrees, commit, message),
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
  const commits = async (args: string[]): Promise<Commit[]> =>
    records(await git(['log', '-z', '--format=%H %B', ...args])).map((record) => ({
      id: record.slice(0, record.indexOf(' ')),
      message: record.slice(record.indexOf(' ') + 1),
    }));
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
      return commits([...search, ...where]);
    },
    startsOnRemote: async (tip, except) =>
      !(await git(['rev-list', '-1', '--max-parents=0', tip, '--not', `--exclude=*/${except}*`, '--remotes', '--'])),
    messageStyle: (tip) => messageStyleOf(git, tip),
    commitsOnlyIn: (tip, others) =>
      commits(['--no-merges', '--ignore-missing', tip, '--not', ...others.filter((it) => it !== undefined), '--']),
  };
}
