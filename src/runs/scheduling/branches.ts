import { Failure } from '../../base/failure';
import { clipToBytes } from '../../base/text';
import type { Base } from '../../git/bases';
import type { ProjectGit } from '../../git/project-git';

export const BRANCH_PREFIX = 'throughline/';

/** The user's repository, with its base as it was when the run began. */
export interface Clone {
  git: ProjectGit;
  base: Base;
  push: boolean;
  /** Gives a commit that has both the base and this tip of an integration branch. No branch moves. */
  takeIn(tip: string, branch: string): Promise<string>;
}

const slugOf = (text: string): string =>
  clipToBytes(text.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, ''), 60)
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-') ?? 'project';

export const issueBranch = (identifier: string): string => BRANCH_PREFIX + slugOf(identifier);
export const integrationBranch = (projectName: string): string => `${BRANCH_PREFIX}integration/${slugOf(projectName)}`;
export const worktreeName = (branch: string): string => branch.slice(BRANCH_PREFIX.length);

export async function assertFree(git: ProjectGit, branch: string): Promise<void> {
  if (!(await git.isCheckedOut(branch))) return;
  throw new Failure(
    'conflict',
    `You have ${branch} checked out, and a run never moves your branch. Switch to another.`,
  );
}

/** The default branch's newest commit, or that of `ref`. */
export async function findBase(git: ProjectGit, ref: string | undefined, signal: AbortSignal): Promise<Base> {
  const base = await git.findBase(ref, signal);
  if (ref !== undefined || !base.name.startsWith(BRANCH_PREFIX)) return base;
  throw new Failure(
    'conflict',
    `The work would start from ${base.name}, which is under review. Switch to your own branch.`,
  );
}

/** The integration branch's newest commit, here or on the remote. */
export async function integrationTip(
  { git, push }: Pick<Clone, 'git' | 'push'>,
  integration: string | undefined,
): Promise<string | undefined> {
  if (push) await git.fetch(BRANCH_PREFIX);
  return integration === undefined ? undefined : furthestTip(git, integration);
}

/** What new work starts from: the base, together with the integration branch as it is now. */
export async function latestBase(clone: Clone, integration: string | undefined): Promise<string> {
  const tip = await integrationTip(clone, integration);
  if (tip && integration) return clone.takeIn(tip, integration);
  if (clone.base.commit) return clone.base.commit;
  throw new Failure('refused', 'A run works from commits, and this repository has none. Commit your files first.');
}

async function furthestTip(git: ProjectGit, branch: string): Promise<string | undefined> {
  const { local, remote } = await git.tips(branch);
  if (!local || !remote) return local ?? remote;
  if (await git.contains(remote, local)) return remote;
  if (await git.contains(local, remote)) return local;
  throw new Failure('conflict', `${branch} has different commits here and on the remote. Merge the two by hand.`);
}

/** Compare and swap. False if the branch has commits that this one lacks, and that it was therefore not checked with. */
export async function advance({ git, push }: Clone, branch: string, commit: string): Promise<boolean> {
  await assertFree(git, branch);
  const { local } = await git.tips(branch);
  if (local && !(await git.contains(commit, local))) return false;
  if (!push) return git.moveBranch(branch, commit, local);
  if (!(await git.push(commit, branch))) return false;
  // The remote has decided. If another process moved the local branch meanwhile, it moved it further.
  await git.moveBranch(branch, commit, local);
  return true;
}
