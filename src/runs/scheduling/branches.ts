import { Failure } from '../../base/failure';
import { clipToBytes } from '../../base/text';
import type { Head, ProjectGit } from '../../git/project-git';

export const BRANCH_PREFIX = 'throughline/';

/** The user's repository, with what they had checked out when the run began. */
export interface Clone {
  git: ProjectGit;
  head: Head;
  push: boolean;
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

/** What new work starts from: the integration branch as it is now, or with none, the user's commit. */
export async function latestBase(clone: Clone, integration: string | undefined): Promise<string> {
  const { git, head } = clone;
  if (clone.push) await git.fetch(BRANCH_PREFIX);
  const tip = integration && (await furthestTip(git, integration));
  const isUnderReview = head.branch.startsWith(BRANCH_PREFIX);
  // The user has merged the branch and gone on from there.
  if (tip && head.commit && head.isDefaultBranch && !isUnderReview && (await git.contains(head.commit, tip)))
    return head.commit;
  if (tip) return tip;
  if (integration && isUnderReview) {
    throw new Failure(
      'conflict',
      `The project would start from ${head.branch}, which is under review. Switch to your own branch.`,
    );
  }
  if (head.commit) return head.commit;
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
