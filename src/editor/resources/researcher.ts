import { createAnthropicModel } from '../../agent/anthropic/model';
import { NO_SPEND } from '../../base/cost';
import { describeFailure } from '../../base/failure';
import type { Store } from '../../base/storage/store';
import type { DescribedIssue } from '../../linear/issue';
import type { AttemptView } from '../../protocol/resources';
import { parseDomains } from '../../resources/domains';
import type { Finder, Outcome } from '../../resources/find';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Workspace } from '../../workspace/workspace';
import type { Keys } from '../connections/keys';
import type { Issues } from '../issues/issues';
import type { Log } from '../log';
import { setting } from '../settings';

export interface ResearcherNeeds {
  keys: Keys;
  store: Store;
  log: Log;
  issues: Issues;
  workspace: Workspace;
  secrets: Secrets;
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
  const { keys, store, log, issues, workspace, secrets } = needs;
  const running = new Map<string, { stop: AbortController; outcome: Promise<Outcome> }>();
  const attempts = new Map<string, AttemptView | undefined>();

  function show(issueId: string, attempt: AttemptView | undefined): void {
    attempts.set(issueId, attempt);
    onChange();
  }

  async function finderFor(issueId: string, usd: number): Promise<Finder> {
    return {
      store,
      workspace,
      secrets,
      tracker: await issues.tracker(),
      model: createAnthropicModel(await keys.endpoint('anthropic'), setting('resources.model'), setting('prices')),
      maxSearches: setting('resources.maxSearches'),
      domains: parseDomains(setting('resources.allowedDomains'), setting('resources.blockedDomains')),
      limits: { usd: Math.min(usd, setting('limits.usd')), tokens: setting('limits.tokens') },
      onActivity: (activity) => show(issueId, { status: 'running', ...activity }),
    };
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
      const finder = await finderFor(id, usd);
      return await findResources(finder, known ?? (await finder.tracker.issue(id, signal)), signal);
    } catch (error) {
      if (signal.aborted) return { answer: { status: 'stopped' }, spend: NO_SPEND };
      log.error(error);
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
