import { execFile } from 'node:child_process';
import { existsSync, watch } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { describeFailure, Failure } from '../base/failure';
import type { Repository } from './repository-type';
import { commitOf, currentBranch, type Git, switchBranch, unlessItFails } from './switch-branch';

const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

/** The repositories that hold the folders or, for a folder that is in none, lie directly inside it. */
export async function findRepositories(folders: string[]): Promise<Repository[]> {
  // By full path, since Windows would otherwise prefer a git.exe that lies in the repository.
  const program = await which('git', { nothrow: true });
  const found = await Promise.all(
    folders.filter(existsSync).map(async (folder) => {
      const around = await openRepository(program, folder);
      if (around) return [around];
      const children = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
      const checkouts = children.filter((child) => existsSync(join(child, '.git')));
      return Promise.all(checkouts.map((child) => openRepository(program, child)));
    }),
  );
  return [...new Map(found.flat().flatMap((it) => (it ? [[it.root, it] as const] : []))).values()];
}

function gitIn(program: string, cwd: string, variables: NodeJS.ProcessEnv = {}): Git {
  const env = { ...process.env, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...variables };
  return async (...args) => {
    try {
      return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout.trimEnd();
    } catch (error) {
      const said = (error as { stderr?: string }).stderr?.replace(/^(error|fatal): /gm, '').replace(/\s+/g, ' ');
      throw new Failure('refused', `git ${args[0] ?? ''} failed: ${said?.trim() || String(error)}`);
    }
  };
}

async function openRepository(program: string | null, folder: string): Promise<Repository | undefined> {
  if (!program) {
    const failure = new Failure('refused', 'Git is not on the PATH. Install it, and restart the editor.');
    return existsSync(join(folder, '.git')) ? unusable(folder, failure) : undefined;
  }
  let paths: string;
  try {
    // Git has one exit code for every reason, so its words have to be the English ones.
    paths = await gitIn(program, folder, { LC_ALL: 'C' })('rev-parse', '--show-toplevel', '--absolute-git-dir');
  } catch (error) {
    const { message } = describeFailure(error);
    return /not a git repository \(or any/i.test(message)
      ? undefined
      : unusable(folder, new Failure('refused', message));
  }
  const [root = folder, gitFolder = folder] = paths.split('\n').map((path) => resolve(path));
  return repositoryAt(gitIn(program, root), root, gitFolder);
}

/** It fails only when it is used, so that it does not keep the user from the repositories beside it. */
function unusable(root: string, failure: Failure): Repository {
  const fail = (): Promise<never> => Promise.reject(failure);
  return { ...repositoryAt(fail, root, root), defaultBranch: fail, switchTo: fail, watchBranch: () => () => undefined };
}

function repositoryAt(git: Git, root: string, gitFolder: string): Repository {
  async function refs(...args: string[]): Promise<string[]> {
    const names = await git('for-each-ref', '--sort=-committerdate', '--format=%(refname:lstrip=2)', ...args);
    return names.split('\n').filter(Boolean);
  }

  return {
    root,
    currentBranch: () => currentBranch(git),
    branches: () => refs('refs/heads'),
    branchesWithHead: () => refs('--contains=HEAD', 'refs/heads', 'refs/remotes'),
    async defaultBranch() {
      const remoteDefault = await unlessItFails(git('symbolic-ref', 'refs/remotes/origin/HEAD'));
      for (const name of [remoteDefault?.replace('refs/remotes/origin/', '') ?? [], USUAL_DEFAULTS].flat()) {
        if (await commitOf(git, `refs/heads/${name}`)) return name;
        if (await commitOf(git, `refs/remotes/origin/${name}`)) return `origin/${name}`;
      }
      return undefined;
    },
    hasUncommittedWork: async () => (await git('status', '--porcelain', '--untracked-files=normal')) !== '',
    switchTo: (branch, options) => switchBranch(git, gitFolder, branch, options),
    watchBranch(listener) {
      const watcher = watch(gitFolder, (_, file) => file === 'HEAD' && listener());
      watcher.on('error', () => watcher.close());
      return () => watcher.close();
    },
  };
}
