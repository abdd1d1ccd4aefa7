import { failedAs, Failure, unlessNotFound } from '../base/failure';
import { plural } from '../base/text';
import { firstState, type IssueName, type Team } from '../linear/issue';
import { unlessTaken, withFirstFreeId } from '../linear/post-once';
import { inBatches, type PlannedIssue, type Project, type ProjectIssue } from '../linear/project';
import type { Tracker } from '../linear/tracker';
import { derivedId } from '../linear/writes';
import { forgetBreakdown } from './breakdown';
import { ensureBlockings, ensureIssues, ensureLabels } from './bulk';
import { firstIssueId, idsFrom, type Inventory, inventoryOf } from './ids';
import type { Created, Draft, Planner } from './planner';
import { PROJECT_FILE_VERSION, type ProjectFile } from './project-file';
import { additionNote, metaIssue, projectTexts } from './records';
import { isOutdatedCopy } from './revisions';
import { isStarting } from './target';
import { untickedAfter, withoutSkipped } from './ticks';
import { normalised } from './titles';

/** Linear does not publish its limit for a project's content. This much is tried when it refuses more. */
const SAFE_CONTENT_LENGTH = 50_000;

interface Job extends Omit<Planner, 'tracker'> {
  tracker: Tracker;
  draft: Draft;
  team: Team;
  remarks: string[];
  signal: AbortSignal;
}

/**
 * Creates the `chosen` issues, which are some of the draft's, edited or not. They are saved in the project file first,
 * and every id is derived, so that a new draft after any interruption leads to the same records.
 */
export async function createPlan(
  planner: Planner,
  draft: Draft,
  chosen: PlannedIssue[],
  signal: AbortSignal,
): Promise<Created> {
  const { team, basis } = draft;
  if (!team || !basis.projectId) throw new Failure('refused', 'A dry run cannot be created. Plan the spec again.');
  if (!draft.project && chosen.length === 0)
    throw new Failure('refused', 'No issue is ticked. A new project needs at least one.');
  const tracker = await planner.tracker();
  const job: Job = { ...planner, tracker, draft, team, remarks: [], signal };
  const stopListening = tracker.onWait((until) => {
    if (until)
      planner.onProgress({ text: `Waiting ${Math.ceil((until - Date.now()) / 1000)} s for Linear’s rate limit` });
  });
  try {
    await planner.secrets.refresh(signal);
    const issues = [...basis.landed, ...withoutSkipped(chosen, draft.issues).map((issue) => redacted(issue, job))];
    return await createInLinear(job, await saveUnfinishedPlan(job, basis.projectId, issues), issues);
  } finally {
    stopListening();
  }
}

function redacted(issue: PlannedIssue, { secrets: { redact } }: Job): PlannedIssue {
  const { title, description, category } = issue;
  return { ...issue, title: redact(title), description: redact(description), category: category && redact(category) };
}

async function saveUnfinishedPlan(
  { folder, draft, team }: Job,
  projectId: string,
  issues: PlannedIssue[],
): Promise<ProjectFile> {
  const { source, spec, file: seen } = draft.basis;
  const file = await folder.read();
  const isSameProject = !file || file.project_id === (seen?.project_id ?? projectId);
  const isSameState = JSON.stringify(file?.throughline) === JSON.stringify(seen?.throughline);
  // Another window's plan is harmless for tagged features, whose ids are the same. The model's issues would be doubled.
  if (!isSameProject || (!isSameState && draft.isByModel) || (seen && !file)) {
    throw new Failure('conflict', 'This folder’s plan changed while the preview was open. Plan the spec again.');
  }
  const { path, isWritten } = await folder.keepSpec(source, (name, text) => isOutdatedCopy(file, spec, name, text));
  const same = file?.throughline?.specs.find((it) => it.path === path && it.fingerprint === spec.fingerprint);
  const entry = { ...same, path, fingerprint: spec.fingerprint, ...(isWritten && { isCopy: true }) };
  const unticked = untickedAfter(draft, issues, file);
  const specs = [...(file?.throughline?.specs ?? []).filter((it) => it.path !== path), entry];
  const fields = {
    ...(isStarting(file) && {
      initialized: false,
      created_at: file?.created_at ?? new Date().toISOString(),
      team_id: team.id,
      project_id: projectId,
      project_name: draft.projectName,
      meta_issue_id: null,
      total_issues: 0,
      notes: file?.notes ?? `Planned by Throughline from ${path}.`,
    }),
    throughline: {
      version: PROJECT_FILE_VERSION,
      specs,
      ...(unticked.length > 0 && { unticked }),
      unfinished: { fingerprint: spec.fingerprint, issues },
    } as const,
  };
  await folder.save(fields);
  return { project_id: projectId, ...file, ...fields };
}

async function createInLinear(job: Job, file: ProjectFile, issues: PlannedIssue[]): Promise<Created> {
  const { tracker, folder, draft, signal, remarks } = job;
  const project = draft.project ?? (await createProject(job, file.project_id));
  const inventory = inventoryOf(project.id, draft.project ? await tracker.projectIssues(project.id, signal) : []);
  const meta = metaIssue(project.name);
  const recordedMeta = await findMeta(job, file, inventory);
  const made = await createIssues(job, project, recordedMeta ? issues : [...issues, meta], inventory);
  const metaId = (recordedMeta ?? made.get(meta.key))?.id ?? '';
  await createRelations(job, issues, (key) => made.get(key) ?? inventory.find(key));

  const results = issues.flatMap((issue) => {
    const { id, identifier, url } = made.get(issue.key) ?? {};
    return id && identifier && url ? [{ ...issue, id, identifier, url }] : [];
  });
  const isAddition = !isStarting(file);
  const specs = file.throughline?.specs ?? [];
  if (isAddition && results.length > 0) {
    const id = derivedId('addition', metaId, ...results.map((issue) => issue.id).sort());
    await unlessTaken(tracker.createComment(id, metaId, additionNote(specs.at(-1)?.path ?? '', results), signal));
  }

  const ids = new Set([...inventory.issues, ...results].map(({ id }) => id));
  ids.delete(metaId);
  await folder.save({
    initialized: true,
    ...(!recordedMeta && { meta_issue_id: metaId }),
    total_issues: ids.size,
    throughline: { version: PROJECT_FILE_VERSION, specs, unticked: file.throughline?.unticked },
  });
  await forgetBreakdown(job);
  return { project, isAddition, issues: results, remarks };
}

function createProject(
  { tracker, folder, draft, team, remarks, signal, onProgress }: Job,
  firstId: string,
): Promise<Project> {
  onProgress({ text: `Creating the project ${draft.projectName}` });
  const fields = { name: draft.projectName, teamId: team.id };
  const create = (id: string, length?: number): Promise<Project> =>
    tracker.createProject(id, { ...fields, ...projectTexts(draft.basis.spec, length) }, signal);
  return withFirstFreeId(idsFrom(firstId), async (id) => {
    if (id !== firstId) await folder.save({ project_id: id });
    try {
      return await create(id);
    } catch (error) {
      if (!failedAs(error, 'refused') || draft.basis.spec.text.length <= SAFE_CONTENT_LENGTH) throw error;
      const project = await create(id, SAFE_CONTENT_LENGTH);
      remarks.push('Linear would not take the whole spec as the project’s content, so that holds only its start.');
      return project;
    }
  });
}

/** The META issue that the project file names, even if it has been renamed or moved. */
async function findMeta(
  { tracker, signal }: Job,
  file: ProjectFile,
  inventory: Inventory,
): Promise<IssueName | undefined> {
  const reference = file.meta_issue_id;
  if (!reference) return undefined;
  const inProject = inventory.issues.find(({ id, identifier }) => id === reference || identifier === reference);
  if (inProject) return inProject;
  const elsewhere = await unlessNotFound(tracker.issue(reference, signal));
  return elsewhere?.archivedAt ? undefined : elsewhere;
}

async function createIssues(
  job: Job,
  project: Project,
  issues: PlannedIssue[],
  inventory: Inventory,
): Promise<Map<string, ProjectIssue>> {
  const { tracker, team, signal, onProgress } = job;
  const made = new Map<string, ProjectIssue>();
  for (const issue of issues) {
    const found = inventory.match(issue);
    if (found) made.set(issue.key, found);
  }
  const missing = issues.filter(({ key }) => !made.has(key));
  if (missing.length === 0) return made;

  // Left to the team's default, they could land in Triage, where no run looks.
  const state = firstState(await tracker.states(team.id, signal), 'unstarted');
  if (!state)
    throw new Failure(
      'refused',
      `${team.name} has no unstarted state, such as Todo. Add one in Linear, then plan again.`,
    );
  const categories = missing.flatMap(({ category }) => category ?? []);
  const labels = await ensureLabels(tracker, team.id, categories, signal);
  job.remarks.push(...labels.remarks);

  const total = issues.length;
  for (const batch of inBatches(missing)) {
    onProgress({ text: `Creating issues: ${made.size} of ${total}`, done: made.size, total });
    const inputs = batch.map(({ key, title, description, priority, category = '' }) => ({
      id: firstIssueId(project.id, key),
      teamId: team.id,
      projectId: project.id,
      stateId: state.id,
      title,
      description,
      priority,
      labelIds: [labels.ids.get(normalised(category)) ?? []].flat(),
    }));
    const created = await ensureIssues(tracker, inputs, signal);
    batch.forEach(({ key }, index) => created[index] && made.set(key, created[index]));
  }
  onProgress({ text: `Creating issues: ${total} of ${total}`, done: total, total });
  return made;
}

async function createRelations(
  { tracker, signal, onProgress }: Job,
  issues: PlannedIssue[],
  find: (key: string) => ProjectIssue | undefined,
): Promise<void> {
  const blockings = issues.flatMap(({ key, blockedBy }) => {
    const blockedId = find(key)?.id;
    return [...new Set(blockedBy.map((blocker) => find(blocker)?.id))].flatMap((blockerId) =>
      blockedId && blockerId && blockerId !== blockedId
        ? [{ id: derivedId('blocks', blockerId, blockedId), blockerId, blockedId }]
        : [],
    );
  });
  if (blockings.length > 0) onProgress({ text: `Adding ${plural(blockings.length, 'blocked-by relation')}` });
  for (const batch of inBatches(blockings)) await ensureBlockings(tracker, batch, signal);
}
