import type { IssueDetail, Standing } from '../../linear/issue';
import { inBatches } from '../../linear/project';
import { listBacklog, type Listed } from '../backlog';
import type { ActiveAttempt, PreparedRun } from '../context';
import type { Attempt } from '../records';
import { claimsOn } from './claim';
import { obstacleTo, type Surroundings, TAKEN } from './readiness';
import { isInScope } from './scope';
import { hasUnfinishedAttempt, resumeOwn, take } from './take';

/** What a run learns as it looks for work, by issue id. */
export interface Search {
  /** Left in progress, and to be taken up. */
  accepted: Set<string>;
  /** Why the latest look passed an issue over, such as "ENG-4 waits for ENG-2". */
  obstacles: Map<string, string>;
  /** Issues that are not read again at every look, and why: those with a person, and those that were put back. */
  parked: Map<string, string>;
}

/** `attempts` are the folder's, newest first. */
export function newSearch(attempts: Attempt[], accepted = new Set<string>()): Search {
  const latest = new Map(attempts.toReversed().map((attempt) => [attempt.issue.id, attempt]));
  const putBack = [...latest].filter(([, { outcome }]) => outcome?.status === 'elsewhere');
  return { accepted, obstacles: new Map(), parked: new Map(putBack.map(([id]) => [id, PUT_BACK])) };
}

const PUT_BACK = 'is not about this repository';

const isTicked = ({ options }: PreparedRun, issueId: string): boolean => options.ticked?.includes(issueId) ?? true;

/** Claims the next issue: our own interrupted work, or else the most pressing issue that is ready and that we win the claim for. */
export async function pickAndClaim(run: PreparedRun, search: Search): Promise<ActiveAttempt | undefined> {
  const resumed = await resumeOwn(run, ({ kind, issue }) => kind !== 'set_up' && isTicked(run, issue.id));
  if (resumed) return resumed;
  for await (const issue of readyFor(run, search)) {
    const active = await take(run, issue);
    if (active) return active;
    search.obstacles.set(issue.id, `${issue.identifier} ${TAKEN}`);
  }
  return undefined;
}

/** Why the issue that was asked for cannot be had, found out before any time goes into checks. */
export async function refusalOf(run: PreparedRun, issue: IssueDetail): Promise<string | undefined> {
  const isOwn = await hasUnfinishedAttempt(run.host.runs.attempts, issue.id);
  const obstacle = isOwn ? undefined : await obstacleTo(issue, { ...run, clone: run }, true);
  return obstacle && `${issue.identifier} ${obstacle}.`;
}

/** Claims this issue, or says why it cannot be taken. */
export async function claimOne(
  run: PreparedRun,
  reference: string,
  fields: Partial<Attempt>,
  isAsked: boolean,
): Promise<ActiveAttempt | string> {
  const issue = await run.linear((tracker, signal) => tracker.issueDetail(reference, signal));
  const resumed = await resumeOwn(run, (attempt) => attempt.issue.id === issue.id && attempt.kind !== 'set_up');
  if (resumed && fields.brief) await resumed.save({ brief: fields.brief });
  if (resumed) return resumed;
  const obstacle = await obstacleTo(issue, { ...run, clone: run }, isAsked);
  const active = obstacle === undefined ? await take(run, issue, fields) : undefined;
  return active ?? `${issue.identifier} ${obstacle ?? TAKEN}.`;
}

export async function* readyFor(run: PreparedRun, search: Search): AsyncGenerator<Standing> {
  const { open, progress } = await listBacklog(run);
  await run.save({ project: progress });
  const had = new Set(run.attempts.filter(({ outcome }) => outcome?.status !== 'lost').map(({ issue }) => issue.id));
  const others = open.filter(({ id }) => !had.has(id) && (isTicked(run, id) || search.accepted.has(id)));
  for await (const { issue, obstacle } of lookAt(others, { ...run, clone: run }, search)) if (!obstacle) yield issue;
}

/** Yields the issues in turn. It reads as it goes, since the first is usually all that is needed, and others may be taking issues meanwhile. */
export async function* lookAt(
  open: Listed[],
  around: Surroundings,
  { accepted, obstacles, parked }: Search,
): AsyncGenerator<{ issue: Standing; obstacle: string | undefined }> {
  const isCandidate = ({ id, identifier, state, assignee }: Listed): boolean => {
    if (!['unstarted', 'started'].includes(state.type) || (assignee && assignee.id !== around.viewerId)) return false;
    const reason = parked.get(id);
    const isParked = reason !== undefined && (state.type === 'started' || reason === PUT_BACK);
    if (isParked) obstacles.set(id, `${identifier} ${reason}`);
    return !isParked;
  };
  const acceptedFirst = (a: Listed, b: Listed): number => Number(accepted.has(b.id)) - Number(accepted.has(a.id));

  obstacles.clear();
  for await (const issue of standingsOf(open.filter(isCandidate).sort(acceptedFirst), around)) {
    const { id, identifier, state } = issue;
    const claim = claimsOn(issue).at(-1);
    // The user agreed to resume it, but another run may have claimed it since.
    const obstacle = await obstacleTo(issue, around, accepted.has(id) && !claim);
    if (obstacle) obstacles.set(id, `${identifier} ${obstacle}`);
    const isWithPerson = claim ? claim.status === 'ended' : !accepted.has(id);
    if (obstacle && state.type === 'started' && isWithPerson) parked.set(id, obstacle);
    yield { issue, obstacle };
  }
}

/** Those that are in the scope, as they are now. One request reads a whole batch. */
async function* standingsOf(
  listed: Listed[],
  { linear, scope }: Omit<Surroundings, 'clone'>,
): AsyncGenerator<Standing> {
  for (const ids of inBatches(listed.map(({ id }) => id))) {
    const found = await linear((tracker, signal) => tracker.standings(ids, signal));
    yield* ids.flatMap((id) => found.get(id) ?? []).filter((issue) => isInScope(issue, scope));
  }
}

/** The ids of the issues that were left in progress with no claim, and that the user wants taken up. */
export async function offerLeftovers(run: PreparedRun): Promise<Set<string>> {
  const { project, viewerId } = run;
  const { open } = await listBacklog(run);
  if (!project) return new Set();
  const couldBeOurs = ({ state, assignee }: Listed): boolean =>
    state.type === 'started' && (!assignee || (project.isAdopted && assignee.id === viewerId));
  const leftovers: Standing[] = [];
  for await (const issue of standingsOf(open.filter(couldBeOurs), run))
    if (claimsOn(issue).length === 0) leftovers.push(issue);
  return new Set((leftovers.length > 0 ? await run.host.offerResume(leftovers) : []).map(({ id }) => id));
}
