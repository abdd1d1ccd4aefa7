import { NO_SPEND } from '../../base/cost';
import type { IssueDetail } from '../../linear/issue';
import { nameOf } from '../backlog';
import { openTask, type Running, type Task } from '../context';
import { isUnfinished } from '../history';
import { RECORD_VERSION, type Work } from '../records';
import { issueBranch } from './branches';
import { claim, claimIdAfter, claimsOn } from './claim';
import { integrationOf } from './readiness';

/** The oldest work of this folder that no living process is doing. */
export async function resumeOwn(run: Running, isWanted: (work: Work) => boolean): Promise<Task | undefined> {
  const { runs } = run.host;
  const had = new Set(run.works.map(({ id }) => id));
  const left = (await runs.works.list()).filter((work) => isUnfinished(work) && !had.has(work.id) && isWanted(work));
  for (const { id } of left.reverse()) {
    const hold = await runs.hold(id);
    // Its owner may have finished it since it was listed.
    const work = hold && (await runs.works.read(id));
    const task = hold && work && isUnfinished(work) ? await enlist(openTask(run, work, hold)) : await hold?.release();
    if (task) return task;
  }
  return undefined;
}

export async function hasUnfinishedWork({ host }: Running, issue: IssueDetail): Promise<boolean> {
  return (await host.runs.works.list()).some((work) => work.issue.id === issue.id && isUnfinished(work));
}

/** Starts new work on the issue, unless someone else gets there first. */
export async function take(run: Running, issue: IssueDetail, fields: Partial<Work> = {}): Promise<Task | undefined> {
  const { runs } = run.host;
  const earlier = claimsOn(issue).at(-1);
  const isLapsed = earlier?.status === 'lapsed';
  // A process on this machine that has only lost touch with Linear still has the worktree.
  if (isLapsed && (await hasUnfinishedWork(run, issue))) return undefined;

  const work: Work = {
    version: RECORD_VERSION,
    id: crypto.randomUUID(),
    runId: run.record.id,
    kind: 'issue',
    issue: nameOf(issue),
    mergesInto: integrationOf(run, issue),
    branch: issueBranch(issue.identifier),
    startedAt: Date.now(),
    step: 'claim',
    claimId: claimIdAfter(issue, earlier?.id),
    takesOver:
      isLapsed && earlier.workId && earlier.checked ? { workId: earlier.workId, commit: earlier.checked } : undefined,
    conflicts: [],
    checks: [],
    setbacks: [],
    spend: NO_SPEND,
    isApproved: false,
    ...fields,
  };
  const hold = await runs.hold(work.id);
  return hold && enlist(openTask(run, work, hold));
}

/** The record comes before the claim, so that a claim is never left without work that knows of it. */
async function enlist(task: Task): Promise<Task | undefined> {
  const { run, work, hold } = task;
  try {
    await task.save({ runId: work.outcome ? work.runId : run.record.id });
    if (work.step === 'claim' && !(await claim(task))) {
      await run.host.runs.works.remove(work.id);
      await hold.release();
      return undefined;
    }
    run.works.push(work);
    await run.save({ workIds: run.works.map(({ id }) => id) });
    if (work.step === 'claim') await task.save({ step: 'prepare' });
    return task;
  } catch (error) {
    await hold.release();
    throw error;
  }
}
