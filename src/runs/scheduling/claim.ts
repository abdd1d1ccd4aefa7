import { Failure } from '../../base/failure';
import { sleep } from '../../base/waiting';
import { type Comment, isClosed, type IssueDetail } from '../../linear/issue';
import { failedAs, unlessNotFound } from '../../linear/tracker';
import { derivedId } from '../../linear/writes';
import { type AskLinear, moveTo } from '../backlog';
import { type ActiveAttempt, askingOnce } from '../context';
import type { Attempt } from '../records';

// A claim is a comment whose id follows from the issue and a generation. Linear takes each id once, so of all who ask
// for the next generation exactly one gets it.

const GENERATIONS = 200;
const LEASE_MS = 600_000;
const BEATS_IN_A_LEASE = 5;
const MARK = /`claim v1 (\S+) (?:checked ([\da-f]+) )?(?:until (\S+)|ended)`\s*$/;

/** A person or another run has the issue now. */
export class ClaimLost extends Error {}

export interface Claim {
  id: string;
  workId: string | undefined;
  /** The commit that has passed every check, from just before its merge. */
  checked: string | undefined;
  /** `lapsed` work is unfinished and free to take over. After `ended` the issue is with a person. */
  status: 'live' | 'lapsed' | 'ended';
}

const claimIds = (issueId: string): string[] =>
  Array.from({ length: GENERATIONS }, (_, generation) => derivedId('claim', issueId, generation));

function readClaim({ id, body }: Comment): Claim {
  const [, workId, checked, until] = MARK.exec(body) ?? [];
  return { id, workId, checked, status: !until ? 'ended' : Date.parse(until) > Date.now() ? 'live' : 'lapsed' };
}

/** Oldest first. */
export function claimsOn({ id, comments }: IssueDetail): Claim[] {
  const byId = new Map(comments.map((comment) => [comment.id, comment]));
  return claimIds(id)
    .flatMap((claimId) => byId.get(claimId) ?? [])
    .map(readClaim);
}

export const isClaim = ({ body }: Comment): boolean => MARK.test(body);

export function claimIdAfter(issue: Pick<IssueDetail, 'id' | 'identifier'>, claimId: string | undefined): string {
  const ids = claimIds(issue.id);
  const next = ids[ids.indexOf(claimId ?? '') + 1];
  if (next) return next;
  throw new Failure('refused', `${issue.identifier} has been claimed ${GENERATIONS} times. Make a new issue for it.`);
}

function claimText(
  { id, branch, step, outcome, commit }: Attempt,
  status: Claim['status'],
  leaseMs = LEASE_MS,
): string {
  const doing = { live: 'is working', lapsed: 'has paused its work', ended: 'worked' }[status];
  const until = new Date(status === 'live' ? Date.now() + leaseMs : 0).toISOString();
  const checked = commit && (step === 'merge' || outcome?.status === 'done') ? `checked ${commit} ` : '';
  return `Throughline ${doing} on this, on the branch \`${branch}\`.\n\n\`claim v1 ${id} ${status === 'ended' ? status : `${checked}until ${until}`}\``;
}

/** Says whether the issue is now ours, and if so moves it to started. */
export async function claim(active: ActiveAttempt): Promise<boolean> {
  const { attempt, run, linear } = active;
  for (;;) {
    const text = (): string => claimText(attempt, 'live', run.host.leaseMs);
    try {
      const comment = await linear((tracker, signal) =>
        tracker.createComment(attempt.claimId, attempt.issue.id, text(), signal),
      );
      if (readClaim(comment).workId !== attempt.id) return false;
      break;
    } catch (error) {
      if (!failedAs(error, 'conflict')) throw error;
      // That generation was deleted.
      await active.save({ claimId: claimIdAfter(attempt.issue, attempt.claimId) });
    }
  }

  const issue = await linear((tracker, signal) => tracker.issueDetail(attempt.issue.id, signal));
  // The owner of a lapsed claim may have come back just as we took over.
  const isContested = claimsOn(issue).some(({ id, status }) => id !== attempt.claimId && status === 'live');
  if (isContested || whyLost(active, issue)) {
    await releaseClaim(linear, attempt, 'lapsed');
    return false;
  }
  if (attempt.kind !== 'set_up' && issue.state.type !== 'started') await moveTo(linear, attempt.issue, 'started');
  return true;
}

/** Renews the claim, and then makes sure that it is still the one that counts. In that order, no taker is missed. */
export async function confirmClaim(active: ActiveAttempt, linear = active.linear): Promise<void> {
  const { attempt, run } = active;
  const issue = await linear(async (tracker, signal) => {
    await unlessNotFound(tracker.updateComment(attempt.claimId, claimText(attempt, 'live', run.host.leaseMs), signal));
    return unlessNotFound(tracker.issueDetail(attempt.issue.id, signal));
  });
  const reason = issue ? whyLost(active, issue) : 'The issue was deleted.';
  if (reason) throw new ClaimLost(reason);
}

function whyLost({ attempt, run }: ActiveAttempt, issue: IssueDetail): string | undefined {
  const claims = claimsOn(issue);
  if (!claims.some(({ id }) => id === attempt.claimId)) return 'Its claim was deleted.';
  if (claims.at(-1)?.id !== attempt.claimId) return 'Its claim expired, and another run took the issue.';
  if (attempt.kind === 'set_up') return undefined;
  if (issue.archivedAt) return 'The issue was archived or deleted.';
  if (issue.assignee && issue.assignee.id !== run.viewerId) return `The issue was assigned to ${issue.assignee.name}.`;
  const isShelved = attempt.step !== 'claim' && ['triage', 'backlog'].includes(issue.state.type);
  return isClosed(issue.state) || isShelved ? `The issue was moved to ${issue.state.name}.` : undefined;
}

/** Keeps the claim alive for as long as `during` runs, and aborts the task if the claim is lost. */
export async function withHeartbeat(active: ActiveAttempt, during: () => Promise<void>): Promise<void> {
  const over = new AbortController();
  const { host } = active.run;
  async function beat(): Promise<never> {
    for (;;) {
      await sleep((host.leaseMs ?? LEASE_MS) / BEATS_IN_A_LEASE, over.signal);
      // A beat that cannot reach Linear is no reason to stop: the claim is confirmed before anything depends on it.
      await confirmClaim(active, askingOnce(host, over.signal)).catch((error: unknown) => {
        if (error instanceof ClaimLost) active.abort(error);
      });
    }
  }
  const beating = beat().catch(() => undefined);
  try {
    await during();
  } finally {
    over.abort();
    await beating;
  }
}

export async function releaseClaim(linear: AskLinear, attempt: Attempt, status: 'lapsed' | 'ended'): Promise<void> {
  await linear((tracker, signal) =>
    unlessNotFound(tracker.updateComment(attempt.claimId, claimText(attempt, status), signal)),
  );
}
