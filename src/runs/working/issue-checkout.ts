import { Failure } from '../../base/failure';
import { type Checkout, openCheckout, staysUncommitted } from '../../proof/checkout';
import { installInto, SetUpFailed } from '../../proof/installs';
import type { CheckRecord } from '../../proof/records';
import { type ActiveAttempt, checkerOf, remark } from '../context';
import type { Attempt } from '../records';
import { type Clone, latestBase, worktreeName } from '../scheduling/branches';
import { commitMessage } from './commits';
import { copySpecsIn, type Spec } from './specs';

/** An issue's own worktree, and the means to work in it. */
export interface IssueCheckout extends Checkout {
  /** The spec files that are there to read. */
  specs: Spec[];
  /** Installs what its commit needs, the first time that it is called. Gives the failure, if that fails. */
  install(): Promise<CheckRecord[]>;
  /** Commits what is there as the attempt's `commit`. */
  commit(how: { isHandedIn: boolean; evenIfEmpty?: boolean }): Promise<string>;
  /** Brings the commit in, conflict markers and all, and gives the files that have some. */
  bringIn(commit: string, name: string): Promise<string[]>;
}

export async function openIssueCheckout(active: ActiveAttempt): Promise<IssueCheckout> {
  const { run, attempt } = active;
  const base = attempt.base ?? (await latestBase(run, attempt.mergesInto));
  await active.save({ base });
  const worktree = await run.git.worktree(worktreeName(attempt.branch), base, attempt.branch);
  const [checkout, style] = await Promise.all([openCheckout(run.checking, worktree), run.git.messageStyle(base)]);
  const specs = await copySpecsIn(active, checkout, base);

  let isSetUp = false;

  const leaveOut = (name: string): boolean =>
    staysUncommitted(name, checkout.secrets) || specs.some((spec) => spec.name === name);
  async function commit(message: string, evenIfEmpty = false): Promise<string> {
    const id = await worktree.commit(checkout.secrets.redact(message), { evenIfEmpty, leaveOut });
    await active.save({ commit: id, uncommitted: worktree.uncommitted });
    for (const text of [...worktree.missing, ...worktree.uncommitted]) await remark(run, text);
    return id;
  }

  return {
    ...checkout,
    specs,
    async install() {
      try {
        if (!isSetUp) await installInto(checkerOf(run, active.signal, attempt.id), checkout, attempt.commit ?? base);
        isSetUp = true;
        return [];
      } catch (error) {
        if (!(error instanceof SetUpFailed)) throw error;
        isSetUp = true;
        return [error.check];
      }
    },
    commit: ({ isHandedIn, evenIfEmpty }) => commit(commitMessage(attempt, style, isHandedIn), evenIfEmpty),
    async bringIn(other, name) {
      if (attempt.commit && (await run.git.contains(attempt.commit, other))) return [];
      const conflicts = await worktree.merge(other);
      await active.save({ conflicts: [...new Set([...attempt.conflicts, ...conflicts])] });
      await commit(`Merge ${name} into ${attempt.branch}\n`);
      return conflicts;
    },
  };
}

/** With `push`, puts the work where a run on another machine can go on with it. A pull request gets only checked work. */
export async function pushAttempt({ git, push }: Clone, attempt: Attempt): Promise<void> {
  if (!push || attempt.pullRequest?.state === 'open' || !attempt.commit || attempt.commit === attempt.base) return;
  if (await git.push(attempt.commit, attempt.branch)) return;
  throw new Failure('conflict', `${attempt.branch} has other commits on the remote, so it was not pushed.`);
}
