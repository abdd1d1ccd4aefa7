import { failedAs } from '../base/failure';
import { unlessTaken, withFirstFreeId } from '../linear/post-once';
import { type BatchIssue, type Blocking, inBatches, type Label, type ProjectIssue } from '../linear/project';
import type { Tracker } from '../linear/tracker';
import { derivedId } from '../linear/writes';
import { idsFrom } from './ids';
import { normalised } from './titles';

/** Creates the issues of a batch that are missing or were deleted, and returns all of them in the batch's order. */
export async function ensureIssues(
  tracker: Tracker,
  batch: BatchIssue[],
  signal: AbortSignal,
): Promise<ProjectIssue[]> {
  const [first] = batch;
  if (!first) return [];
  const created = await unlessTaken(tracker.createIssues(batch, signal));
  const byId = new Map(created?.map((issue) => [issue.id, issue]));
  if (created) return batch.flatMap(({ id }) => byId.get(id) ?? []);
  if (batch.length === 1) {
    const [, ...laterIds] = idsFrom(first.id);
    return withFirstFreeId(laterIds, (id) => tracker.createIssues([{ ...first, id }], signal));
  }
  // Linear does not say which id is taken, and a purged issue cannot be looked up, so halve the batch to find it.
  const half = Math.ceil(batch.length / 2);
  const front = await ensureIssues(tracker, batch.slice(0, half), signal);
  return [...front, ...(await ensureIssues(tracker, batch.slice(half), signal))];
}

/** The id of each category's label, by normalised name. A label that Linear refuses is no reason to stop. */
export async function ensureLabels(
  tracker: Tracker,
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

  if (categories.length > 0) learn(await tracker.labels(teamId, signal));
  try {
    for (const batch of inBatches(missing())) learn(await tracker.createLabels(teamId, batch, signal));
  } catch (error) {
    if (!failedAs(error, 'conflict', 'refused')) throw error;
    learn(await tracker.labels(teamId, signal));
    for (const { id: firstId, name } of missing()) {
      try {
        const [label] = await withFirstFreeId(idsFrom(firstId), (id) =>
          tracker.createLabels(teamId, [{ id, name }], signal),
        );
        // Linear may return a label that we created earlier and someone has renamed.
        if (label) ids.set(normalised(name), label.id);
      } catch (error) {
        if (!failedAs(error, 'refused')) throw error;
        remarks.push(`The label “${name}” was left off. ${error.message}`);
      }
    }
  }
  return { ids, remarks };
}

/** Creates the blocked-by relations that are missing. One that somebody has removed is not created again. */
export async function ensureBlockings(tracker: Tracker, batch: Blocking[], signal: AbortSignal): Promise<void> {
  try {
    await tracker.createBlockings(batch, signal);
  } catch (error) {
    if (!failedAs(error, 'conflict')) throw error;
    const blockers = await tracker.blockersOf(
      batch.map(({ blockedId }) => blockedId),
      signal,
    );
    for (const blocking of batch) {
      if (blockers.get(blocking.blockedId)?.some(({ id }) => id === blocking.blockerId)) continue;
      await unlessTaken(tracker.createBlockings([blocking], signal));
    }
  }
}
