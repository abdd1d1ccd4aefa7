import { Failure } from '../../base/failure';
import type { Commit, ProjectGit } from '../../git/project-git';
import { firstState, type IssueDetail } from '../../linear/issue';
import { postOnce } from '../../linear/post-once';
import type { AskLinear } from '../../linear/tracker';
import { readIssue } from '../backlog';
import { askingOnce } from '../context';
import { isUnfinished } from '../history';
import type { BacklogHost } from '../host';
import type { Attempt, Run } from '../records';
import { discardReport } from '../reporting/decisions';
import { assertFree, worktreeName } from '../scheduling/branches';
import { claimsOn, releaseClaim } from '../scheduling/claim';
import { trailerOf } from '../working/commits';
import { gitOf, load, withAttempt } from './finished-work';

/** The commits of people that would go with the branch. */
export async function previewDiscard(host: BacklogHost, id: string): Promise<Commit[]> {
  const [{ attempt, run }, git] = await Promise.all([load(host, id, 'discard'), gitOf(host)]);
  return peoplesCommits(git, attempt, run);
}

async function peoplesCommits(git: ProjectGit, { branch, base }: Attempt, { options }: Run): Promise<Commit[]> {
  const [{ local, remote }, head] = await Promise.all([git.tips(branch), git.head()]);
  const found: Commit[] = [];
  if (local) found.push(...(await git.commitsOnlyIn(local, [base, head.commit])));
  if (remote && options.push) found.push(...(await git.commitsOnlyIn(remote, [base, head.commit, local])));
  return found.filter((commit) => !trailerOf(commit));
}

/**
 * Deletes the branch and puts the issue back. Its comment names the commit, from which git can still restore it.
 * `seen` are the commits that the user was warned of.
 */
export function discard(host: BacklogHost, id: string, seen: Commit[] = []): Promise<void> {
  return withAttempt(host, id, async (signal) => {
    const { attempt, run } = await load(host, id, 'discard');
    const { branch } = attempt;
    const git = await gitOf(host);
    await assertFree(git, branch);
    if (run.options.push) await git.fetch(branch);
    if ((await peoplesCommits(git, attempt, run)).some((it) => !seen.some((other) => other.id === it.id)))
      throw new Failure('conflict', `${branch} has commits that no run made, so nothing was discarded. Look again.`);

    const { local, remote } = await git.tips(branch);
    const linear = askingOnce(host, signal);
    const issue = await readIssue(linear, attempt.issue.id);
    // If the issue is someone else's by now, so is its branch on the remote.
    const isStillOurs = issue && claimsOn(issue).at(-1)?.id === attempt.claimId && attempt.outcome?.status !== 'lost';
    const onRemote = Boolean(isStillOurs && run.options.push && remote);
    if (isStillOurs) {
      const tips = [local, onRemote ? remote : undefined];
      await postOnce(linear, issue, `discard of ${id}`, () => discardReport(branch, tips));
      if (attempt.kind !== 'set_up') await restoreState(linear, issue, attempt);
      if (isUnfinished(attempt)) await releaseClaim(linear, attempt, 'ended');
    }
    await git.removeWorktree(worktreeName(branch));
    await git.deleteBranch(branch, { onRemote });
    const endedAt = attempt.endedAt ?? Date.now();
    await host.runs.attempts.save({ ...attempt, step: 'ended', endedAt, decision: 'discarded' });
  });
}

/** An issue that someone has closed or shelved since stays so. */
async function restoreState(linear: AskLinear, issue: IssueDetail, { stateBefore }: Attempt): Promise<void> {
  if (issue.state.type !== 'started') return;
  await linear(async (tracker, signal) => {
    const states = await tracker.states(issue.team.id, signal);
    const state = states.find(({ id }) => id === stateBefore?.id) ?? firstState(states, 'unstarted');
    if (state && state.id !== issue.state.id) await tracker.updateIssue(issue.id, { stateId: state.id }, signal);
  });
}
