import { Failure, unlessNotFound } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import { sleep } from '../../base/waiting';
import { type Comment, isClosed, type IssueDetail, otherOwner, type Standing } from '../../linear/issue';
import { numberedIds, withFirstFreeId } from '../../linear/post-once';
import type { AskLinear } from '../../linear/tracker';
import { moveTo, readIssue } from '../backlog';
import { type ActiveAttempt, askingOnce } from '../context';
import type { Attempt } from '../records';

// A run claims an issue by posting a comment. An issue's claims have a fixed series of ids, and Linear accepts an id
// only once, so of all runs that try the next id exactly one gets the issue.

const MAX_CLAIMS = 200;
const LEASE_MS = 600_000;
const RENEWALS_IN_A_LEASE = 5;
/** The line of a claim that other runs read. It is written last. */
const MARK = /`claim v1 (\S+) (?:checked ([\da-f]+) )?(?:until (\S+)|ended)`/;
const LAST_MARK = new RegExp(`${MARK.source}\\s*$`);
const DOING = { live: 'is working', lapsed: 'has paused its work', ended: 'worked' };

/** A person or another run has the issue now. */
export class ClaimLost extends Error {}

interface Claim {
  id: string;
  workId: string | undefined;
  /** The commit that has passed every check, from just before its merge. */
  checked: string | undefined;
  /** `lapsed` work is unfinished and free to take over. After `ended` the issue is with a person. */
  status: 'live' | 'lapsed' | 'ended';
}

const claimIds = (issueId: string): string[] => numberedIds(MAX_CLAIMS, 'claim', issueId);
const tooManyClaims = (identifier: string): string =>
  `${identifier} has been claimed ${MAX_CLAIMS} times. Make a new issue for it.`;

function readClaim({ id, body }: Pick<Comment, 'id' | 'body'>): Claim {
  const [, workId, checked, until] = MARK.exec(body) ?? [];
  return { id, workId, checked, status: !until ? 'ended' : Date.parse(until) > Date.now() ? 'live' : 'lapsed' };
}

/** Oldest first. */
export function claimsOn({ id, comments }: Standing): Claim[] {
  const byId = new Map(comments.map((comment) => [comment.id, comment]));
  return claimIds(id)
    .flatMap((claimId) => byId.get(claimId) ?? [])
    .map(readClaim);
}

export const isClaim = ({ body }: Comment): boolean => LAST_MARK.test(body);

export function claimIdAfter(issue: Pick<IssueDetail, 'id' | 'identifier'>, claimId: string | undefined): string {
  const ids = claimIds(issue.id);
  const next = ids[ids.indexOf(claimId ?? '') + 1];
  if (next) return next;
  throw new Failure('refused', tooManyClaims(issue.identifier));
}

/** The claim's comment. What a person has typed into its `existing` text is kept, above ours. */
export function claimText(attempt: Attempt, status: Claim['status'], leaseMs = LEASE_MS, existing = ''): string {
  const { id, branch, step, outcome, commit } = attempt;
  const sentence = (doing: string): string => `Throughline ${doing} on this, on the branch \`${branch}\`.`;
  const typed = Object.values(DOING).reduce((text, it) => text.replace(sentence(it), ''), existing.replace(MARK, ''));
  const until = new Date(status === 'live' ? Date.now() + leaseMs : 0).toISOString();
  const checked = commit && (step === 'merge' || outcome?.status === 'done') ? `checked ${commit} ` : '';
  const mark = `\`claim v1 ${id} ${status === 'ended' ? status : `${checked}until ${until}`}\``;
  return paragraphs(typed.trim(), sentence(DOING[status]), mark);
}

/** Rewrites the claim's comment, unless it was deleted. `issue` has just been read. */
async function updateClaim(
  linear: AskLinear,
  attempt: Attempt,
  status: Claim['status'],
  { leaseMs, issue }: { leaseMs?: number; issue?: IssueDetail },
): Promise<void> {
  await linear(async (tracker, signal) => {
    const comment = issue
      ? issue.comments.find(({ id }) => id === attempt.claimId)
      : await tracker.comment(attempt.claimId, signal);
    if (!comment) return;
    await unlessNotFound(tracker.updateComment(comment.id, claimText(attempt, status, leaseMs, comment.body), signal));
  });
}

/** Claims the issue and moves it to started. False if someone else has it. */
export async function claim(active: ActiveAttempt): Promise<boolean> {
  const { attempt, run, linear } = active;
  async function post(claimId: string): Promise<IssueDetail> {
    if (claimId !== attempt.claimId) await active.save({ claimId });
    return linear((tracker, signal) =>
      tracker.commentAndRead(claimId, attempt.issue.id, claimText(attempt, 'live', run.host.leaseMs), signal),
    );
  }
  const ids = claimIds(attempt.issue.id);
  const candidates = [attempt.claimId, ...ids.slice(ids.indexOf(attempt.claimId) + 1)];
  const issue = await withFirstFreeId(candidates, post, tooManyClaims(attempt.issue.identifier));
  if (claimsOn(issue).find(({ id }) => id === attempt.claimId)?.workId !== attempt.id) return false;

  // The owner of a lapsed claim may have come back just as we took over.
  const isContested = claimsOn(issue).some(({ id, status }) => id !== attempt.claimId && status === 'live');
  if (isContested || whyLost(active, issue)) {
    await releaseClaim(linear, attempt, 'lapsed', issue);
    return false;
  }
  if (attempt.kind !== 'set_up' && issue.state.type !== 'started')
    await moveTo(linear, attempt.issue, 'started', run.known.states);
  active.claimed = issue;
  return true;
}

/** Whether no other run could have seen the claim as lapsed, even by a clock that is some minutes ahead. */
function isSafe({ attempt, run }: ActiveAttempt, issue: IssueDetail): boolean {
  const [, , , until = ''] = MARK.exec(issue.comments.find(({ id }) => id === attempt.claimId)?.body ?? '') ?? [];
  return Date.parse(until) - Date.now() > (run.host.leaseMs ?? LEASE_MS) / 2;
}

function assertHeld(active: ActiveAttempt, issue: IssueDetail | undefined): asserts issue {
  const reason = issue ? whyLost(active, issue) : 'The issue was deleted.';
  if (reason) throw new ClaimLost(reason);
}

/** Renews the claim, and throws `ClaimLost` if it no longer holds. */
export async function confirmClaim(active: ActiveAttempt, linear = active.linear): Promise<void> {
  const { attempt, run } = active;
  const read = (): Promise<IssueDetail | undefined> => readIssue(linear, attempt.issue.id);
  const issue = await read();
  assertHeld(active, issue);
  await updateClaim(linear, attempt, 'live', { leaseMs: run.host.leaseMs, issue });
  // A takeover that began before the renewal shows only in a look after it.
  if (!isSafe(active, issue)) assertHeld(active, await read());
}

/** As `confirmClaim`, with no request where the issue, just read, leaves no doubt. */
export async function confirmClaimOn(active: ActiveAttempt, issue: IssueDetail): Promise<void> {
  assertHeld(active, issue);
  if (!isSafe(active, issue)) await confirmClaim(active);
}

function whyLost({ attempt, run }: ActiveAttempt, issue: IssueDetail): string | undefined {
  const claims = claimsOn(issue);
  if (!claims.some(({ id }) => id === attempt.claimId)) return 'Its claim was deleted.';
  if (claims.at(-1)?.id !== attempt.claimId) return 'Its claim expired, and another run took the issue.';
  if (attempt.kind === 'set_up') return undefined;
  if (issue.archivedAt) return 'The issue was archived or deleted.';
  const owner = otherOwner(issue, run.viewerId);
  if (owner !== undefined) return `The issue was assigned to ${owner}.`;
  // A planned project's issue is Done before its pull request is reviewed.
  if (attempt.round && attempt.mergesInto && issue.state.type === 'completed') return undefined;
  const isPostponed = attempt.step !== 'claim' && ['triage', 'backlog'].includes(issue.state.type);
  return isClosed(issue.state) || isPostponed ? `The issue was moved to ${issue.state.name}.` : undefined;
}

/** Keeps the claim alive for as long as `during` runs, and aborts the attempt if the claim is lost. */
export async function withHeartbeat(active: ActiveAttempt, during: () => Promise<void>): Promise<void> {
  const over = new AbortController();
  const { host } = active.run;
  async function keepRenewing(): Promise<never> {
    for (;;) {
      await sleep((host.leaseMs ?? LEASE_MS) / RENEWALS_IN_A_LEASE, over.signal);
      // A renewal that cannot reach Linear is no reason to stop: the claim is confirmed before anything depends on it.
      await confirmClaim(active, askingOnce(host, over.signal)).catch((error: unknown) => {
        if (error instanceof ClaimLost) active.abort(error);
      });
    }
  }
  const renewing = keepRenewing().catch(() => undefined);
  try {
    await during();
  } finally {
    over.abort();
    await renewing;
  }
}

export function releaseClaim(
  linear: AskLinear,
  attempt: Attempt,
  status: 'lapsed' | 'ended',
  issue?: IssueDetail,
): Promise<void> {
  return updateClaim(linear, attempt, status, { issue });
}
