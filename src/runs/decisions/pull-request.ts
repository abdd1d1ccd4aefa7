import type { Opened } from '../../github/pull-requests';
import { askingOnce } from '../context';
import type { BacklogHost } from '../host';
import { proposeAttempt, proposeProject, type RunProposal } from '../pull-requests/proposal';
import { recordOf, send } from '../pull-requests/publish';
import { gitOf, load, withAttempt } from './finished-work';

/** An attempt, or a planned project's integration branch. */
export type Finished = { id: string } | { name: string; branch: string };

/** What "Open pull request" would send. It includes what a person has committed on the branch. */
export async function proposeFinished(host: BacklogHost, work: Finished, signal: AbortSignal): Promise<RunProposal> {
  const git = await gitOf(host);
  if ('branch' in work) return proposeProject({ host, git, linear: askingOnce(host, signal) }, work, signal);
  const { attempt } = await load(host, work.id, 'open_pull_request');
  return proposeAttempt(host, git, attempt, (await git.tips(attempt.branch)).local);
}

/** Sends the proposal that the user has seen, with their edits. */
export async function openFinished(host: BacklogHost, proposal: RunProposal, signal: AbortSignal): Promise<Opened> {
  const { id } = proposal.origin;
  const git = await gitOf(host);
  if (!id) return send(host, git, proposal, signal);
  return withAttempt(host, id, async () => {
    const opened = await send(host, git, proposal, signal);
    const attempt = await host.runs.attempts.read(id);
    if (attempt) await host.runs.attempts.save({ ...attempt, ...recordOf(opened) });
    return opened;
  });
}
