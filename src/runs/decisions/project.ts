import { Failure } from '../../base/failure';
import type { BacklogHost } from '../host';
import type { Delivery } from '../records';
import { BRANCH_PREFIX } from '../scheduling/branches';
import { subjectOf, trailerOf } from '../working/commits';
import { assertAsSeen, type Merging, usersBranch } from './approve';
import { gitOf } from './finished-work';

/** Undefined once the user has all that is on the integration branch. */
export async function deliveryOf(host: BacklogHost, branch: string): Promise<Delivery | undefined> {
  const git = await gitOf(host);
  const [{ local: tip }, head] = await Promise.all([git.tips(branch), git.head()]);
  if (!tip || (head.commit && head.branch !== branch && (await git.contains(head.commit, tip)))) return undefined;
  if (!(await git.startsOnRemote(tip, BRANCH_PREFIX))) return { step: 'merge' };
  const pulls = await host.pullRequests();
  if ((await pulls.forge()).kind !== 'github') return { step: 'merge' };
  const pull = (await pulls.list()).find((it) => it.branch === branch);
  if (!pull || !(await git.contains(pull.pushed.commit, tip))) return { step: 'open_pull_request' };
  if (pull.state === 'open') return { step: 'review', url: pull.url };
  return pull.state === 'merged' ? undefined : { step: 'merge' };
}

export async function previewProjectMerge(host: BacklogHost, branch: string): Promise<Merging & { work: string[] }> {
  const git = await gitOf(host);
  const [{ local: commit }, head] = await Promise.all([git.tips(branch), usersBranch(git, branch)]);
  if (!commit) throw new Failure('not_found', `The branch ${branch} no longer exists.`);
  const commits = (await git.commitsOnlyIn(commit, [head.commit])).reverse();
  const [work, others] = [commits.filter(trailerOf), commits.filter((it) => !trailerOf(it))];
  return { target: head.branch, commit, work: [...new Set(work.map(subjectOf))], others: others.map(subjectOf) };
}

/** Merges the integration branch into the user's, which may have no commit yet. */
export async function mergeProject(host: BacklogHost, branch: string, seen: Merging): Promise<void> {
  assertAsSeen(await previewProjectMerge(host, branch), seen);
  await (await gitOf(host)).mergeIntoCheckout(seen.commit, `Merge ${branch}`);
}
