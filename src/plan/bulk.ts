import {
  type BatchIssue,
  type Blocking,
  inBatches,
  type Label,
  type ProjectIssue,
  type Projects,
} from '../linear/project';
import { failedAs } from '../linear/tracker';
import { derivedId } from '../linear/writes';
import { inGenerations, nextId } from './ids';
import { normalised } from './titles';

/** Undefined when an id was taken. */
export async function unlessTaken<T>(create: Promise<T>): Promise<T | undefined> {
  try {
    return await create;
  } catch (error) {
    if (failedAs(error, 'conflict')) return undefined;
    throw error;
  }
}

/** Creates one batch, whatever of it exists or once existed. The results are in the batch's order. */
export async function ensureIssues(
  projects: Projects,
  batch: BatchIssue[],
  signal: AbortSignal,
): Promise<ProjectIssue[]> {
  const [first] = batch;
  if (!first) return [];
  const created = await unlessTaken(projects.createIssues(batch, signal));
  const byId = new Map(created?.map((issue) => [issue.id, issue]));
  if (created) return batch.flatMap(({ id }) => byId.get(id) ?? []);
  if (batch.length === 1) {
    return inGenerations(nextId(first.id), (id) => unlessTaken(projects.createIssues([{ ...first, id }], signal)));
  }
  // Linear does not say which id is taken, and cannot show one that is gone for good.
  const half = Math.ceil(batch.length / 2);
  const front = await ensureIssues(projects, batch.slice(0, half), signal);
  return [...front, ...(await ensureIssues(projects, batch.slice(half), signal))];
}

/** The id of each category's label, by normalised name. A label that Linear refuses is no reason to stop. */
export async function ensureLabels(
  projects: Projects,
  teamId: string,
  categories: string[],
  signal: AbortSignal,
): Promise<{ ids: Map<string, string>; remarks: string[] }> {
  const ids = new Map<string, string>();
  const remarks: string[] = [];
  const learn = (labels: Label[]): void => labels.forEach(({ id, name }) => ids.set(normalised(name), id));
  const missing = (): Label[] =>
    [...new Map(categories.toReversed().map((name) => [normalised(name), name]))]
      .filter(([key]) => !ids.has(key))
      .map(([key, name]) => ({ id: derivedId('label', teamId, key), name }));

  if (categories.length > 0) learn(await projects.labels(teamId, signal));
  try {
    for (const batch of inBatches(missing())) learn(await projects.createLabels(teamId, batch, signal));
  } catch (error) {
    if (!failedAs(error, 'conflict', 'refused')) throw error;
    learn(await projects.labels(teamId, signal));
    for (const { id: firstId, name } of missing()) {
      try {
        const [label] = await inGenerations(firstId, (id) =>
          unlessTaken(projects.createLabels(teamId, [{ id, name }], signal)),
        );
        // It may be ours under a new name.
        if (label) ids.set(normalised(name), label.id);
      } catch (error) {
        if (!failedAs(error, 'refused')) throw error;
        remarks.push(`The label “${name}” was left off. ${error.message}`);
      }
    }
  }
  return { ids, remarks };
}

/** A relation whose id is taken was made before, and if it is gone, somebody removed it on purpose. */
export async function ensureBlockings(projects: Projects, batch: Blocking[], signal: AbortSignal): Promise<void> {
  try {
    await projects.createBlockings(batch, signal);
  } catch (error) {
    if (!failedAs(error, 'conflict')) throw error;
    const blockers = await projects.blockersOf(
      batch.map(({ blockedId }) => blockedId),
      signal,
    );
    for (const blocking of batch) {
      if (blockers.get(blocking.blockedId)?.some(({ id }) => id === blocking.blockerId)) continue;
      await unlessTaken(projects.createBlockings([blocking], signal));
    }
  }
}
