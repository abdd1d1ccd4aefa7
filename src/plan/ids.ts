import { Failure } from '../base/failure';
import type { PlannedIssue, ProjectIssue, Projects } from '../linear/project';
import { derivedId } from '../linear/writes';
import { normalised, withKeys } from './titles';

const GENERATIONS = 20;

/**
 * Two clones that plan one spec in one team arrive at one project. A name alone would also join strangers, since half
 * of all projects are called "Todo app".
 */
export function firstProjectId(teamId: string, name: string, fingerprint: string): string {
  return derivedId('project', teamId, normalised(name), fingerprint);
}

export const firstIssueId = (projectId: string, key: string): string => derivedId('issue', projectId, key);

/** Linear never frees an id, so what was deleted comes back under the next one. */
export const nextId = (id: string): string => derivedId('after', id);

/** Calls `attempt` with one generation after another, until it gives a result. */
export async function inGenerations<T>(first: string, attempt: (id: string) => Promise<T | undefined>): Promise<T> {
  for (let generation = 0, id = first; generation < GENERATIONS; generation++, id = nextId(id)) {
    const result = await attempt(id);
    if (result !== undefined) return result;
  }
  throw new Failure('refused', 'This has been deleted from Linear too often to create it again. Give it a new name.');
}

export interface Inventory {
  /** The project's issues, oldest first. */
  issues: ProjectIssue[];
  /** By the id that the key leads to, which outlasts a new title or project, or else by title. */
  find(key: string): ProjectIssue | undefined;
  /** The same, or by the title that the user has given it since. */
  match(issue: PlannedIssue): ProjectIssue | undefined;
}

export function inventoryOf(projectId: string, issues: ProjectIssue[], elsewhere: ProjectIssue[] = []): Inventory {
  const byId = new Map([...issues, ...elsewhere].map((issue) => [issue.id, issue]));
  const byKey = new Map(withKeys(issues).map((issue) => [issue.key, issue]));
  const absent = new Set<string>();

  function find(key: string): ProjectIssue | undefined {
    if (byId.size === 0 || absent.has(key)) return undefined;
    let id = firstIssueId(projectId, key);
    if (!byId.has(id) && byKey.has(key)) return byKey.get(key);
    for (let generation = 1; generation < GENERATIONS && !byId.has(id); generation++) id = nextId(id);
    if (!byId.has(id)) absent.add(key);
    return byId.get(id);
  }

  return {
    issues,
    find,
    match({ key, title }) {
      const isRetitled = key.replace(/ \(\d+\)$/, '') !== normalised(title);
      return find(key) ?? (isRetitled ? byKey.get(normalised(title)) : undefined);
    },
  };
}

/** Adds those of the `wanted` issues that were created and then moved out of the project. */
export async function withMoved(
  projects: Projects,
  projectId: string,
  inventory: Inventory,
  wanted: PlannedIssue[],
  signal: AbortSignal,
): Promise<Inventory> {
  const ids = wanted.filter((issue) => !inventory.match(issue)).map(({ key }) => firstIssueId(projectId, key));
  const moved = (await projects.issuesById(ids, signal)).filter(({ trashed }) => !trashed);
  return inventoryOf(projectId, inventory.issues, moved);
}
