import { Failure } from '../../base/failure';
import type { ChangedFile, ProjectGit } from '../../git/project-git-type';
import { unlessNotFound } from '../../linear/tracker';
import { moveTo } from '../backlog';
import { askingOnce } from '../context';
import { type Action, actionsFor, isUnfinished } from '../history';
import type { ActiveRun, BacklogHost, RunListener } from '../host';
import { launch } from '../launch';
import type { Run, RunOptions, Work } from '../records';
import { discardReport, postOnce } from '../reporting/report';
import { workBacklog, workOne } from '../run';
import { assertFree, worktreeName } from '../scheduling/branches';
import { claimsOn, releaseClaim } from '../scheduling/claim';
import { workTitle } from '../text';

// What a person does with finished work. Unlike a run, checking out and merging do touch their checkout: they asked.

async function gitOf(host: BacklogHost): Promise<ProjectGit> {
  return (
    (await host.git()) ?? Promise.reject(new Failure('not_found', 'This folder is no longer in a git repository.'))
  );
}

export async function changedFiles(host: BacklogHost, { base, commit }: Work): Promise<ChangedFile[]> {
  return base && commit ? (await gitOf(host)).changes(base, commit) : [];
}

/** Undefined where there is no file. */
export async function fileAt(host: BacklogHost, commit: string, path: string): Promise<string | undefined> {
  const text = await (await gitOf(host)).read(commit, path);
  return text?.includes('\0') ? `(Not text, at commit ${commit.slice(0, 7)})\n` : text;
}

/** The work as it is now, if the action still makes sense, and the run that made it. */
async function load({ runs }: BacklogHost, id: string, action: Action): Promise<{ work: Work; run: Run }> {
  const works = await runs.works.list();
  const work = works.find((it) => it.id === id);
  const run = work && (await runs.runs.read(work.runId));
  if (!work || !run) throw new Failure('not_found', 'This work no longer exists.');
  if (!actionsFor(work).includes(action)) throw new Failure('refused', 'That can no longer be done with this work.');
  if (works.find(({ branch }) => branch === work.branch) !== work) {
    throw new Failure('conflict', `${work.issue.identifier} has been worked on since. Use its latest attempt.`);
  }
  return { work, run };
}

const optionsFor = ({ options }: Run, { issue }: Work): RunOptions => ({
  ...options,
  issue: issue.id,
  maxIterations: undefined,
});

/** Marks the earlier work as soon as the next has its claim. */
function succeeding(host: BacklogHost, earlier: Work, decision: Work['decision'], listener: RunListener): RunListener {
  let isMarked = false;
  return {
    ...listener,
    onWork(work) {
      if (!isMarked && work.issue.id === earlier.issue.id) {
        isMarked = true;
        const marked = { ...earlier, decision };
        host.runs.works.save(marked).catch(() => undefined);
        listener.onWork?.(marked);
      }
      listener.onWork?.(work);
    },
  };
}

/** A person's approval stands in for the proof. In a planned project the checks must still pass on what is merged. */
export async function approve(host: BacklogHost, id: string, listener: RunListener = {}): Promise<void> {
  const { work, run } = await load(host, id, 'approve');
  const git = await gitOf(host);
  if (!work.mergesInto) {
    if ((await git.head()).branch === work.branch)
      throw new Failure('conflict', `You are on ${work.branch}. Switch to the branch to merge it into.`);
    await git.mergeIntoCheckout((await git.tips(work.branch)).local ?? work.commit ?? '', `Merge ${workTitle(work)}`);
    const approved: Work = { ...work, decision: 'approved' };
    await host.runs.works.save(approved);
    return listener.onWork?.(approved);
  }

  const { submission, conflicts } = work;
  const { ending, workIds } = await launch(
    host,
    optionsFor(run, work),
    succeeding(host, work, 'approved', listener),
    async (running) => {
      await running.save({ step: 'work', checkCommand: run.checkCommand });
      return workOne(running, work.issue.id, { isApproved: true, submission, conflicts });
    },
  ).ended;
  const { outcome } = (workIds[0] && (await host.runs.works.read(workIds[0]))) || {};
  if (outcome?.status === 'done') return;
  throw new Failure(
    ending?.failure?.kind ?? 'refused',
    `It was not merged. ${outcome?.reasons.join(' ') ?? ending?.message ?? ''}`,
    ending?.failure,
  );
}

export async function checkOut(host: BacklogHost, id: string): Promise<void> {
  const { work } = await load(host, id, 'check_out');
  await (await gitOf(host)).switchTo(work.branch);
}

/** A fresh conversation goes on from the branch as it is. */
export async function sendBack(
  host: BacklogHost,
  id: string,
  note: string,
  listener: RunListener = {},
): Promise<ActiveRun> {
  if (!note.trim()) throw new Failure('refused', 'Say what should change.');
  const { work, run } = await load(host, id, 'send_back');
  await assertFree(await gitOf(host), work.branch);
  const fields = { brief: host.secrets.redact(note.trim()), base: work.base, conflicts: work.conflicts };
  return launch(host, optionsFor(run, work), succeeding(host, work, 'sent_back', listener), (running) =>
    workBacklog(running, fields),
  );
}

/** Deletes the branch and puts the issue back. Its comment names the commit, from which git can still restore it. */
export async function discard(host: BacklogHost, id: string): Promise<void> {
  const hold = await host.runs.hold(id);
  if (!hold) throw new Failure('conflict', 'A run is working on this. Stop it first.');
  try {
    const { work, run } = await load(host, id, 'discard');
    const git = await gitOf(host);
    await assertFree(git, work.branch);
    const { local, remote } = await git.tips(work.branch);
    const linear = askingOnce(host, hold.lost);
    const issue = await linear((tracker, signal) => unlessNotFound(tracker.issueDetail(work.issue.id, signal)));
    // If the issue is someone else's by now, so is its branch on the remote.
    const isStillOurs = issue && claimsOn(issue).at(-1)?.id === work.claimId && work.outcome?.status !== 'lost';
    if (isStillOurs) {
      await postOnce(linear, issue, `discard of ${work.id}`, () => discardReport({ ...work, commit: local }));
      if (issue.state.type === 'started' && work.kind !== 'set_up') await moveTo(linear, work.issue, 'unstarted');
      if (isUnfinished(work)) await releaseClaim(linear, work, 'ended');
    }
    await git.removeWorktree(worktreeName(work.branch));
    await git.deleteBranch(work.branch, { onRemote: Boolean(isStillOurs && run.options.push && remote) });
    await host.runs.works.save({ ...work, step: 'ended', endedAt: work.endedAt ?? Date.now(), decision: 'discarded' });
  } finally {
    await hold.release();
  }
}
