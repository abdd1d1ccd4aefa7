import { Failure, unlessNotFound } from '../../base/failure';
import type { ChangedFile, ProjectGit } from '../../git/project-git';
import { postOnce } from '../../linear/post-once';
import { moveTo } from '../backlog';
import { askingOnce } from '../context';
import { type Action, actionsFor, isUnfinished } from '../history';
import type { ActiveRun, BacklogHost, RunListener } from '../host';
import { launch } from '../launch';
import type { Attempt, Run, RunOptions } from '../records';
import { discardReport } from '../reporting/report';
import { workBacklog, workOne } from '../run';
import { assertFree, worktreeName } from '../scheduling/branches';
import { claimsOn, releaseClaim } from '../scheduling/claim';
import { attemptTitle } from '../text';
import { fixCommands } from './set-up';

// What a person does with a finished attempt. Unlike a run, these may change the user's checkout, since they ask for it.

async function gitOf(host: BacklogHost): Promise<ProjectGit> {
  return (
    (await host.git()) ?? Promise.reject(new Failure('not_found', 'This folder is no longer in a git repository.'))
  );
}

export async function changedFiles(host: BacklogHost, { base, commit }: Attempt): Promise<ChangedFile[]> {
  return base && commit ? (await gitOf(host)).changes(base, commit) : [];
}

/** Undefined where there is no file. */
export async function fileAt(host: BacklogHost, commit: string, path: string): Promise<string | undefined> {
  const text = await (await gitOf(host)).read(commit, path);
  return text?.includes('\0') ? `(Not text, at commit ${commit.slice(0, 7)})\n` : text;
}

/** The attempt as it is now, if the action still makes sense, and the run that made it. */
async function load({ runs }: BacklogHost, id: string, action: Action): Promise<{ attempt: Attempt; run: Run }> {
  const attempts = await runs.attempts.list();
  const attempt = attempts.find((it) => it.id === id);
  const run = attempt && (await runs.runs.read(attempt.runId));
  if (!attempt || !run) throw new Failure('not_found', 'This work no longer exists.');
  if (!actionsFor(attempt).includes(action)) throw new Failure('refused', 'That can no longer be done with this work.');
  if (attempts.find(({ branch }) => branch === attempt.branch) !== attempt) {
    throw new Failure('conflict', `${attempt.issue.identifier} has been worked on since. Use its latest attempt.`);
  }
  return { attempt, run };
}

const optionsFor = ({ options }: Run, { issue }: Attempt): RunOptions => ({
  ...options,
  issue: issue.id,
  maxIterations: undefined,
});

/** Wraps the listener, to record the decision on the earlier attempt as soon as the next has its claim. */
function recordingDecision(
  host: BacklogHost,
  earlier: Attempt,
  decision: Attempt['decision'],
  listener: RunListener,
): RunListener {
  let isMarked = false;
  return {
    ...listener,
    onAttempt(attempt) {
      if (!isMarked && attempt.issue.id === earlier.issue.id) {
        isMarked = true;
        const marked = { ...earlier, decision };
        host.runs.attempts.save(marked).catch(() => undefined);
        listener.onAttempt?.(marked);
      }
      listener.onAttempt?.(attempt);
    },
  };
}

/** A person's approval stands in for the proof. In a planned project the checks must still pass on what is merged. */
export async function approve(host: BacklogHost, id: string, listener: RunListener = {}): Promise<void> {
  const { attempt, run } = await load(host, id, 'approve');
  const git = await gitOf(host);
  if (!attempt.mergesInto) {
    if ((await git.head()).branch === attempt.branch)
      throw new Failure('conflict', `You are on ${attempt.branch}. Switch to the branch to merge it into.`);
    await git.mergeIntoCheckout(
      (await git.tips(attempt.branch)).local ?? attempt.commit ?? '',
      `Merge ${attemptTitle(attempt)}`,
    );
    const approved: Attempt = { ...attempt, decision: 'approved' };
    await host.runs.attempts.save(approved);
    return listener.onAttempt?.(approved);
  }

  const { submission, conflicts } = attempt;
  const { ending, workIds } = await launch(
    host,
    optionsFor(run, attempt),
    recordingDecision(host, attempt, 'approved', listener),
    async (running) => {
      await fixCommands(running, attempt.base ?? '');
      await running.save({ step: 'work' });
      return workOne(running, attempt.issue.id, { isApproved: true, submission, conflicts });
    },
  ).ended;
  const { outcome } = (workIds[0] && (await host.runs.attempts.read(workIds[0]))) || {};
  if (outcome?.status === 'done') return;
  throw new Failure(
    ending?.failure?.kind ?? 'refused',
    `It was not merged. ${outcome?.reasons.join(' ') ?? ending?.message ?? ''}`,
    ending?.failure,
  );
}

export async function checkOut(host: BacklogHost, id: string): Promise<void> {
  const { attempt } = await load(host, id, 'check_out');
  await (await gitOf(host)).switchTo(attempt.branch);
}

/** A fresh conversation goes on from the branch as it is. */
export async function sendBack(
  host: BacklogHost,
  id: string,
  note: string,
  listener: RunListener = {},
): Promise<ActiveRun> {
  if (!note.trim()) throw new Failure('refused', 'Say what should change.');
  const { attempt, run } = await load(host, id, 'send_back');
  await assertFree(await gitOf(host), attempt.branch);
  const fields = { brief: host.secrets.redact(note.trim()), base: attempt.base, conflicts: attempt.conflicts };
  return launch(host, optionsFor(run, attempt), recordingDecision(host, attempt, 'sent_back', listener), (running) =>
    workBacklog(running, fields),
  );
}

/** Deletes the branch and puts the issue back. Its comment names the commit, from which git can still restore it. */
export async function discard(host: BacklogHost, id: string): Promise<void> {
  const lock = await host.runs.lock(id);
  if (!lock) throw new Failure('conflict', 'A run is working on this. Stop it first.');
  try {
    const { attempt, run } = await load(host, id, 'discard');
    const git = await gitOf(host);
    await assertFree(git, attempt.branch);
    const { local, remote } = await git.tips(attempt.branch);
    const linear = askingOnce(host, lock.lost);
    const issue = await linear((tracker, signal) => unlessNotFound(tracker.issueDetail(attempt.issue.id, signal)));
    // If the issue is someone else's by now, so is its branch on the remote.
    const isStillOurs = issue && claimsOn(issue).at(-1)?.id === attempt.claimId && attempt.outcome?.status !== 'lost';
    if (isStillOurs) {
      await postOnce(linear, issue, `discard of ${attempt.id}`, () => discardReport({ ...attempt, commit: local }));
      if (issue.state.type === 'started' && attempt.kind !== 'set_up') await moveTo(linear, attempt.issue, 'unstarted');
      if (isUnfinished(attempt)) await releaseClaim(linear, attempt, 'ended');
    }
    await git.removeWorktree(worktreeName(attempt.branch));
    await git.deleteBranch(attempt.branch, { onRemote: Boolean(isStillOurs && run.options.push && remote) });
    await host.runs.attempts.save({
      ...attempt,
      step: 'ended',
      endedAt: attempt.endedAt ?? Date.now(),
      decision: 'discarded',
    });
  } finally {
    await lock.release();
  }
}
