import { existsSync, watch } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { commitOf, gitIfRepository, gitIn } from '../base/git';
import { currentBranch, switchBranch, type Switched, type SwitchOptions } from './switch-branch';

export const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

/** One of the user's git checkouts. If git refuses to open it, each method fails with git's reason. */
export interface Repository {
  root: string;
  /** Undefined when HEAD is detached. */
  currentBranch(): Promise<string | undefined>;
  /** The local ones, the latest commit first. */
  branches(): Promise<string[]>;
  /** The local and remote ones that have HEAD's commit. */
  branchesWithHead(): Promise<string[]>;
  /** The branch that new work starts from, if there is an evident one. A remote's, when there is no local copy. */
  defaultBranch(): Promise<string | undefined>;
  hasUncommittedWork(): Promise<boolean>;
  /**
   * Switches to the branch: the local one, else one that tracks a remote's, else a new one. If that cannot be done, it
   * fails and all is as it was.
   */
  switchTo(branch: string, options: SwitchOptions): Promise<Switched>;
  /** Calls back when another branch may have been checked out. Returns a function that stops it. */
  watchBranch(listener: () => void): () => void;
}

/** The repositories that hold the folders or, for a folder that is in none, lie directly inside it. */
export async function findRepositories(folders: string[]): Promise<Repository[]> {
  const found = await Promise.all(
    folders.filter(existsSync).map(async (folder) => {
      const around = await openRepository(folder);
      if (around) return [around];
      const children = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
      const checkouts = children.filter((child) => existsSync(join(child, '.git')));
      return Promise.all(checkouts.map(openRepository));
    }),
  );
  return [...new Map(found.flat().flatMap((it) => (it ? [[it.root, it] as const] : []))).values()];
}

async function openRepository(folder: string): Promise<Repository | undefined> {
  try {
    const paths = await gitIfRepository(folder, ['rev-parse', '--show-toplevel', '--absolute-git-dir']);
    const [root, gitFolder] = paths?.split('\n') ?? [];
    return root && gitFolder ? repositoryAt(resolve(root), resolve(gitFolder)) : undefined;
  } catch {
    // Each call fails again with git's reason. Until one is made, the repositories beside this one can be used.
    return { ...repositoryAt(folder, folder), watchBranch: () => () => undefined };
  }
}

function repositoryAt(root: string, gitFolder: string): Repository {
  const git = gitIn(root);

  async function refs(...args: string[]): Promise<string[]> {
    const names = await git(['for-each-ref', '--sort=-committerdate', '--format=%(refname:lstrip=2)', ...args]);
    return names.split('\n').filter(Boolean);
  }

  return {
    root,
    currentBranch: () => currentBranch(git),
    branches: () => refs('refs/heads'),
    branchesWithHead: () => refs('--contains=HEAD', 'refs/heads', 'refs/remotes'),
    async defaultBranch() {
      const remoteDefault = await git(['for-each-ref', '--format=%(symref:lstrip=3)', 'refs/remotes/origin/HEAD']);
      for (const name of [remoteDefault, ...USUAL_DEFAULTS].filter(Boolean)) {
        if (await commitOf(git, `refs/heads/${name}`)) return name;
        if (await commitOf(git, `refs/remotes/origin/${name}`)) return `origin/${name}`;
      }
      return undefined;
    },
    hasUncommittedWork: async () => (await git(['status', '--porcelain', '--untracked-files=normal'])) !== '',
    // The user asked for this checkout, and hooks such as Git LFS's are part of it.
    switchTo: (branch, options) => switchBranch(gitIn(root, { asUser: true }), gitFolder, branch, options),
    watchBranch(listener) {
      const watcher = watch(gitFolder, (_, file) => file === 'HEAD' && listener());
      watcher.on('error', () => watcher.close());
      return () => watcher.close();
    },
  };
}
