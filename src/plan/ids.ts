import type { PlannedIssue, ProjectIssue } from '../linear/project';
import type { Tracker } from '../linear/tracker';
import { derivedId } from '../linear/writes';
import { normalised, withKeys } from './titles';

const IDS_FOR_A_RECORD = 20;

/**
 * A new project's id. Two clones that plan one spec in one team get the same one. The spec's fingerprint is part of it,
 * since unrelated projects often share a name.
 */
export function firstProjectId(teamId: string, name: string, fingerprint: string): string {
  return derivedId('project', teamId, normalised(name), fingerprint);
}

export const firstIssueId = (projectId: string, key: string): string => derivedId('issue', projectId, key);

/** Linear never frees an id, so a deleted record is created again under the next one. */
export const nextId = (id: string): string => derivedId('after', id);

/** `first`, then the ids under which its record is created again after each deletion. */
export function* idsFrom(first: string): Generator<string> {
  for (let count = 0, id = first; count < IDS_FOR_A_RECORD; count++, id = nextId(id)) yield id;
}

/** What a project has already, so that no planned issue is created twice. */
export interface Inventory {
  /** The project's issues, oldest first. */
  issues: ProjectIssue[];
  /** The issue for a key: by its derived id, even if it was renamed or moved, or else by title. */
  find(key: string): ProjectIssue | undefined;
  /** The same, or else by the title that the user gave it in the preview. */
  match(issue: PlannedIssue): ProjectIssue | undefined;
}

export function inventoryOf(projectId: string, issues: ProjectIssue[], elsewhere: ProjectIssue[] = []): Inventory {
  const byId = new Map([...issues, ...elsewhere].map((issue) => [issue.id, issue]));
  const byKey = new Map(withKeys(issues).map((issue) => [issue.key, issue]));
  const absent = new Set<string>();

  function find(key: string): ProjectIssue | undefined {
    if (byId.size === 0 || absent.has(key)) return undefined;
    const first = firstIssueId(projectId, key);
    if (!byId.has(first) && byKey.has(key)) return byKey.get(key);
    for (const id of idsFrom(first)) if (byId.has(id)) return byId.get(id);
    absent.add(key);
    return undefined;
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
  tracker: Tracker,
  projectId: string,
  inventory: Inventory,
  wanted: PlannedIssue[],
  signal: AbortSignal,
): Promise<Inventory> {
  const ids = wanted.filter((issue) => !inventory.match(issue)).map(({ key }) => firstIssueId(projectId, key));
  const moved = (await tracker.issuesById(ids, signal)).filter(({ trashed }) => !trashed);
  return inventoryOf(projectId, inventory.issues, moved);
}
