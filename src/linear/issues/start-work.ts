import { type FailureInfo, unlessNotFound } from '../../base/failure';
import type { Repository } from '../../git/repository';
import { changedFields, firstState, isClosed, type Issue, type IssueChanges, type State } from '../issue';
import { failIfSlow, isOutOfReach } from './directory';
import { type BranchOutcome, type BranchQuestions, checkOutIssue, type UnsavedFiles } from './issue-branch';
import { identifierInBranch } from './mentions';
import type { IssueSession } from './session';

/** What may have to be asked. Undefined or false cancels, with nothing changed. */
export interface StartQuestions extends BranchQuestions {
  /** About an issue that is a teammate's, closed, archived or in the trash. `effects` are sentences. */
  whetherToStart(question: string, effects: string[]): Promise<boolean>;
  whichRepository(repositories: Repository[]): Promise<Repository | undefined>;
}

export interface Started {
  issue: Issue;
  /** Undefined when the team's states are not known, so that the issue could not be moved. */
  state?: State;
  /** Undefined when there is no repository. */
  branch?: BranchOutcome;
  /** Why Linear has not been told yet. It will be. */
  waiting?: FailureInfo;
}

/** Checks out the issue's branch, then assigns and starts the issue. If git refuses, Linear is left as it was. */
export async function startWork(
  session: IssueSession,
  reference: string,
  repositories: Repository[],
  ask: StartQuestions,
  unsaved?: UnsavedFiles,
): Promise<Started | undefined> {
  const { issue, states, teamKeys, outOfReach } = await lookUp(session, reference);
  const viewer = await session.viewer();
  // An issue that is further along, say in review, is not sent back.
  const state = issue.state.type === 'started' ? issue.state : states && (firstState(states, 'started') ?? issue.state);
  const changes: IssueChanges = {
    ...(state && state.id !== issue.state.id && { stateId: state.id }),
    ...(issue.assignee?.id !== viewer.id && { assigneeId: viewer.id }),
  };
  const restore = issue.archivedAt !== null;
  if (!(await mayStart(issue, state, changes, ask))) return undefined;

  let branch: BranchOutcome | undefined;
  if (repositories.length) {
    const repository = repositories.length === 1 ? repositories[0] : await ask.whichRepository(repositories);
    branch = repository && (await checkOutIssue(repository, issue, { teamKeys, ask, unsaved }));
    if (!branch) return undefined;
  }

  if (changedFields(changes).length === 0 && !restore) return { issue, state, branch };
  if (outOfReach) {
    // With the assignee among the changes, they are held if a teammate has taken the issue since it was cached.
    await session.outbox.queueUpdate(issue, { ...changes, assigneeId: viewer.id }, { restore });
    return { issue, state, branch, waiting: outOfReach };
  }
  const delivery = await session.outbox.updateIssue(issue, changes, { restore });
  return { issue, state, branch, waiting: delivery.status === 'waiting' ? delivery.failure : undefined };
}

interface IssueContext {
  issue: Issue;
  states?: State[];
  teamKeys: string[];
  /** Why the issue is the cached copy. */
  outOfReach?: FailureInfo;
}

/** The issue and its team's states from Linear, or from the cache if Linear is slow or out of reach. */
async function lookUp(session: IssueSession, reference: string): Promise<IssueContext> {
  const { tracker, directory } = session;
  const cached = session.known(reference);
  let issue: Issue;
  let outOfReach: FailureInfo | undefined;
  try {
    issue = await (cached ? failIfSlow(tracker.issue(reference)) : tracker.issue(reference));
  } catch (error) {
    if (!cached || !isOutOfReach(error)) throw error;
    [issue, outOfReach] = [cached, error.info];
  }
  const source = outOfReach ? directory.cached : directory;
  const [states, known] = await Promise.all([source.states(issue.team.id), source.teams().catch(() => undefined)]);
  const teams = [issue.team, ...(session.assigned() ?? []).map(({ team }) => team), ...(known ?? [])];
  return { issue: session.withUnsentChanges(issue), states, teamKeys: teams.map(({ key }) => key), outOfReach };
}

/** Asks the user first if the issue is someone else's, closed, archived or in the trash. */
async function mayStart(
  issue: Issue,
  state: State | undefined,
  changes: IssueChanges,
  ask: StartQuestions,
): Promise<boolean> {
  const owner = changes.assigneeId ? issue.assignee?.name : undefined;
  const removedTo = issue.archivedAt && (issue.trashed ? 'the trash' : 'the archive');
  const warnings = [
    removedTo && `in ${removedTo}`,
    isClosed(issue.state) && issue.state.name,
    owner && `assigned to ${owner}`,
  ];
  if (!warnings.some(Boolean)) return true;
  const effects = [
    removedTo && `It will be restored from ${removedTo}.`,
    changes.stateId && state && `It will move from ${issue.state.name} to ${state.name}.`,
    changes.assigneeId && `It will be assigned to you${owner ? ` instead of ${owner}` : ''}.`,
  ];
  const given = (texts: unknown[]): string[] => texts.filter((text) => typeof text === 'string');
  const status = new Intl.ListFormat('en').format(given(warnings));
  return ask.whetherToStart(`${issue.identifier} is ${status}. Start work on it?`, given(effects));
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
