import { unlessNotFound } from '../../base/failure';
import type { IssueDetail } from '../../linear/issue';
import { inBatches } from '../../linear/project';
import { listBacklog, type Listed, openBacklog } from '../backlog';
import { type ActiveAttempt, askingOnce, type PreparedRun } from '../context';
import { isUnfinished } from '../history';
import type { BacklogHost } from '../host';
import type { Attempt } from '../records';
import { BRANCH_PREFIX } from './branches';
import { claimsOn } from './claim';
import { obstacleTo, type Surroundings, TAKEN, waitsFor } from './readiness';
import { hasUnfinishedAttempt, resumeOwn, take } from './take';

/** What a run learns as it looks for work, by issue id. */
export interface Search {
  /** Left in progress, and to be taken up. */
  accepted: Set<string>;
  /** Why the latest look passed an issue over, such as "ENG-4 waits for ENG-2". */
  obstacles: Map<string, string>;
  /** Started issues that are with a person, which are not read again at every look. */
  parked: Map<string, string>;
}

export const newSearch = (accepted = new Set<string>()): Search => ({
  accepted,
  obstacles: new Map(),
  parked: new Map(),
});

/** Claims the next issue: our own interrupted work, or else the most pressing issue that is ready and that we win the claim for. */
export async function pickAndClaim(run: PreparedRun, search: Search): Promise<ActiveAttempt | undefined> {
  const resumed = await resumeOwn(run, ({ kind }) => kind !== 'set_up');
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
  if (resumed) return resumed;
  const obstacle = await obstacleTo(issue, { ...run, clone: run }, isAsked);
  const active = obstacle === undefined ? await take(run, issue, fields) : undefined;
  return active ?? `${issue.identifier} ${obstacle ?? TAKEN}.`;
}

export async function* readyFor(run: PreparedRun, search: Search): AsyncGenerator<IssueDetail> {
  const { open, progress } = await listBacklog(run);
  await run.save({ project: progress });
  const had = new Set(run.attempts.filter(({ outcome }) => outcome?.status !== 'lost').map(({ issue }) => issue.id));
  const others = open.filter(({ id }) => !had.has(id));
  yield* readyAmong(others, { ...run, clone: run }, search);
}

/** Yields the ready issues. It reads as it goes, since the first is usually all that is needed, and others may be taking issues meanwhile. */
async function* readyAmong(open: Listed[], around: Surroundings, search: Search): AsyncGenerator<IssueDetail> {
  const { accepted, obstacles, parked } = search;
  const isCandidate = ({ state, assignee }: Listed): boolean =>
    ['unstarted', 'started'].includes(state.type) && (!assignee || assignee.id === around.viewerId);
  const acceptedFirst = (a: Listed, b: Listed): number => Number(accepted.has(b.id)) - Number(accepted.has(a.id));

  obstacles.clear();
  for (const batch of inBatches(open.filter(isCandidate).sort(acceptedFirst))) {
    const ids = batch.map(({ id }) => id);
    const blockers = await around.linear((tracker, signal) => tracker.blockersOf(ids, signal));
    for (const { id, identifier, state } of batch) {
      const known = (state.type === 'started' ? parked.get(id) : undefined) ?? waitsFor(blockers.get(id) ?? []);
      const found = known ?? (await lookAt(id, around, search));
      if (typeof found === 'string') obstacles.set(id, `${identifier} ${found}`);
      else yield found;
    }
  }
}

/** The issue as it is now, or the obstacle to taking it. */
async function lookAt(id: string, around: Surroundings, { accepted, parked }: Search): Promise<IssueDetail | string> {
  const issue = await around.linear((tracker, signal) => unlessNotFound(tracker.issueDetail(id, signal)));
  if (!issue) return 'was deleted';
  const claim = claimsOn(issue).at(-1);
  // The user agreed to resume it, but another run may have claimed it since.
  const obstacle = await obstacleTo(issue, around, accepted.has(id) && !claim);
  if (obstacle && issue.state.type === 'started' && claim?.status === 'ended') parked.set(id, obstacle);
  return obstacle ?? issue;
}

/** What a run would take now, in order. It changes nothing, and needs no model. */
export async function listReady(
  host: BacklogHost,
  { push }: { push: boolean },
  signal: AbortSignal,
): Promise<IssueDetail[]> {
  const [backlog, git] = await Promise.all([openBacklog(host, askingOnce(host, signal)), host.git()]);
  const head = await git?.head();
  if (push) await git?.fetch(BRANCH_PREFIX);
  const around = { ...backlog, clone: git && head?.commit ? { git, head, push: false } : undefined };

  const ready = new Map<string, IssueDetail>();
  for (const { id, issue, kind } of (await host.runs.attempts.list()).filter(isUnfinished).reverse()) {
    if (kind === 'set_up' || (await host.runs.isLocked(id))) continue;
    const detail = await backlog.linear((tracker) => unlessNotFound(tracker.issueDetail(issue.id, signal)));
    if (detail) ready.set(issue.id, detail);
  }
  for await (const issue of readyAmong((await listBacklog(backlog)).open, around, newSearch()))
    ready.set(issue.id, issue);
  return [...ready.values()];
}

/** The ids of the issues that were left in progress with no claim, and that the user wants taken up. */
export async function offerLeftovers(run: PreparedRun): Promise<Set<string>> {
  const { project, viewerId } = run;
  if (!project) return new Set();
  const leftovers: IssueDetail[] = [];
  for (const { id, state, assignee } of (await listBacklog(run)).open) {
    const couldBeOurs = !assignee || (project.isAdopted && assignee.id === viewerId);
    if (state.type !== 'started' || !couldBeOurs) continue;
    const issue = await run.linear((tracker, signal) => tracker.issueDetail(id, signal));
    if (claimsOn(issue).length === 0) leftovers.push(issue);
  }
  return new Set((leftovers.length > 0 ? await run.host.offerResume(leftovers) : []).map(({ id }) => id));
}
