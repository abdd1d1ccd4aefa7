import { unlessNotFound } from '../../base/failure';
import { firstState } from '../../linear/issue';
import type { ActiveAttempt } from '../context';
import { claimsOn } from './claim';

/** Leaves an issue that is not about this repository as it was found: in its state, with no comment and no branch. */
export async function putBack({ run, attempt, linear }: ActiveAttempt): Promise<void> {
  const { stateBefore, claimId, branch, base, commit = base } = attempt;
  await linear(async (tracker, signal) => {
    const issue = await unlessNotFound(tracker.issueDetail(attempt.issue.id, signal));
    if (issue && stateBefore && stateBefore.type !== 'started' && claimsOn(issue).at(-1)?.id === claimId) {
      const states = run.known.states.get(issue.team.id) ?? (await tracker.states(issue.team.id, signal));
      // A state that a person has chosen since is theirs.
      const isUntouched = issue.state.id === firstState(states, 'started')?.id;
      if (isUntouched && states.some(({ id }) => id === stateBefore.id))
        await tracker.updateIssue(issue.id, { stateId: stateBefore.id }, signal);
    }
    await tracker.deleteComment(claimId, signal);
  });
  if (commit === base && !(await run.git.isCheckedOut(branch))) await run.git.deleteBranch(branch, { onRemote: false });
}
