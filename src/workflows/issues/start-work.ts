import type { FailureInfo } from '../../core/failure';
import { firstState, type Issue, type IssueChanges, type State, type Team } from '../../core/issue';
import type { Repository } from '../../core/repository';
import { unlessNotFound } from '../../core/tracker';
import { isOutOfReach } from './directory';
import { identifierInBranch } from './mentions';
import type { IssueSession } from './session';

/** What may have to be asked. Undefined cancels, with nothing changed. */
export interface StartQuestions {
  whichRepository(repositories: Repository[]): Promise<Repository | undefined>;
  whatOfUncommittedWork(branch: string): Promise<'bring' | 'stash' | undefined>;
}

type BranchOutcome = { how: 'created' | 'reused'; base?: string; stashed?: boolean };

export interface Started {
  issue: Issue;
  state: State;
  /** Undefined when there is no repository. */
  branch?: BranchOutcome;
  /** Why Linear has not been told yet. It will be. */
  waiting?: FailureInfo;
}

/** Git goes first, since it can refuse, and then Linear is left as it was. */
export async function startWork(
  session: IssueSession,
  reference: string,
  repositories: Repository[],
  ask: StartQuestions,
): Promise<Started | undefined> {
  const issue = session.withUnsentChanges(await latestCopy(session, reference));
  const [viewer, states, teams] = await Promise.all([
    session.viewer(),
    session.directory.states(issue.team.id),
    session.directory.teams().catch(() => [issue.team]),
  ]);

  let branch: BranchOutcome | undefined;
  if (repositories.length) {
    const repository = repositories.length === 1 ? repositories[0] : await ask.whichRepository(repositories);
    branch = repository && (await checkOut(repository, issue, teams, ask));
    if (!branch) return undefined;
  }

  // An issue that is further along, say in review, is not sent back.
  const state = issue.state.type === 'started' ? issue.state : (firstState(states, 'started') ?? issue.state);
  const changes: IssueChanges = {
    ...(state.id !== issue.state.id && { stateId: state.id }),
    ...(issue.assignee?.id !== viewer.id && { assigneeId: viewer.id }),
  };
  const delivery = Object.keys(changes).length ? await session.outbox.updateIssue(issue, changes) : undefined;
  return { issue, state, branch, waiting: delivery?.status === 'waiting' ? delivery.failure : undefined };
}

async function latestCopy(session: IssueSession, reference: string): Promise<Issue> {
  try {
    return await session.tracker.issue(reference);
  } catch (error) {
    const cached = session.assigned()?.find(({ id, identifier }) => [id, identifier].includes(reference));
    if (cached && isOutOfReach(error)) return cached;
    throw error;
  }
}

/** Linear's name for a branch follows the issue's title, so work that began before a renaming is under another name. */
function branchFor({ branchName, identifier }: Issue, existing: string[]): string {
  const at = branchName.toUpperCase().indexOf(identifier);
  if (at < 0 || existing.includes(branchName)) return branchName;
  const stem = `${branchName.slice(0, at + identifier.length)}-`;
  return existing.find((name) => name.startsWith(stem)) ?? branchName;
}

async function checkOut(
  repository: Repository,
  issue: Issue,
  teams: Team[],
  ask: StartQuestions,
): Promise<BranchOutcome | undefined> {
  const current = await repository.currentBranch();
  const name = branchFor(issue, [...(current ? [current] : []), ...(await repository.branches())]);
  if (current === name) return { how: 'reused' };
  const work = (await repository.hasUncommittedWork()) ? await ask.whatOfUncommittedWork(name) : 'none';
  if (!work) return undefined;

  // Another issue's commits do not belong on this one's branch.
  const currentIssue = identifierInBranch(
    current ?? '',
    teams.map(({ key }) => key),
  );
  const leavesOtherIssue = currentIssue !== undefined && currentIssue !== issue.identifier && work !== 'bring';
  const base = leavesOtherIssue ? await repository.defaultBranch() : undefined;
  const stashAs = work === 'stash' ? `Before starting ${issue.identifier}` : undefined;
  const how = await repository.switchTo(name, { base, stashAs });
  return { how, base: base ?? current, stashed: work === 'stash' };
}

/** The issue that a branch is for. Linear is asked only about a branch that names one of its teams. */
export async function issueOfBranch(session: IssueSession, branch: string): Promise<Issue | undefined> {
  const assigned = session.assigned() ?? [];
  const exact = assigned.find(({ branchName }) => branchName === branch);
  if (exact || !/-\d/.test(branch)) return exact;
  const identifier = identifierInBranch(
    branch,
    (await session.directory.teams()).map(({ key }) => key),
  );
  if (!identifier) return undefined;
  return (
    assigned.find((issue) => issue.identifier === identifier) ??
    (await session.tracker.issueForBranch(branch)) ??
    unlessNotFound(session.tracker.issue(identifier))
  );
}
