import { describeFailure } from '../../base/failure';
import { standingOf } from '../../github/following/standing';
import type { Watched } from '../../github/following/watcher';
import { type PullRequest, stageOf } from '../../github/records';
import { type Problem, pullIntentSchema, type PullView } from '../../protocol/github';
import type { Env } from '../../shell/environment';
import type { ChatFeature } from '../chat/chat';
import type { Log } from '../log';
import type { Panel } from '../panel';
import type { Checkout, Checkouts } from './checkouts';
import { mend, problemOf } from './problems';
import { catchUp, fix, merge } from './pull-actions';

const SHOWN_CHECKS = 100;
const CHECK_ORDER = ['failed', 'waiting', 'pending', 'passed', 'skipped'];

interface Needs {
  checkouts: Checkouts;
  panel: Panel;
  log: Log;
  chat: () => Promise<ChatFeature>;
  env: () => Env;
  /** A button has changed the checkout or the pull request. */
  onDone: () => void;
}

type Action = (checkout: Checkout, pull: PullRequest) => Promise<unknown>;

function viewOf({ pull, failure }: Watched): PullView {
  const { url, number, title, branch, issues, origin } = pull;
  const status = pull.state === 'open' ? pull.status : undefined;
  const checks = status?.checks.toSorted((a, b) => CHECK_ORDER.indexOf(a.state) - CHECK_ORDER.indexOf(b.state)) ?? [];
  const problem = failure && problemOf(failure);
  return {
    ...{ url, number, title, branch },
    stage: stageOf(pull),
    issueIds: issues.map(({ id }) => id),
    originId: origin.id,
    standing: standingOf(pull),
    commit: status?.commit,
    checks: checks.slice(0, SHOWN_CHECKS).map(({ name, state, url }) => ({ name, state, url })),
    openThreads: status?.openThreads ?? 0,
    isApproved: status?.review === 'approved',
    problem: problem && { ...problem, remedy: problem.remedy ?? 'retry' },
  };
}

/** Handles the buttons of the pull requests, one at a time for each. Gives the views of them all. */
export function handlePullRequests(needs: Needs, paint: () => void): () => PullView[] {
  const { checkouts, panel, log } = needs;
  const busy = new Map<string, string>();
  /** Each pull request's last failed action, kept until the next click or until the pull request ends. */
  const failed = new Map<string, { problem: Problem; again: () => Promise<void> }>();

  const views = (): PullView[] =>
    checkouts.known
      .flatMap(({ watcher }) => watcher.all().map(viewOf))
      .map((view) => {
        const own = view.stage === 'open' || view.stage === 'draft' ? failed.get(view.url)?.problem : undefined;
        return { ...view, busy: busy.get(view.url), problem: own ?? view.problem };
      });

  async function act(url: string, label: string, action: Action): Promise<void> {
    const checkout = checkouts.known.find(({ watcher }) => watcher.all().some(({ pull }) => pull.url === url));
    const pull = checkout?.watcher.all().find((it) => it.pull.url === url)?.pull;
    if (!checkout || !pull || busy.has(url)) return;
    busy.set(url, label);
    failed.delete(url);
    paint();
    try {
      await action(checkout, pull);
    } catch (error) {
      log.error(error);
      failed.set(url, { problem: problemOf(describeFailure(error)), again: () => act(url, label, action) });
    }
    await checkout.watcher.refresh().finally(() => {
      busy.delete(url);
      paint();
      needs.onDone();
    });
  }

  const refresh = (url: string): Promise<void> =>
    act(url, 'Refreshing', ({ watcher }) => watcher.refresh({ fresh: true }));

  panel.handle(pullIntentSchema, {
    refreshPullRequest: ({ url }) => refresh(url),
    fixPullRequest: ({ url }) => act(url, 'Reading the feedback', async (...it) => fix(...it, await needs.chat())),
    catchUpPullRequest: ({ url }) => act(url, 'Merging', (...it) => catchUp(...it, needs.env())),
    readyPullRequest: ({ url }) => act(url, 'Marking it ready', ({ pulls }, { number }) => pulls.markReady(number)),
    mergePullRequest: ({ url, commit }) => act(url, 'Merging', (...it) => merge(...it, commit)),
    async mendPullRequest({ url, remedy }) {
      await mend(remedy, views().find((it) => it.url === url)?.problem);
      await ((remedy === 'retry' && failed.get(url)?.again()) || refresh(url));
    },
  });
  return views;
}
