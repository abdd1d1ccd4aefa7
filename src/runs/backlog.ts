import { Failure, unlessNotFound } from '../base/failure';
import {
  byAge,
  type Comment,
  firstState,
  isClosed,
  type Issue,
  type IssueDetail,
  type IssueLink,
  LISTED_LABELS,
  priorityRank,
  type State,
} from '../linear/issue';
import type { AskLinear, Tracker } from '../linear/tracker';
import { PROJECT_FILE, type ProjectFile } from '../plan/project-file';
import type { BacklogHost } from './host';
import type { Attempt, Run, RunOptions } from './records';
import { integrationBranch } from './scheduling/branches';
import { isInScope, type Scope } from './scheduling/scope';

const ADOPTED_SPEC = 'app_spec.txt';

export type Listed = IssueLink & Pick<Issue, 'url' | 'priority' | 'createdAt'> & { assignee: { id: string } | null };

export interface PlannedProject {
  id: string;
  name: string;
  url: string;
  /** The integration branch. */
  branch: string;
  meta: Attempt['issue'] | undefined;
  /** The META issue's comments, as of the start or this run's latest hand-off. */
  handOffs: Comment[];
  specs: string[];
  isAdopted: boolean;
}

/** The folder's planned project, or else the user's own issues. */
export interface Backlog {
  linear: AskLinear;
  viewerId: string;
  project: PlannedProject | undefined;
  scope: Scope | undefined;
  /** What has been read from Linear. The listing is dropped whenever an issue ends. */
  known: { listing?: Listing; states: Map<string, State[]> };
}

/** The open issues, most pressing first and then oldest first, and how far the project has come. */
interface Listing {
  open: Listed[];
  progress: Run['project'];
}

export function nameOf({ id, identifier, title, url, team, labels }: Issue): Attempt['issue'] {
  return { id, identifier, title, url, teamId: team.id, labels: labels.map(({ name }) => name) };
}

export function isMeta({ project }: Pick<Backlog, 'project'>, { id, title }: IssueLink): boolean {
  return id === project?.meta?.id || /^\W*\[meta\]/i.test(title);
}

export async function openBacklog(
  host: BacklogHost,
  options: Pick<RunOptions, 'scope'>,
  linear: AskLinear,
): Promise<Backlog> {
  const file = await host.folder.read();
  const scope = options.scope ?? (file ? undefined : await host.scope.read());
  const viewer = await linear((tracker, signal) => tracker.viewer(signal));
  const project = file && (await linear((tracker, signal) => openProject(file, tracker, signal)));
  return { linear, viewerId: viewer.id, project, scope, known: { states: new Map() } };
}

async function openProject(file: ProjectFile, tracker: Tracker, signal: AbortSignal): Promise<PlannedProject> {
  if (file.throughline?.unfinished) {
    throw new Failure('refused', 'Planning this project was interrupted. Plan its spec again to finish that first.');
  }
  const project = await tracker.project(file.project_id, signal);
  if (!project || project.trashed) {
    throw new Failure('not_found', `The project in ${PROJECT_FILE} is not in Linear, or you have no access to it.`);
  }
  const find = async (reference: string | null | undefined): Promise<IssueDetail | undefined> =>
    reference ? unlessNotFound(tracker.issueDetail(reference, signal)) : undefined;
  const byTitle = async (): Promise<string | undefined> =>
    (await tracker.projectIssues(project.id, signal)).find((issue) => isMeta({ project: undefined }, issue))?.id;
  const meta = (await find(file.meta_issue_id)) ?? (await find(await byTitle()));
  return {
    id: project.id,
    name: project.name,
    url: project.url,
    // From the file, so that renaming the project in Linear does not start a second branch.
    branch: integrationBranch(file.project_name ?? ''),
    meta: meta && nameOf(meta),
    handOffs: meta?.comments ?? [],
    specs: [...new Set([ADOPTED_SPEC, ...(file.throughline?.specs.map(({ path }) => path) ?? [])])],
    isAdopted: !file.throughline,
  };
}

export async function listBacklog(backlog: Backlog): Promise<Listing> {
  return (backlog.known.listing ??= await readListing(backlog));
}

/** A list has only an issue's first few labels, so those are judged when the issue is looked at. */
async function assignedIn({ linear, scope }: Backlog): Promise<Issue[]> {
  if (!scope) throw new Failure('refused', 'Say first which teams, projects or labels are this folder’s own.');
  const assigned = await linear((tracker, signal) => tracker.assignedIssues(signal));
  return assigned.filter((issue) =>
    isInScope(issue, issue.labels.length < LISTED_LABELS ? scope : { ...scope, label: [] }),
  );
}

async function readListing(backlog: Backlog): Promise<Listing> {
  const { project } = backlog;
  const listed: (Listed & Pick<Issue, 'archivedAt'>)[] = project
    ? await backlog.linear((tracker, signal) => tracker.projectIssues(project.id, signal))
    : await assignedIn(backlog);
  const issues = listed.filter((issue) => !isMeta(backlog, issue));
  const open = issues.filter(({ state, archivedAt }) => !isClosed(state) && !archivedAt).sort(byUrgency);
  const done = issues.filter(({ state }) => state.type === 'completed').length;
  return {
    open,
    progress: project && {
      name: project.name,
      url: project.url,
      branch: project.branch,
      done,
      total: done + open.length,
    },
  };
}

function byUrgency(a: Listed, b: Listed): number {
  return priorityRank(a.priority) - priorityRank(b.priority) || byAge(a, b);
}

/** Moves the issue to its team's first state of that type. `known` keeps each team's states for the next call. */
export function moveTo(
  linear: AskLinear,
  issue: Attempt['issue'],
  type: 'unstarted' | 'started' | 'completed',
  known = new Map<string, State[]>(),
): Promise<void> {
  return linear(async (tracker, signal) => {
    const states = known.get(issue.teamId) ?? (await tracker.states(issue.teamId, signal));
    known.set(issue.teamId, states);
    const state = firstState(states, type);
    if (!state)
      throw new Failure('refused', `The team of ${issue.identifier} has no ${type} state. Add one in Linear.`);
    await tracker.updateIssue(issue.id, { stateId: state.id }, signal);
  });
}

/** Undefined if the issue has been deleted. */
export const readIssue = (linear: AskLinear, id: string): Promise<IssueDetail | undefined> =>
  linear((tracker, signal) => unlessNotFound(tracker.issueDetail(id, signal)));
