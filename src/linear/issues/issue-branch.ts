import type { Repository } from '../../git/repository';
import type { Switched } from '../../git/switch-branch';
import type { Issue } from '../issue';
import { identifierInBranch } from './mentions';

/** A repository's files that have unsaved edits in the editor. */
export interface UnsavedFiles {
  exist(repository: Repository): boolean;
  /** Throws if one cannot be saved. */
  save(repository: Repository): Promise<void>;
}

export interface BranchQuestions {
  whatOfUncommittedWork(branch: string): Promise<'bring' | 'stash' | undefined>;
}

export type BranchOutcome = Switched & { base?: string };

/** Puts the repository on the issue's branch. Undefined if the user cancels. */
export async function checkOutIssue(
  repository: Repository,
  issue: Issue,
  { teamKeys, ask, unsaved }: { teamKeys: string[]; ask: BranchQuestions; unsaved?: UnsavedFiles },
): Promise<BranchOutcome | undefined> {
  const current = await repository.currentBranch();
  const local = await repository.branches();
  const name = branchFor(issue, [...(current ? [current] : []), ...local]);
  if (current === name) return { how: 'reused', stashed: false };
  const hasWork = unsaved?.exist(repository) || (await repository.hasUncommittedWork());
  const work = hasWork ? await ask.whatOfUncommittedWork(name) : 'none';
  if (!work) return undefined;
  // Once git has changed a file on disk, its unsaved edits can no longer be saved.
  await unsaved?.save(repository);

  // Another issue's commits do not belong on this one's branch.
  const isOfOtherIssue = (branch: string): boolean =>
    ![undefined, issue.identifier].includes(identifierInBranch(branch, teamKeys));
  const here = current ? [current] : await repository.branchesWithHead();
  const base =
    here.length > 0 && here.every(isOfOtherIssue)
      ? ((await repository.defaultBranch()) ?? local.find((branch) => !isOfOtherIssue(branch)))
      : undefined;
  const stashAs = work === 'stash' ? `Before starting ${issue.identifier}` : undefined;
  return { ...(await repository.switchTo(name, { base, stashAs })), base: base ?? current };
}

/** Linear's name for a branch follows the issue's title, so work that began before a renaming is under another name. */
export function branchFor({ branchName, identifier }: Issue, existing: string[]): string {
  const at = branchName.toUpperCase().indexOf(identifier);
  if (at < 0 || existing.includes(branchName)) return branchName;
  const stem = `${branchName.slice(0, at + identifier.length)}-`;
  return existing.find((name) => name.startsWith(stem)) ?? branchName;
}
