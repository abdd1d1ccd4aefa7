import type { ProjectGit } from '../../git/project-git';
import { isClosed, type IssueDetail, type IssueLink, otherOwner, type Standing } from '../../linear/issue';
import { type Backlog, isMeta } from '../backlog';
import { reportedCommit } from '../reporting/report';
import { trailersIn } from '../working/commits';
import { type Clone, integrationTip, issueBranch } from './branches';
import { claimsOn } from './claim';

export const TAKEN = 'is being worked on by another run';

type Code = Omit<Clone, 'takeIn'>;

/** With no clone there is no code yet, and so no commit to wait for. */
export type Surroundings = Backlog & { clone: Code | undefined };

export const integrationOf = ({ project }: Backlog, issue: Standing): string | undefined =>
  project && issue.project?.id === project.id ? project.branch : undefined;

export function waitsFor(blockers: IssueLink[]): string | undefined {
  const open = blockers.filter(({ state }) => !isClosed(state));
  return open.length > 0 ? `waits for ${open.map(({ identifier }) => identifier).join(', ')}` : undefined;
}

/**
 * Why the issue cannot be taken, in words that follow its identifier. One that a person has `asked` for may be in any
 * open state. Any other must be unstarted, or left unfinished by a run that is gone.
 */
export async function obstacleTo(issue: Standing, around: Surroundings, asked: boolean): Promise<string | undefined> {
  return (
    ownObstacle(issue, around, asked) ??
    waitsFor(issue.blockedBy) ??
    (around.clone && obstacleInGit(issue, around, around.clone))
  );
}

/** The same, leaving its blockers and git aside. */
export function ownObstacle(issue: Standing, around: Backlog, asked: boolean): string | undefined {
  const claim = claimsOn(issue).at(-1);
  const { state } = issue;
  const owner = otherOwner(issue, around.viewerId);
  if (isMeta(around, issue)) return 'is for hand-offs, not for work';
  if (issue.archivedAt) return 'is archived';
  if (isClosed(state)) return `is ${state.name}`;
  if (owner !== undefined) return `is assigned to ${owner}`;
  if (claim?.status === 'live') return TAKEN;
  const isOpenToAll = state.type === 'unstarted' || (state.type === 'started' && claim?.status === 'lapsed');
  return asked || isOpenToAll ? undefined : `is ${state.name}`;
}

async function obstacleInGit(issue: Standing, backlog: Backlog, clone: Code): Promise<string | undefined> {
  const branch = issueBranch(issue.identifier);
  if (await clone.git.isCheckedOut(branch)) return `has the branch ${branch}, which you have checked out`;
  const done = issue.blockedBy.filter(({ state }) => state.type === 'completed');
  if (done.length === 0) return undefined;

  const integration = integrationOf(backlog, issue);
  const bases = [await integrationTip(clone, integration), clone.base.commit].filter((it) => it !== undefined);
  const trailers = await Promise.all(bases.map((base) => trailersIn(clone.git, base)));
  const merged = new Set(trailers.flat().map((trailer) => trailer.issue));
  for (const { id, identifier } of done.filter((blocker) => !merged.has(blocker.id))) {
    const blocker = await backlog.linear((tracker, signal) => tracker.issueDetail(id, signal));
    if ((await Promise.all(bases.map((base) => containsWorkOf(blocker, clone.git, base)))).includes(true)) continue;
    return `waits for the commits of ${identifier}, which ${integration ?? clone.base.name} does not have`;
  }
  return undefined;
}

/** An issue with no known commit, such as a decision, holds nothing up. */
async function containsWorkOf(blocker: IssueDetail, git: ProjectGit, base: string): Promise<boolean> {
  const { local, remote } = await git.tips(blocker.branchName);
  const commit = reportedCommit(blocker) ?? remote ?? local;
  if (!commit || (await git.contains(base, commit))) return true;
  // A squash or a rebase leaves only names behind: the issue's, in the subject or a line of its own, or its pull request's.
  const name = `${blocker.identifier}(?!\\d)`;
  const named = new RegExp(`^.*(?<![a-z0-9])${name}|\\n(Refs:|Closes) ${name}`, 'i');
  if ((await git.log(base, blocker.identifier)).some(({ message }) => named.test(message))) return true;
  for (const { url } of blocker.attachments) {
    const [, number] = /\/pull\/(\d+)$/.exec(url) ?? [];
    if (number && (await git.log(base, `(#${number})`)).length > 0) return true;
  }
  return false;
}
