import { Failure } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import { linkTo, type PullRequest } from '../../github/records';
import { postOnce } from '../../linear/post-once';
import { askingOnce } from '../context';
import { Halt } from '../control';
import { gitOf } from '../decisions/finished-work';
import { isUnfinished } from '../history';
import type { ActiveRun, BacklogHost, RunListener } from '../host';
import { launch } from '../launch';
import { moneyCap } from '../limits';
import type { Attempt, Round } from '../records';
import { worktreeName } from '../scheduling/branches';
import { releaseClaim } from '../scheduling/claim';
import { resumeOwn } from '../scheduling/take';
import { OUTCOME_NAMES } from '../text';
import { trailerOf } from '../working/commits';
import { fixCommands } from '../working/set-up';
import { workOn } from '../working/work';
import { nextRound } from './next-round';
import { asSeen } from './publish';

const MAX_UNATTENDED_ROUNDS = 3;
const OUT_OF_ROUNDS = `Throughline has made ${MAX_UNATTENDED_ROUNDS} rounds of fixes with no word from a person, and stops here. A review or a push starts it again.`;

const isFollowedIn = ({ path }: BacklogHost, { origin }: PullRequest): boolean =>
  origin.kind === 'run' && origin.folder === path;

type StartRound = (listener: RunListener) => ActiveRun;

/**
 * Does what a run's pull request calls for, given its latest status. If that is a round, it gives the means to start it.
 * It asks GitHub nothing about a status that it has found nothing to do for.
 */
export type LookAfter = (pull: PullRequest, signal: AbortSignal) => Promise<StartRound | undefined>;

export function createFollower(host: BacklogHost): LookAfter {
  const settled = new Map<number, string>();

  return async (pull, signal) => {
    const { id } = pull.origin;
    const seenAs = [id, pull.state, pull.status?.revision].join();
    if (!id || !isFollowedIn(host, pull) || settled.get(pull.number) === seenAs) return undefined;
    const attempt = await answering(host, pull);
    // Work that was sent back is the user's to resume, and is looked at again once it has ended.
    if (attempt && pull.state === 'open' && isUnfinished(attempt) && !attempt.round && !attempt.outcome)
      return undefined;
    if (attempt) {
      const lock = await host.runs.lock(attempt.id);
      if (!lock) return undefined;
      const due = await prepare(host, pull, attempt.id, signal).finally(() => lock.release());
      if (due) return resume(host, due);
    }
    settled.set(pull.number, seenAs);
    return undefined;
  };
}

/** The latest attempt on the work's branch, unless that has begun anew with no thought of the pull request. */
async function answering({ runs }: BacklogHost, { origin, url }: PullRequest): Promise<Attempt | undefined> {
  const attempts = await runs.attempts.list();
  const { branch } = attempts.find(({ id }) => id === origin.id) ?? {};
  const latest = attempts.find((it) => it.branch === branch);
  return latest?.id === origin.id || latest?.pullRequest?.url === url ? latest : undefined;
}

/** Brings the attempt's record in step with its pull request. Gives it if there is work to do. */
async function prepare(
  host: BacklogHost,
  seen: PullRequest,
  id: string,
  signal: AbortSignal,
): Promise<Attempt | undefined> {
  const stored = await host.runs.attempts.read(id);
  if (!stored || stored.decision) return undefined;
  const pulls = await host.pullRequests();
  // It may be as a window stored it days ago.
  const pull = seen.state === 'open' ? (await pulls.refresh(seen.number, { signal })).pullRequest : seen;
  let attempt = stored;
  const save = (changes: Partial<Attempt>): Promise<void> =>
    host.runs.attempts.save((attempt = { ...attempt, pullRequest: asSeen(pull), ...changes }));

  if (pull.state !== 'open') {
    if (attempt.pullRequest?.state === pull.state) return undefined;
    await save(await giveUpRound(host, attempt, signal));
    // A crash may have come between opening it and telling Linear of the work.
    return isUnfinished(attempt) && attempt.outcome ? attempt : undefined;
  }
  if (attempt.pullRequest?.state !== 'open') await save({});
  if (isUnfinished(attempt)) return attempt;
  if (attempt.outcome?.status === 'lost') return undefined;

  const round = await nextRound(pulls, pull, attempt, signal);
  if (!round) return undefined;
  if (round.unattended > MAX_UNATTENDED_ROUNDS) {
    await callPerson(host, pull, attempt, signal);
    await save({ pullRequestProblem: OUT_OF_ROUNDS });
    return undefined;
  }
  await assertOurs(host, pull, attempt, signal);
  await save(reopened(attempt, round));
  return attempt;
}

const reopened = ({ question }: Attempt, round: Round): Partial<Attempt> => ({
  round,
  question: undefined,
  answer: question && 'The pull request has news, which may answer you. It follows.',
  step: 'prepare',
  outcome: undefined,
  endedAt: undefined,
  takesOver: undefined,
  pullRequestProblem: undefined,
  isApproved: false,
  conflicts: [],
  setbacks: [],
});

/** For a pull request that has ended. A round that was cut short is given up. */
async function giveUpRound(host: BacklogHost, attempt: Attempt, signal: AbortSignal): Promise<Partial<Attempt>> {
  const { round, branch } = attempt;
  if (!round || !isUnfinished(attempt)) return { pullRequestProblem: undefined };
  const git = await gitOf(host);
  const name = worktreeName(branch);
  if ((await git.worktreeNames()).includes(name)) await git.removeWorktree(name);
  await releaseClaim(askingOnce(host, signal), attempt, 'ended');
  const { commit, outcome, checks } = round.before;
  return { step: 'ended', endedAt: Date.now(), commit, outcome, checks, pullRequestProblem: undefined };
}

async function callPerson(host: BacklogHost, pull: PullRequest, attempt: Attempt, signal: AbortSignal): Promise<void> {
  const topic = `stop after round ${attempt.round?.number ?? 0} of ${attempt.id}`;
  await (await host.pullRequests()).comment(pull.number, topic, OUT_OF_ROUNDS, signal);
  const link = linkTo(pull);
  await postOnce(askingOnce(host, signal), attempt.issue, topic, () =>
    paragraphs(`${link} needs a person.`, OUT_OF_ROUNDS),
  );
}

/** A round moves the branch and pushes it, which must not take the user's checkout or their own commits along. */
async function assertOurs(host: BacklogHost, pull: PullRequest, attempt: Attempt, signal: AbortSignal): Promise<void> {
  const git = await gitOf(host);
  const pulls = await host.pullRequests();
  const pushed = await pulls.fetch('head', pull.branch, signal);
  for (const branch of new Set([attempt.branch, pull.branch])) {
    const waits = `Pull request #${pull.number} needs work, which waits while`;
    if (await git.isCheckedOut(branch))
      throw new Failure('conflict', `${waits} you have ${branch} checked out. Switch to another branch.`);
    const { local } = await git.tips(branch);
    const unpushed = local ? await git.commitsOnlyIn(local, [pushed, attempt.base, attempt.commit]) : [];
    if (unpushed.some((commit) => !trailerOf(commit)))
      throw new Failure(
        'conflict',
        `${waits} ${branch} has commits of yours that are not pushed. Push them, or move them.`,
      );
  }
}

/** The round has the model, the caps and the commands that the work had. */
async function resume(host: BacklogHost, { id, runId, issue, base }: Attempt): Promise<StartRound> {
  const earlier = await host.runs.runs.read(runId);
  if (!earlier) throw new Failure('not_found', `The run that worked on ${issue.identifier} no longer exists.`);
  const { model, effort, caps, check, setup, isolated } = earlier.options;
  const options = { model, effort, caps, check, setup, isolated, issue: issue.id, parallel: 1, push: false };
  return (listener) =>
    launch(host, options, listener, async (run) => {
      // A conflict with the base is the agent's to resolve here, and no reason to stop.
      run.takeIn = (tip) => Promise.resolve(tip);
      await host.model(model);
      await fixCommands(run, base ?? '');
      await run.save({ step: 'work' });
      const active = await resumeOwn(run, (attempt) => attempt.id === id);
      if (!active) throw new Halt('not_ready', `Another process has ${issue.identifier}.`);
      await workOn(active);
      const { outcome } = active.attempt;
      if (!outcome && run.cap.isReached) throw moneyCap(run.cap);
      const said = outcome ? OUTCOME_NAMES[outcome.status] : 'Someone pushed meanwhile, so it is checked again';
      return { reason: 'finished', message: `${issue.identifier}: ${said}.` };
    });
}
