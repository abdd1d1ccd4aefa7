import { Failure } from '../../base/failure';
import type { Base } from '../../git/bases';
import type { ProjectGit } from '../../git/project-git';
import { scratchName } from '../../proof/checkout';
import { remark, type RunContext } from '../context';
import type { Clone } from './branches';

/** See `Clone.takeIn`. Each tip is merged once, so that all of a run's issues build on the same commit. */
export function takingIn(run: RunContext, git: ProjectGit, { name, commit }: Base): Clone['takeIn'] {
  const made = new Map<string, Promise<string>>();

  async function takeIn(tip: string, branch: string): Promise<string> {
    if (!commit) return tip;
    const shared = await git.mergeBase(tip, commit);
    if (shared === commit) return tip;
    if (shared === tip) return commit;
    if (!shared) {
      await remark(run, `${branch} shares no history with ${name}, so it does not take in the commits there.`);
      return tip;
    }
    const theirs = await git.withSquashed(commit, tip, shared);
    if (await git.contains(theirs, tip)) return theirs;

    const scratch = scratchName(run.record.id);
    try {
      const worktree = await git.worktree(scratch, tip);
      const conflicts = await worktree.merge(theirs);
      if (conflicts.length === 0)
        return await worktree.commit(`Merge ${name} into ${branch}\n`, { leaveOut: () => true });
      const fix = `Merge ${name} into that branch by hand, and start again.`;
      throw new Failure(
        'conflict',
        `New commits on ${name} conflict with ${branch} in ${conflicts.join(', ')}. ${fix}`,
      );
    } finally {
      await git.removeWorktree(scratch);
    }
  }

  return (tip, branch) => {
    const result = made.get(tip) ?? takeIn(tip, branch);
    made.set(tip, result);
    result.catch(() => made.delete(tip));
    return result;
  };
}
