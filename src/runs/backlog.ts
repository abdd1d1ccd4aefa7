import { Failure, unlessNotFound } from '../base/failure';
import { firstState, isClosed, type Issue, type IssueLink, priorityRank } from '../linear/issue';
import type { AskLinear, Tracker } from '../linear/tracker';
import { PROJECT_FILE, type ProjectFile } from '../plan/project-file';
import type { BacklogHost } from './host';
import type { Attempt, Run } from './records';
import { integrationBranch } from './scheduling/branches';

const ADOPTED_SPEC = 'app_spec.txt';

export type Listed = IssueLink & Pick<Issue, 'url' | 'priority' | 'createdAt'> & { assignee: { id: string } | null };

export interface PlannedProject {
  id: string;
  name: string;
  url: string;
  /** The integration branch. */
  branch: string;
  meta: Attempt['issue'] | undefined;
  specs: string[];
  isAdopted: boolean;
}

/** The folder's planned project, or else the user's own issues. */
export interface Backlog {
  linear: AskLinear;
  viewerId: string;
  project: PlannedProject | undefined;
}

export function nameOf({ id, identifier, title, url, team, labels }: Issue): Attempt['issue'] {
  return { id, identifier, title, url, teamId: team.id, labels: labels.map(({ name }) => name) };
}

export function isMeta({ project }: Pick<Backlog, 'project'>, { id, title }: IssueLink): boolean {
  return id === project?.meta?.id || /^\W*\[meta\]/i.test(title);
}

export async function openBacklog({ folder }: BacklogHost, linear: AskLinear): Promise<Backlog> {
  const file = await folder.read();
  const viewer = await linear((tracker, signal) => tracker.viewer(signal));
  const project = file && (await linear((tracker, signal) => openProject(file, tracker, signal)));
  return { linear, viewerId: viewer.id, project };
}

async function openProject(file: ProjectFile, tracker: Tracker, signal: AbortSignal): Promise<PlannedProject> {
  if (file.throughline?.unfinished) {
    throw new Failure('refused', 'Planning this project was interrupted. Plan its spec again to finish that first.');
  }
  const project = await tracker.project(file.project_id, signal);
  if (!project || project.trashed) {
    throw new Failure('not_found', `The project in ${PROJECT_FILE} is not in Linear, or you have no access to it.`);
  }
  const find = async (reference: string | null | undefined): Promise<Issue | undefined> =>
    reference ? unlessNotFound(tracker.issue(reference, signal)) : undefined;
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
    specs: [...new Set([ADOPTED_SPEC, ...(file.throughline?.specs.map(({ path }) => path) ?? [])])],
    isAdopted: !file.throughline,
  };
}

/** The open issues, most pressing first and then oldest first, and how far the project has come. */
export async function listBacklog(backlog: Backlog): Promise<{ open: Listed[]; progress: Run['project'] }> {
  const { project } = backlog;
  const listed = await backlog.linear<(Listed & Pick<Issue, 'archivedAt'>)[]>((tracker, signal) =>
    project ? tracker.projectIssues(project.id, signal) : tracker.assignedIssues(signal),
  );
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
  return (
    priorityRank(a.priority) - priorityRank(b.priority) ||
    a.createdAt.localeCompare(b.createdAt) ||
    a.identifier.localeCompare(b.identifier, 'en', { numeric: true })
  );
}

/** Moves the issue to its team's first state of that type. */
export function moveTo(
  linear: AskLinear,
  issue: Attempt['issue'],
  type: 'unstarted' | 'started' | 'completed',
): Promise<void> {
  return linear(async (tracker, signal) => {
    const state = firstState(await tracker.states(issue.teamId, signal), type);
    if (!state)
      throw new Failure('refused', `The team of ${issue.identifier} has no ${type} state. Add one in Linear.`);
    await tracker.updateIssue(issue.id, { stateId: state.id }, signal);
  });
}
