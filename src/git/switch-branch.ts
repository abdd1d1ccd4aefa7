import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../base/failure';
import { commitOf, type Git, records } from '../base/git';
import { remoteNames } from './remote';

export interface SwitchOptions {
  /** Where a new branch starts, as `defaultBranch` or `branches` names it. HEAD by default. */
  base?: string;
  /** Uncommitted work is stashed under this name. Without one it comes along. */
  stashAs?: string;
}

export interface Switched {
  how: 'created' | 'reused';
  stashed: boolean;
  /** A new branch for the commits of a detached HEAD that would otherwise be on none. */
  keptOn?: string;
}

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

const succeeds = async (git: Git, args: string[]): Promise<boolean> => (await git.attempt(args)).ok;

export const currentBranch = async (git: Git): Promise<string | undefined> =>
  (await git(['branch', '--show-current'])) || undefined;

export function refuseIfUnfinished(gitFolder: string): void {
  const [, unfinished] = Object.entries(UNFINISHED).find(([file]) => existsSync(join(gitFolder, file))) ?? [];
  if (unfinished) throw new Failure('refused', `A ${unfinished} is under way. Finish or abort it first.`);
}

/** See `Repository.switchTo`. */
export async function switchBranch(
  git: Git,
  gitFolder: string,
  branch: string,
  options: SwitchOptions,
): Promise<Switched> {
  if (branch.startsWith('-') || !(await succeeds(git, ['check-ref-format', `refs/heads/${branch}`]))) {
    throw new Failure('refused', `Git does not allow a branch named “${branch}”. Change the branch format in Linear.`);
  }
  // Stashing would make git forget a merge that is under way.
  refuseIfUnfinished(gitFolder);

  const target = await targetFor(git, branch, options.base);
  const keptOn = target.start && (await keepDetachedCommits(git));
  try {
    const stashed = await (options.stashAs === undefined
      ? bringWork(git, target)
      : stashWork(git, target, options.stashAs));
    return { how: target.how, stashed, keptOn };
  } catch (error) {
    if (keptOn) await git(['branch', '--delete', keptOn]);
    throw error;
  }
}

interface Target {
  branch: string;
  how: Switched['how'];
  /** The ref whose files will be checked out. Undefined for HEAD. */
  start?: string;
  /** How to create the branch, if there is no local one. */
  create?: '--track' | '--no-track';
}

async function targetFor(git: Git, branch: string, base: string | undefined): Promise<Target> {
  if (await commitOf(git, `refs/heads/${branch}`)) return { branch, how: 'reused', start: `refs/heads/${branch}` };
  const remotes = await remoteNames(git);
  for (const remote of remotes.sort((a, b) => Number(b === 'origin') - Number(a === 'origin'))) {
    const start = `refs/remotes/${remote}/${branch}`;
    if (await commitOf(git, start)) return { branch, how: 'reused', start, create: '--track' };
  }
  const start = base && ((await commitOf(git, `refs/heads/${base}`)) ? `refs/heads/${base}` : `refs/remotes/${base}`);
  return { branch, how: 'created', start, create: '--no-track' };
}

async function checkOut(git: Git, { branch, start, create }: Target): Promise<void> {
  const args = create ? [create, '--create', branch, ...(start ? [start] : [])] : [branch];
  await despiteHook(git, branch, git(['switch', '--no-overwrite-ignore', ...args]));
}

/** A failing post-checkout hook fails the command after the switch has been made. */
async function despiteHook(git: Git, branch: string | undefined, switching: Promise<string>): Promise<void> {
  await switching.catch(async (error: unknown) => {
    if ((await currentBranch(git)) !== branch) throw error;
  });
}

/** Gives a branch to commits that only a detached HEAD has, and returns its name. */
async function keepDetachedCommits(git: Git): Promise<string | undefined> {
  if (await currentBranch(git)) return undefined;
  const onlyHere = ['HEAD', '--not', '--branches', '--remotes', '--tags'];
  const tip = await git(['rev-list', '-1', '--abbrev-commit', ...onlyHere, '--']);
  if (!tip) return undefined;
  await git(['branch', `detached-${tip}`]);
  return `detached-${tip}`;
}

/** Whether anything was put on the stash. */
async function stash(git: Git, ...args: string[]): Promise<boolean> {
  const before = await commitOf(git, 'refs/stash');
  await git(['stash', 'push', ...args]);
  return (await commitOf(git, 'refs/stash')) !== before;
}

async function stashWork(git: Git, target: Target, message: string): Promise<boolean> {
  const stashed = await stash(git, '--include-untracked', '--message', message);
  await checkOut(git, target).catch(async (error: unknown) => {
    if (stashed) await git(['stash', 'pop', '--index']);
    throw error;
  });
  return stashed;
}

/** Git carries changes only in files that are the same on both branches. The others are merged, by way of the stash. */
async function bringWork(git: Git, target: Target): Promise<false> {
  try {
    await checkOut(git, target);
  } catch (error) {
    if (!target.start || !(await stash(git, '--message', `On the way to ${target.branch}`))) throw error;
    await mergeStashInto(git, target).catch(async (mergeError: unknown) => {
      await git(['stash', 'pop', '--index']);
      throw mergeError;
    });
    await git(['stash', 'drop']);
  }
  return false;
}

/** Switches and applies the newest stash. If it conflicts, the checkout is put back as it was, without the stash. */
async function mergeStashInto(git: Git, target: Target): Promise<void> {
  const [from, commit] = [await currentBranch(git), await git(['rev-parse', 'HEAD'])];
  const takeBack = (): Promise<string> => git(['reset', '--hard', '--no-recurse-submodules']);
  await checkOut(git, target);
  if (await succeeds(git, ['stash', 'apply', '--index'])) return;
  await takeBack();
  try {
    await git(['stash', 'apply']);
  } catch (error) {
    const files = records(await git(['diff', '--name-only', '--diff-filter=U', '-z']));
    await takeBack();
    await despiteHook(git, from, git(['switch', ...(from ? [from] : ['--detach', commit])]));
    if (target.create) await git(['branch', '--delete', '--force', target.branch]);
    if (files.length === 0) throw error;
    const where = `Your changes to ${files.join(', ')} conflict with what ${target.branch} has there`;
    throw new Failure('refused', `${where}, so nothing was changed. Commit or stash them instead.`);
  }
}
