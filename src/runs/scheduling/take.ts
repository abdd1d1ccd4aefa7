import { NO_SPEND } from '../../base/cost';
import { firstState, type Standing } from '../../linear/issue';
import { nameOf } from '../backlog';
import { activateAttempt, type ActiveAttempt, type PreparedRun } from '../context';
import { isUnfinished } from '../history';
import { asAnswer } from '../questions';
import { type Attempt, RECORD_VERSION } from '../records';
import type { Records } from '../run-store';
import { issueBranch } from './branches';
import { claim, claimIdAfter, claimsOn } from './claim';
import { integrationOf } from './readiness';

/** Resumes this folder's oldest unfinished attempt that no living process has. */
export async function resumeOwn(
  run: PreparedRun,
  isWanted: (attempt: Attempt) => boolean,
): Promise<ActiveAttempt | undefined> {
  const { runs } = run.host;
  const had = new Set(run.attempts.map(({ id }) => id));
  const left = (await runs.attempts.list()).filter(
    (attempt) => isUnfinished(attempt) && !had.has(attempt.id) && isWanted(attempt),
  );
  for (const { id } of left.reverse()) {
    const lock = await runs.lock(id);
    // Its owner may have finished it since it was listed.
    const attempt = lock && (await runs.attempts.read(id));
    const active =
      lock && attempt && isUnfinished(attempt)
        ? await addToRun(activateAttempt(run, attempt, lock))
        : await lock?.release();
    if (active) return active;
  }
  return undefined;
}

export async function hasUnfinishedAttempt(attempts: Records<Attempt>, issueId: string): Promise<boolean> {
  return (await attempts.list()).some((attempt) => attempt.issue.id === issueId && isUnfinished(attempt));
}

/** Starts a new attempt at the issue, unless someone else gets there first. */
export async function take(
  run: PreparedRun,
  issue: Standing,
  fields: Partial<Attempt> = {},
): Promise<ActiveAttempt | undefined> {
  const { runs } = run.host;
  const earlier = claimsOn(issue).at(-1);
  const isLapsed = earlier?.status === 'lapsed';
  // A process on this machine that has only lost touch with Linear still has the worktree.
  if (isLapsed && (await hasUnfinishedAttempt(run.host.runs.attempts, issue.id))) return undefined;

  const attempt: Attempt = {
    version: RECORD_VERSION,
    id: crypto.randomUUID(),
    runId: run.record.id,
    kind: 'issue',
    issue: nameOf(issue),
    stateBefore: await stateBefore(run, issue, earlier?.id),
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
    ...(await asAnswer(runs.attempts, issue.id, fields.brief)),
  };
  const lock = await runs.lock(attempt.id);
  return lock && addToRun(activateAttempt(run, attempt, lock));
}

/** An issue that is still where an earlier attempt put it keeps the state that it had before that one. */
async function stateBefore(
  run: PreparedRun,
  { state, team }: Standing,
  lastClaimId: string | undefined,
): Promise<Attempt['stateBefore']> {
  const { id, name, type } = state;
  const attempts = type === 'started' && lastClaimId ? await run.host.runs.attempts.list() : [];
  const before = attempts.find(
    ({ claimId, decision }) => claimId === lastClaimId && decision !== 'discarded',
  )?.stateBefore;
  if (!before || before.type === 'started') return { id, name, type };
  const states = await run.linear((tracker, signal) => tracker.states(team.id, signal));
  return firstState(states, 'started')?.id === id ? before : { id, name, type };
}

/** Saves the attempt, claims its issue and adds it to the run. Saving comes first, so that no claim lacks a record. */
async function addToRun(active: ActiveAttempt): Promise<ActiveAttempt | undefined> {
  const { run, attempt, lock } = active;
  try {
    await active.save({ runId: attempt.outcome ? attempt.runId : run.record.id });
    if (attempt.step === 'claim' && !(await claim(active))) {
      await run.host.runs.attempts.remove(attempt.id);
      await lock.release();
      return undefined;
    }
    run.attempts.push(attempt);
    await run.save({ workIds: run.attempts.map(({ id }) => id) });
    if (attempt.step === 'claim') await active.save({ step: 'prepare' });
    return active;
  } catch (error) {
    await lock.release();
    throw error;
  }
}
