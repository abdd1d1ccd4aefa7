import type { App } from '../../app/app';
import { finderOf } from '../../app/options';
import { NO_SPEND } from '../../base/cost';
import { describeFailure } from '../../base/failure';
import type { DescribedIssue } from '../../linear/issue';
import type { AttemptView } from '../../protocol/resources';
import type { Finder, Outcome } from '../../resources/find';
import type { Keys } from '../connections/keys';
import type { Issues } from '../issues/issues';
import type { Log } from '../log';

export interface ResearcherNeeds extends App {
  keys: Keys;
  log: Log;
  issues: Issues;
}

/** This window's research: at most one for each issue, whoever asked for it. */
export interface Researcher {
  /** Joins the research that is running, if any. A fault is part of the outcome. */
  find(issue: string | DescribedIssue, usd?: number): Promise<Outcome>;
  stop(issueId: string): void;
  stopAll(): void;
  attempt(issueId: string): AttemptView | undefined;
}

export function createResearcher(needs: ResearcherNeeds, onChange: () => void): Researcher {
  const running = new Map<string, { stop: AbortController; outcome: Promise<Outcome> }>();
  const attempts = new Map<string, AttemptView | undefined>();

  function show(issueId: string, attempt: AttemptView | undefined): void {
    attempts.set(issueId, attempt);
    onChange();
  }

  async function run(
    id: string,
    known: DescribedIssue | undefined,
    usd: number,
    signal: AbortSignal,
  ): Promise<Outcome> {
    show(id, { status: 'running', text: 'Reading the issue' });
    try {
      const { findResources } = await import('../../resources/find');
      const finder: Finder = {
        ...(await finderOf(needs, usd)),
        onActivity: (it) => show(id, { status: 'running', ...it }),
      };
      return await findResources(finder, known ?? (await finder.tracker.issue(id, signal)), signal);
    } catch (error) {
      if (signal.aborted) return { answer: { status: 'stopped' }, spend: NO_SPEND };
      needs.log.error(error);
      return { answer: { status: 'failed', failure: describeFailure(error) }, spend: NO_SPEND };
    }
  }

  return {
    async find(issue, usd = Infinity) {
      const [id, known] = typeof issue === 'string' ? [issue] : [issue.id, issue];
      const underWay = running.get(id);
      if (underWay) return underWay.outcome;
      const stop = new AbortController();
      const outcome = run(id, known, usd, stop.signal);
      running.set(id, { stop, outcome });
      const { answer } = await outcome;
      running.delete(id);
      show(id, answer.status === 'found' ? undefined : answer);
      return outcome;
    },
    stop: (issueId) => running.get(issueId)?.stop.abort(),
    stopAll() {
      for (const { stop } of running.values()) stop.abort();
    },
    attempt: (issueId) => attempts.get(issueId),
  };
}
