import { describeFailure, Failure, unlessNotFound } from '../../base/failure';
import type { ProjectGit } from '../../git/project-git';
import type { Opened } from '../../github/pull-requests';
import type { PullRequest } from '../../github/records';
import { type ActiveAttempt, type PreparedRun, remark } from '../context';
import { pausesRun } from '../control';
import type { BacklogHost } from '../host';
import type { Attempt } from '../records';
import { BRANCH_PREFIX } from '../scheduling/branches';
import { pausingOnOutage } from './outages';
import { proposeAttempt, proposeProject, type RunProposal } from './proposal';
import { answerRound } from './replies';

export const asSeen = ({ number, url, state }: PullRequest): Attempt['pullRequest'] => ({ number, url, state });

export const recordOf = (opened: Opened): Pick<Attempt, 'pullRequest' | 'pullRequestProblem'> => ({
  pullRequest: opened.outcome === 'pushed' ? { url: opened.url, state: 'open' } : asSeen(opened.pullRequest),
  pullRequestProblem: undefined,
});

/** Pushes the commit with its LFS files, and opens or updates its pull request. */
export async function send(
  host: BacklogHost,
  git: ProjectGit,
  proposal: RunProposal,
  signal: AbortSignal,
): Promise<Opened> {
  const pulls = await host.pullRequests();
  const forge = await pulls.forge();
  await git.uploadLfsFiles((forge.kind === 'github' ? forge.head : forge).remote.name, proposal.commit);
  return pulls.open(proposal, signal);
}

/** Throws if there is no remote or no token. It changes nothing. */
export async function assertCanOpen(host: BacklogHost, signal: AbortSignal): Promise<void> {
  const trial = { branch: `${BRANCH_PREFIX}new`, issues: [], title: '', report: { summary: '', checks: [] } };
  await (await host.pullRequests()).preview({ ...trial, origin: { kind: 'run' } }, signal);
}

/** Call it before anything is spent. */
export async function assertCanPublish({ host, control, project }: PreparedRun): Promise<void> {
  await assertCanOpen(host, control.signal);
  // New work builds on what reviewers have pushed.
  if (project) await unlessNotFound((await host.pullRequests()).fetch('head', project.branch, control.signal));
}

/** The run that finished the work may have been asked for a pull request, and have crashed before it opened one. */
async function isWanted({ run, attempt }: ActiveAttempt): Promise<boolean> {
  const { outcome, kind, mergesInto, commit, base, pullRequest } = attempt;
  const statuses = mergesInto ? ['done'] : ['proven', 'waiting'];
  if (!statuses.includes(outcome?.status ?? '') || kind === 'set_up' || (!mergesInto && commit === base)) return false;
  // An agent that has asked a question has handed nothing in.
  if (attempt.question) return false;
  if (attempt.round) return commit !== attempt.round.before.commit;
  if (pullRequest?.state === 'open' || run.options.pr) return true;
  return (await run.host.runs.runs.read(attempt.runId))?.options.pr ?? false;
}

/**
 * Opens or updates the pull request of work that has its outcome, and posts a round's replies. False if someone has
 * pushed to it meanwhile: the work then has to take their commits in, and be proven again.
 */
export async function publish(active: ActiveAttempt): Promise<boolean> {
  const { run, attempt, signal } = active;
  try {
    await run.control.retryAfterPause(async () => {
      if (await isWanted(active))
        await run.checking.inTurn(`pull request ${attempt.mergesInto ?? attempt.branch}`, () =>
          pausingOnOutage(open(active)),
        );
      if (attempt.round) await pausingOnOutage(answerRound(active, attempt.round));
    }, signal);
  } catch (error) {
    const failure = describeFailure(error);
    if (signal.aborted || !(error instanceof Failure) || pausesRun(failure)) throw error;
    if (failure.code === 'branch_behind' && attempt.round) {
      await active.save({ step: 'prove', outcome: undefined });
      return false;
    }
    // A run on another machine has merged more since, and brings the pull request up to date itself.
    if (failure.code === 'branch_behind' && attempt.mergesInto && run.push) return true;
    const problem = `Its pull request was not ${attempt.pullRequest ? 'updated' : 'opened'}. ${failure.message}`;
    await active.save({ pullRequestProblem: run.host.secrets.redact(problem) });
  }
  return true;
}

async function open(active: ActiveAttempt): Promise<void> {
  const { run, attempt, signal } = active;
  const { host, git, project } = run;
  const proposal =
    attempt.mergesInto && project
      ? await proposeProject(run, project, signal)
      : await proposeAttempt(host, git, attempt);
  const opened = await send(host, git, { ...proposal, onlyUpdate: attempt.round !== undefined }, signal);
  await active.save(recordOf(opened));
  if (opened.outcome === 'pushed' || !opened.linearFailure) return;
  const { linearFailure, pullRequest } = opened;
  if (pausesRun(linearFailure)) throw new Failure(linearFailure.kind, linearFailure.message, linearFailure);
  await remark(run, `Linear was not told of pull request #${pullRequest.number}. ${linearFailure.message}`);
}
