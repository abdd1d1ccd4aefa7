import { execFile } from 'node:child_process';
import { existsSync, watch } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { Failure } from '../../core/failure';
import type { Repository } from '../../core/repository';

type Git = (...args: string[]) => Promise<string>;

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The repositories that hold the folders or, for a folder that is in none, lie directly inside it. */
export async function findRepositories(folders: string[]): Promise<Repository[]> {
  // By full path, since Windows would otherwise prefer a git.exe that lies in the repository.
  const program = await which('git', { nothrow: true });
  if (!program) return [];
  const found = await Promise.all(
    folders.map(async (folder) => {
      const around = await openRepository(program, folder);
      if (around) return [around];
      const children = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
      const checkouts = children.filter((child) => existsSync(join(child, '.git')));
      return Promise.all(checkouts.map((child) => openRepository(program, child)));
    }),
  );
  return [...new Map(found.flat().flatMap((it) => (it ? [[it.root, it] as const] : []))).values()];
}

function gitIn(program: string, cwd: string): Git {
  const env = { ...process.env, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
  return async (...args) => {
    try {
      return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout.trimEnd();
    } catch (error) {
      const said = (error as { stderr?: string }).stderr?.replace(/^(error|fatal): /gm, '').replace(/\s+/g, ' ');
      throw new Failure('refused', `git ${args[0] ?? ''} failed: ${said?.trim() || String(error)}`);
    }
  };
}

const unlessItFails = (answer: Promise<string>): Promise<string | undefined> => answer.catch(() => undefined);

async function openRepository(program: string, folder: string): Promise<Repository | undefined> {
  const paths = await unlessItFails(gitIn(program, folder)('rev-parse', '--show-toplevel', '--absolute-git-dir'));
  const [root, gitFolder] = paths?.split('\n').map((path) => resolve(path)) ?? [];
  if (!root || !gitFolder) return undefined;
  const git = gitIn(program, root);

  const currentBranch = async (): Promise<string | undefined> => (await git('branch', '--show-current')) || undefined;
  const commitOf = (ref: string): Promise<string | undefined> =>
    unlessItFails(git('show-ref', '--verify', '--hash', ref));

  async function switchArguments(branch: string, base: string | undefined): Promise<string[]> {
    if (await commitOf(`refs/heads/${branch}`)) return [branch];
    const remotes = (await git('remote')).split('\n').filter(Boolean);
    for (const remote of remotes.sort((a, b) => Number(b === 'origin') - Number(a === 'origin'))) {
      const ref = `refs/remotes/${remote}/${branch}`;
      if (await commitOf(ref)) return ['--track', '--create', branch, ref];
    }
    return ['--no-track', '--create', branch, ...(base ? [`refs/heads/${base}`] : [])];
  }

  /** Whether anything was put on the stash. */
  async function stash(message: string): Promise<boolean> {
    const before = await commitOf('refs/stash');
    await git('stash', 'push', '--include-untracked', '--message', message);
    return (await commitOf('refs/stash')) !== before;
  }

  return {
    root,
    currentBranch,
    async branches() {
      const names = await git('for-each-ref', '--sort=-committerdate', '--format=%(refname:lstrip=2)', 'refs/heads');
      return names.split('\n').filter(Boolean);
    },
    async defaultBranch() {
      const remoteDefault = await unlessItFails(git('symbolic-ref', 'refs/remotes/origin/HEAD'));
      for (const name of [remoteDefault?.replace('refs/remotes/origin/', ''), 'main', 'master']) {
        if (name && (await commitOf(`refs/heads/${name}`))) return name;
      }
      return undefined;
    },
    hasUncommittedWork: async () => (await git('status', '--porcelain', '--untracked-files=normal')) !== '',
    async switchTo(branch, { base, stashAs }) {
      if (
        branch.startsWith('-') ||
        (await unlessItFails(git('check-ref-format', `refs/heads/${branch}`))) === undefined
      ) {
        throw new Failure(
          'refused',
          `Git does not allow a branch named “${branch}”. Change the branch format in Linear.`,
        );
      }
      // Stashing would make git forget a merge that is under way.
      const [, unfinished] = Object.entries(UNFINISHED).find(([file]) => existsSync(join(gitFolder, file))) ?? [];
      if (unfinished) throw new Failure('refused', `A ${unfinished} is under way. Finish or abort it first.`);

      const args = await switchArguments(branch, base);
      const stashed = stashAs !== undefined && (await stash(stashAs));
      try {
        await git('switch', '--no-overwrite-ignore', ...args);
      } catch (error) {
        // A failing post-checkout hook fails the command after the switch has been made.
        if ((await currentBranch()) !== branch) {
          if (stashed) await git('stash', 'pop', '--index');
          throw error;
        }
      }
      return args[0] === '--no-track' ? 'created' : 'reused';
    },
    watchBranch(listener) {
      const watcher = watch(gitFolder, (_, file) => file === 'HEAD' && listener());
      watcher.on('error', () => watcher.close());
      return () => watcher.close();
    },
  };
}
