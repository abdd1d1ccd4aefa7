import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { type App, keylessEnv } from '../../app/app';
import { gitIn } from '../../base/git';
import type { Watcher } from '../../github/following/watcher';
import { hasSomethingToSend, surveyWork } from '../../github/opening/checkout-work';
import type { Opened } from '../../github/pull-requests';
import type { PullRequest } from '../../github/records';
import type { PullView } from '../../protocol/github';
import type { Tab } from '../../protocol/panel';
import type { Env } from '../../shell/environment';
import { freshRedactor } from '../../workspace/secrets/secrets';
import type { ChatFeature } from '../chat/chat';
import type { Feature } from '../commands';
import type { Keys } from '../connections/keys';
import type { Issues } from '../issues/issues';
import type { Log } from '../log';
import type { Panel } from '../panel';
import { type About, openCheckouts } from './checkouts';
import { connectGitHub } from './connect';
import type { GitHubLogins } from './credentials';
import { startOpening } from './opening';
import { handlePullRequests } from './pull-views';
import { checkoutSource, proposalSource, type Proposed } from './sources';

const TICK_MS = 2_500;
const SETTLE_MS = 200;

interface Needs extends App {
  keys: Keys;
  logins: GitHubLogins;
  panel: Panel;
  memory: vscode.Memento;
  log: Log;
  issues: Issues;
  chat: () => Promise<ChatFeature>;
  /** Hears of all of the window's pull requests after each look at one. */
  onPulls: (pulls: PullRequest[]) => void;
}

export interface GitHubFeature extends Feature<'github'> {
  /** Shows the page for a branch that is committed already, such as a run's, over a tab. */
  propose(proposed: Proposed, tab: Tab): Promise<void>;
  /** Reads the pull requests again, after another feature has opened or pushed to one. */
  refresh(): Promise<void>;
  /** Offers to open a pull request once this chat, or the open issue, has work for one. */
  offerIn(chat: ChatFeature): void;
}

/** Pull requests in the editor: opening one, showing how each stands, and its next step. */
export function startGitHub(needs: Needs): GitHubFeature {
  const { panel, log, issues, logins, memory } = needs;
  const env = (): Env => keylessEnv(needs.credentials);
  const checkouts = openCheckouts(needs, { pulls: paint, branch: lookSoon });
  const views = handlePullRequests({ ...needs, checkouts, env, onDone: lookSoon }, paint);
  const subscriptions: vscode.Disposable[] = [];
  let chat: ChatFeature | undefined;
  let painted: PullView[] = [];
  let told = new Map<string, string>();
  let timer: NodeJS.Timeout | undefined;
  let looks = 0;

  function paint(): void {
    const pullRequests = views();
    if (!isDeepStrictEqual(pullRequests, painted)) panel.update({ pullRequests: (painted = pullRequests) });
    // The engine writes to Linear by itself, so the list has not heard of it.
    const pulls = checkouts.known.flatMap(({ watcher }) => watcher.all().map(({ pull }) => pull));
    if (pulls.length > 0) needs.onPulls(pulls);
    const before = told;
    told = new Map(pulls.map(({ url, issues }) => [url, issues.map((it) => it.told).join()]));
    if ([...told].some(([url, stage]) => (before.get(url) ?? stage) !== stage)) syncIssues();
  }

  const syncIssues = (): void => void Promise.resolve(issues.commands.refreshIssues()).catch(() => undefined);

  /** A repository with no remote has no pull requests, and that is no fault. */
  async function eachWatcher(task: (watcher: Watcher) => Promise<void>): Promise<void> {
    await Promise.allSettled((await checkouts.all()).map(({ watcher }) => task(watcher)));
  }

  const poll = (): void => void eachWatcher((it) => it.poll(vscode.window.state.focused ? 'usual' : 'background'));

  function attend(): void {
    void eachWatcher((it) => it.poll('eager'));
    lookSoon();
  }

  async function hasWork(about: About): Promise<boolean> {
    const { subject } = (await checkouts.locate(about)) ?? {};
    if (!subject || (about.chatId && subject.chats[0]?.header.id !== about.chatId)) return false;
    return hasSomethingToSend(await surveyWork(subject), subject);
  }

  async function lookForWork(): Promise<void> {
    const look = ++looks;
    const [issueId, chatId] = [issues.openId, chat?.shownWithAccepted];
    if (!chat) return;
    const canPush = (issueId ?? chatId) !== undefined && (await checkouts.forges()).length > 0;
    const ask = async (about: About): Promise<boolean> =>
      canPush && hasWork(about).catch((error: unknown) => (log.error(error), false));
    const [forIssue, forChat] = await Promise.all([issueId && ask({ issueId }), chatId && ask({ chatId })]);
    if (look === looks) panel.update({ unpushed: { ...(forIssue && { issueId }), ...(forChat && { chatId }) } });
  }

  function lookSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(
      () => void Promise.all([lookForWork(), opening.reload()]).catch((error: unknown) => log.error(error)),
      SETTLE_MS,
    );
  }

  async function refresh(): Promise<void> {
    await eachWatcher((it) => it.refresh());
    lookSoon();
  }

  async function onOpened(opened: Opened): Promise<void> {
    await eachWatcher((it) => it.reload());
    await lookForWork();
    if (opened.outcome === 'pushed') return;
    if (opened.pullRequest.issues.length > 0) syncIssues();
    void refresh();
  }

  const opening = startOpening({
    ...{ panel, memory, log, onOpened },
    sourceFor: (about) => checkoutSource(about, checkouts, freshRedactor(needs.secrets)),
  });

  panel.update({ pullRequests: [], unpushed: {} });
  const ticking = setInterval(poll, TICK_MS);
  poll();
  subscriptions.push(
    vscode.Disposable.from(checkouts),
    logins.onDidChange(() => void refresh()),
    issues.onDidSync(({ manual }) => manual && refresh()),
    issues.onDidOpen(() => opening.leave('issues')),
    issues.onDidOpen(attend),
    vscode.window.onDidChangeWindowState(({ focused, active }) => focused && active && attend()),
    vscode.workspace.onDidSaveTextDocument(lookSoon),
    vscode.window.onDidEndTerminalShellExecution(lookSoon),
  );

  return {
    refresh,
    commands: {
      connectGitHub: async () => connectGitHub(logins, await checkouts.forges(), needs.keys.network.fetch),
      async openPullRequest() {
        const chatId = panel.tab === 'chat' ? (await needs.chat()).shownWithAccepted : undefined;
        const [about, tab]: [About, Tab] = chatId ? [{ chatId }, 'chat'] : [{ issueId: issues.openId }, 'issues'];
        await Promise.all([panel.reveal(tab), opening.showAbout(about, tab)]);
      },
    },
    async propose(proposed, tab) {
      const source = proposalSource(
        proposed,
        await needs.pullRequests(proposed.folder),
        gitIn(proposed.folder, { env: env() }),
      );
      await opening.show(source, tab);
    },
    offerIn(given) {
      if (chat) return;
      chat = given;
      subscriptions.push(chat.onDidSettle(lookSoon));
      lookSoon();
    },
    dispose() {
      clearInterval(ticking);
      clearTimeout(timer);
      vscode.Disposable.from(...subscriptions).dispose();
    },
  };
}
