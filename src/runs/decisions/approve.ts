import { Failure, describeFailure, unlessNotFound } from '../../base/failure';
import type { ProjectGit } from '../../git/project-git';
import { isClosed } from '../../linear/issue';
import { postOnce } from '../../linear/post-once';
import { moveTo } from '../backlog';
import { askingOnce } from '../context';
import type { BacklogHost, RunListener } from '../host';
import { launch } from '../launch';
import type { Attempt } from '../records';
import { approvalReport } from '../reporting/decisions';
import { workOne } from '../run';
import { BRANCH_PREFIX } from '../scheduling/branches';
import { attemptTitle } from '../text';
import { subjectOf, trailerOf } from '../working/commits';
import { fixCommands } from '../working/set-up';
import { gitOf, load, optionsFor, recordingDecision, type Settings, withAttempt } from './finished-work';

/** What a merge would do, for the user to see first. */
export interface Merging {
  target: string;
  commit: string;
  /** The subjects of the commits that come along, and are not part of the work. */
  others: string[];
}

interface Approval extends Merging {
  /** Work that is merged into another branch than the default one is not Done yet. */
  setsDone: boolean;
}

/** The branch that the user has checked out, as a target for this one. */
export async function usersBranch(git: ProjectGit, source: string): ReturnType<ProjectGit['head']> {
  const head = await git.head();
  if (head.branch && head.branch !== source && !head.branch.startsWith(BRANCH_PREFIX)) return head;
  const where = head.branch ? `You are on ${head.branch}, which is a run’s` : 'No branch is checked out';
  throw new Failure('conflict', `${where}. Switch to the branch to merge it into.`);
}

/** Nothing is merged but what the user saw. */
export function assertAsSeen(now: Merging, seen: Merging): void {
  if (now.target === seen.target && now.commit === seen.commit) return;
  throw new Failure('conflict', 'The branches have changed meanwhile, so nothing was merged. Look again.');
}

export async function previewApproval(host: BacklogHost, id: string): Promise<Approval> {
  const [{ attempt }, git] = await Promise.all([load(host, id, 'approve'), gitOf(host)]);
  const { mergesInto, branch, issue } = attempt;
  const commit = (await git.tips(branch)).local ?? attempt.commit ?? '';
  const head = mergesInto ? undefined : await usersBranch(git, branch);
  const has = mergesInto ? [(await git.tips(mergesInto)).local ?? attempt.base] : [head?.commit];
  const others = (await git.commitsOnlyIn(commit, has)).filter((it) => trailerOf(it)?.issue !== issue.id);
  const target = mergesInto ?? head?.branch ?? '';
  return { target, commit, others: others.map(subjectOf), setsDone: !head || (await git.isDefaultBranch(target)) };
}

/** A person's approval stands in for the proof. In a planned project the checks must still pass on what is merged. */
export function approve(
  host: BacklogHost,
  id: string,
  { seen, settings }: { seen: Approval; settings: Settings },
  listener: RunListener = {},
): Promise<void> {
  return withAttempt(host, id, async (signal) => {
    const { attempt, run } = await load(host, id, 'approve');
    assertAsSeen(await previewApproval(host, id), seen);
    if (!attempt.mergesInto) {
      await (await gitOf(host)).mergeIntoCheckout(seen.commit, `Merge ${attemptTitle(attempt)}`);
      await tellLinear(host, attempt, seen, signal);
      const approved: Attempt = { ...attempt, decision: 'approved' };
      await host.runs.attempts.save(approved);
      return listener.onAttempt?.(approved);
    }

    const { submission, conflicts } = attempt;
    const options = await optionsFor(host, run, attempt, settings);
    const recording = recordingDecision(host, attempt, 'approved', listener);
    const { ending, workIds } = await launch(host, options, recording, async (running) => {
      await fixCommands(running, attempt.base ?? '');
      await running.save({ step: 'work' });
      return workOne(running, attempt.issue.id, { isApproved: true, submission, conflicts });
    }).ended;
    const { outcome } = (workIds[0] && (await host.runs.attempts.read(workIds[0]))) || {};
    if (outcome?.status === 'done') return;
    const why = outcome?.reasons.join(' ') ?? ending?.message ?? '';
    throw new Failure(ending?.failure?.kind ?? 'refused', `It was not merged. ${why}`, ending?.failure);
  });
}

async function tellLinear(host: BacklogHost, attempt: Attempt, merged: Approval, signal: AbortSignal): Promise<void> {
  const linear = askingOnce(host, signal);
  try {
    const issue = await linear((tracker) => unlessNotFound(tracker.issue(attempt.issue.id, signal)));
    if (!issue || issue.archivedAt) return;
    await postOnce(linear, issue, `approval of ${attempt.id}`, () => approvalReport(attempt, merged));
    if (merged.setsDone && !isClosed(issue.state)) await moveTo(linear, attempt.issue, 'completed');
  } catch (error) {
    const failure = describeFailure(error);
    const message = `It is merged into ${merged.target}, but Linear was not told. ${failure.message} Then approve it again.`;
    throw new Failure(failure.kind, message, failure);
  }
}
