import { describeFailure, Failure, type FailureInfo, unlessNotFound } from '../base/failure';
import { isClosed, type IssueDetail } from '../linear/issue';
import type { TopicComment } from '../linear/issues/deliver';
import type { Outbox } from '../linear/issues/outbox';
import { META_TITLE } from '../linear/project';
import type { Delivery, Tracker } from '../linear/tracker';
import type { Arrivals } from './arrivals';
import { type Budget, reserve } from './budget';
import type { Outcome } from './find';
import { readSaved, withoutDismissed } from './saved';
import { postResources, resourcesComment } from './share';
import type { Resource } from './submit-resources';

/** What finding resources automatically needs. */
export interface Automation {
  tracker: Tracker;
  budget: Budget;
  /** Researches and saves, spending at most `usd`. */
  find: (issue: IssueDetail, usd: number) => Promise<Outcome>;
  /** Given when the links are to be posted. */
  outbox: Outbox | undefined;
}

/** `skipped`: the issue is gone or closed, is a project's META issue, or has its comment. A covered one may have no links. */
type Coverage =
  { status: 'skipped' | 'capped' } | { status: 'covered'; links: Resource[]; delivery?: Delivery<TopicComment> };

/** Finds resources for an open issue and posts them. It does not search if the user or a teammate has done so. */
export async function coverIssue(automation: Automation, reference: string, signal: AbortSignal): Promise<Coverage> {
  const { tracker, budget, find, outbox } = automation;
  const { store } = budget;
  const issue = await unlessNotFound(tracker.issueDetail(reference, signal));
  if (!issue || issue.archivedAt || isClosed(issue.state)) return { status: 'skipped' };
  if (issue.title === META_TITLE || resourcesComment(issue)) return { status: 'skipped' };

  if (!(await readSaved(store, issue.id)).findings) {
    const reservation = await reserve(budget);
    if (!reservation) return { status: 'capped' };
    const { answer, spend } = await find(issue, reservation.usd).catch(async (error: unknown) => {
      // `find` throws only before it asks the model, so nothing was spent.
      await reservation.settle(0);
      throw error;
    });
    await reservation.settle(spend.usd ?? budget.estimateUsd);
    if (answer.status === 'failed') {
      const { kind, message, ...details } = answer.failure;
      throw new Failure(kind, `${issue.identifier}: ${message}`, details);
    }
  }
  signal.throwIfAborted();
  const links = withoutDismissed(await readSaved(store, issue.id))?.links ?? [];
  if (!outbox || links.length === 0) return { status: 'covered', links };
  return { status: 'covered', links, delivery: await postResources({ store, outbox }, issue, { replace: false }) };
}

export type Halt = { reason: 'capped' } | { reason: 'failed'; failure: FailureInfo };

// These cost nothing and are no fault of the issue's, so they use up none of its attempts.
const NOT_ATTEMPTED: FailureInfo['kind'][] = ['offline', 'unauthorized', 'not_connected', 'spend_limit', 'not_found'];

/** Finds resources for each waiting issue in turn. If it has to stop early, it returns why. */
export async function coverArrivals(
  automation: Automation,
  arrivals: Arrivals,
  signal: AbortSignal,
): Promise<Halt | undefined> {
  while (!signal.aborted) {
    const id = await arrivals.claim();
    if (!id) break;
    const halt = await coverIssue(automation, id, signal).then(
      ({ status }): Halt | undefined => (status === 'capped' ? { reason: 'capped' } : undefined),
      (error: unknown): Halt => ({ reason: 'failed', failure: describeFailure(error) }),
    );
    if (!halt) {
      await arrivals.finish(id);
      continue;
    }
    if (halt.reason === 'capped' || NOT_ATTEMPTED.includes(halt.failure.kind)) await arrivals.release(id);
    return halt;
  }
  return undefined;
}
