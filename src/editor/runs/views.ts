import { shownCheck } from '../../proof/evidence-store';
import type { AttemptRow, AttemptView, CheckView, RunView } from '../../protocol/runs';
import { actionsFor, type StoredRun } from '../../runs/history';
import type { Attempt, Run } from '../../runs/records';
import type { RunStore } from '../../runs/run-store';
import { baseText, OUTCOME_NAMES, STEP_NAMES } from '../../runs/text';

export type StoredAttempt = StoredRun['works'][number];

const RUN_STEPS: Record<Run['step'], string> = {
  start: 'Starting',
  set_up: 'Setting the project up',
  check: 'Checking what is there',
  work: 'Working',
  ended: 'Ended',
};

const DECISIONS: Record<NonNullable<Attempt['decision']>, string> = {
  approved: 'Approved',
  sent_back: 'Sent back',
  discarded: 'Discarded',
};

function standing({ work, isLive }: StoredAttempt): Pick<AttemptRow, 'status' | 'label'> {
  const { step, outcome, decision, pullRequest, pullRequestProblem } = work;
  if (isLive) return { status: 'working', label: STEP_NAMES[step] };
  if (decision) return { status: decision === 'approved' ? 'done' : 'decided', label: DECISIONS[decision] };
  if (pullRequest?.state === 'merged') return { status: 'done', label: 'Merged' };
  if (pullRequestProblem) return { status: 'waiting', label: OUTCOME_NAMES.waiting };
  if (outcome?.status === 'proven' && pullRequest?.number && pullRequest.state === 'open')
    return { status: 'proven', label: `Checked, in pull request #${pullRequest.number}` };
  if (outcome) return { status: outcome.status, label: OUTCOME_NAMES[outcome.status] };
  return { status: 'interrupted', label: 'Resumes with the next run' };
}

function rowOf(stored: StoredAttempt): AttemptRow {
  const { id, issue, kind, spend } = stored.work;
  const title = kind === 'set_up' ? 'Set up the project' : issue.title;
  return { id, identifier: issue.identifier, title, spend, ...standing(stored) };
}

export function runView({ run, works }: StoredRun, store: RunStore, isHere: boolean): RunView {
  const { id, startedAt, project, pause, ending, remarks, spend, options } = run;
  return {
    ...{ id, startedAt, project, pause, ending, remarks, spend, isHere },
    title: project?.name ?? (options.issue ? 'One issue' : 'My issues'),
    isToldByItsIssue: options.issue !== undefined && ending?.reason === 'finished' && works.length === 1,
    label: RUN_STEPS[run.step],
    base: run.base && baseText(run.base),
    failedChecks: run.checks.filter(({ outcome }) => outcome === 'failed').map((it) => shownCheck(it, store)),
    attempts: works.map(rowOf),
  };
}

export async function attemptView(stored: StoredAttempt, store: RunStore, isHere: boolean): Promise<AttemptView> {
  const { work, isLive } = stored;
  const isSettled = work.decision !== undefined || work.pullRequest?.state === 'merged';
  const checks = work.checks.map(async (check): Promise<CheckView> => {
    const jpeg = check.screenshot && (await store.screenshot(check.screenshot));
    return { ...shownCheck(check, store), screenshot: jpeg && `data:image/jpeg;base64,${jpeg}` };
  });
  return {
    ...rowOf(stored),
    url: work.issue.url,
    branch: work.branch,
    summary: work.submission?.summary,
    reasons: isSettled ? [] : work.pullRequestProblem ? [work.pullRequestProblem] : (work.outcome?.reasons ?? []),
    checks: await Promise.all(checks),
    hasChanges: work.commit !== undefined && work.commit !== work.base && work.decision !== 'discarded',
    actions: isLive ? [] : actionsFor(work),
    pullUrl: work.pullRequest?.url,
    keptNote: isSettled ? undefined : work.note,
    takesNotes: isLive && isHere,
  };
}
