import { Failure } from '../base/failure';
import { untilAborted } from '../base/waiting';
import { type Team, teamCalled } from '../linear/issue';
import { withFirstFreeId } from '../linear/post-once';
import type { Project } from '../linear/project';
import type { Tracker } from '../linear/tracker';
import { firstProjectId, idsFrom } from './ids';
import type { PlanRequest } from './planner';
import { PROJECT_FILE, type ProjectFile } from './project-file';

/** Where a plan goes. */
interface Target {
  team: Team;
  projectId: string;
  project: Project | undefined;
}

/** Whether the folder's first plan is still to be made or finished, so that its project may not exist yet. */
export function isStarting(file: ProjectFile | undefined): boolean {
  return !file || (file.initialized === false && file.throughline?.unfinished !== undefined);
}

export function namedTeam(teams: Team[], wanted: string): Team {
  const team = teamCalled(teams, wanted);
  if (team) return team;
  const keys = teams.map(({ key }) => key).join(', ');
  throw new Failure('not_found', `Linear has no team “${wanted}”. Use one of: ${keys}.`);
}

/** Undefined in a dry run that would have had to ask for the team. */
export async function findTarget(
  tracker: Tracker,
  request: PlanRequest,
  { file, name, fingerprint }: { file: ProjectFile | undefined; name: string; fingerprint: string },
  signal: AbortSignal,
): Promise<Target | undefined> {
  const recorded = file && (await tracker.project(file.project_id, signal));
  if (file && recorded && !recorded.trashed) {
    const team = teamCalled(recorded.teams, file.team_id) ?? recorded.teams[0];
    if (team) return { team, projectId: recorded.id, project: recorded };
  }
  if (!isStarting(file)) {
    const state = recorded?.trashed
      ? 'has been deleted. Restore it in Linear'
      : 'is not in this Linear workspace, or you have no access to it. Check your key';
    throw new Failure(
      'not_found',
      `The project in ${PROJECT_FILE} ${state}, or remove that file to start a new project.`,
    );
  }

  const team = await untilAborted(
    chooseTeam(await tracker.teams(signal), file?.team_id ?? request.team, request),
    signal,
  );
  if (!team) return undefined;
  return withFirstFreeId(idsFrom(file?.project_id ?? firstProjectId(team.id, name, fingerprint)), async (projectId) => {
    const project = projectId === file?.project_id ? recorded : await tracker.project(projectId, signal);
    return project?.trashed ? undefined : { team, projectId, project };
  });
}

async function chooseTeam(
  teams: (Team & { isMine: boolean })[],
  wanted: string | undefined,
  request: PlanRequest,
): Promise<Team | undefined> {
  if (teams.length === 0) throw new Failure('not_found', 'You have access to no team in Linear. Join one first.');
  if (wanted?.trim()) return namedTeam(teams, wanted);
  if (teams.length === 1) return teams[0];
  return request.dryRun ? undefined : request.pickTeam(teams.toSorted((a, b) => Number(b.isMine) - Number(a.isMine)));
}
