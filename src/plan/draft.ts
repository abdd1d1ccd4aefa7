import { NO_SPEND, type Spend } from '../base/cost';
import { failedAs, Failure } from '../base/failure';
import { plural } from '../base/text';
import { teamCalled } from '../linear/issue';
import { META_TITLE, type PlannedIssue } from '../linear/project';
import { breakDown } from './breakdown';
import { toIssues, truncated } from './feature';
import { inventoryOf, withMoved } from './ids';
import type { Draft, Planner, PlanRequest } from './planner';
import { PROJECT_FILE } from './project-file';
import { parseSpec, type Spec } from './spec/spec';
import { findTarget } from './target';
import { untickedIn, untickedRemarks } from './ticks';
import { normalised, withKeys } from './titles';

const MAX_PROJECT_NAME_LENGTH = 80;

/** Works out what a spec would add to Linear. It writes nothing there, and nothing in the project's folder. */
export async function draftPlan(planner: Planner, request: PlanRequest, signal: AbortSignal): Promise<Draft> {
  const { folder, secrets, onProgress } = planner;
  const source = request.spec;
  onProgress({ text: `Reading ${source.name}` });
  await secrets.refresh(signal);
  if (secrets.withholds({ file: source.file ?? source.name, name: source.name })) {
    throw new Failure('refused', `${source.name} counts as a file of secrets, so it is not sent anywhere.`);
  }
  const spec = parseSpec(source, secrets.redact);
  const file = await folder.read();
  const name = truncated(file?.project_name ?? spec.projectName ?? folder.name, MAX_PROJECT_NAME_LENGTH);

  const tracker = await planner.tracker().catch((error: unknown) => {
    if (request.dryRun && failedAs(error, 'not_connected')) return undefined;
    throw error;
  });
  const target = tracker && (await findTarget(tracker, request, { file, name, fingerprint: spec.fingerprint }, signal));
  const project = target?.project;
  let inventory = inventoryOf(
    project?.id ?? '',
    tracker && project ? await tracker.projectIssues(project.id, signal) : [],
  );

  const unfinished = file?.throughline?.unfinished;
  const confirmed = unfinished?.issues ?? [];
  const isResumed = unfinished?.fingerprint === spec.fingerprint;
  // The META issue is made last, so a project that this spec led to and that has one is complete.
  const wasPlanned = file
    ? file.throughline?.specs.some(({ fingerprint }) => fingerprint === spec.fingerprint) === true
    : inventory.find(normalised(META_TITLE)) !== undefined;
  const known = [...inventory.issues, ...confirmed].map(({ title }) => title).filter((title) => title !== META_TITLE);
  const declined = (file?.throughline?.unticked ?? []).map(({ title }) => title);
  const job = { spec, known, declined, wasPlanned };
  const proposal = isResumed ? nothing() : await propose(planner, request, job, signal);

  // Where the spec has been edited since an interruption, its new wording wins.
  const wanted = [...new Map([...confirmed, ...proposal.issues].map((issue) => [issue.key, issue])).values()];
  if (tracker && project) inventory = await withMoved(tracker, project.id, inventory, wanted, signal);
  const issues = wanted.filter((issue) => !inventory.match(issue));
  const landed = confirmed.filter((issue) => inventory.match(issue));
  const present = proposal.issues.filter((issue) => inventory.match(issue)).length;
  if (!file && !project && issues.length === 0) {
    throw new Failure('refused', `${source.name} has nothing to build in it. Describe its features.`);
  }

  const unticked = untickedIn(issues, proposal.unticked, file);

  const remarks = [
    unfinished &&
      `This finishes an interrupted plan, which had created ${landed.length} of ${plural(confirmed.length, 'issue')}.`,
    !file &&
      project &&
      'This spec has been planned in this team before, so this folder joins that project. For a separate one, change the project’s name in the spec.',
    file && !target && `Without Linear, this list was not compared with the project in ${PROJECT_FILE}.`,
    file &&
      target &&
      request.team &&
      !teamCalled([target.team], request.team) &&
      `This folder’s project belongs to ${target.team.name}, so the issues go there.`,
    spec.features.length > 0 &&
      (request.issueCount ?? 0) > 0 &&
      'Tagged features are taken as written, whatever number of issues was asked for.',
    present > 0 && `${plural(present, 'feature is', 'features are')} in the project already.`,
    ...(isResumed ? [] : spec.remarks),
    ...proposal.remarks,
    ...untickedRemarks(issues, unticked),
  ].filter((remark): remark is string => typeof remark === 'string' && remark !== '');

  return {
    projectName: project?.name ?? name,
    team: target?.team,
    project,
    issues,
    unticked,
    titles: new Map([...withKeys(inventory.issues), ...wanted].map(({ key, title }) => [key, title])),
    remarks,
    isUpToDate: file !== undefined && !unfinished && issues.length === unticked.size,
    isByModel: spec.features.length === 0 && !isResumed,
    spend: proposal.spend,
    basis: { source, spec, file, projectId: target?.projectId, landed },
  };
}

interface Proposal {
  issues: PlannedIssue[];
  unticked?: Map<string, string>;
  remarks: string[];
  spend: Spend;
}

const nothing = (...remarks: string[]): Proposal => ({ issues: [], remarks, spend: NO_SPEND });

async function propose(
  planner: Planner,
  request: PlanRequest,
  { spec, known, declined, wasPlanned }: { spec: Spec; known: string[]; declined: string[]; wasPlanned: boolean },
  signal: AbortSignal,
): Promise<Proposal> {
  if (spec.features.length > 0) return { ...toIssues(spec.features, known), spend: NO_SPEND };
  // A second breakdown words the same work differently, and so would add it twice.
  if (wasPlanned && !request.again) return nothing('The spec has not changed since it was planned.');
  return breakDown(
    planner,
    { spec, known, declined, issueCount: request.issueCount ?? 0, again: request.again ?? false },
    signal,
  );
}
