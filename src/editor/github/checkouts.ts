import * as vscode from 'vscode';
import type { Journal } from '../../agent/journal/journal';
import { type App, keylessEnv } from '../../app/app';
import { isWithin } from '../../base/paths';
import { findRepositories, type Repository } from '../../git/repository';
import { createWatcher, type Watcher } from '../../github/following/watcher';
import type { Forge } from '../../github/forge';
import { namesIssue, type Subject } from '../../github/opening/checkout-work';
import type { PullRequests } from '../../github/pull-requests';
import { isAbout } from '../../github/records';
import { titleOf } from '../../chat/history';
import type { ChatFeature } from '../chat/chat';
import type { Issues } from '../issues/issues';
import { realPathOf, trustedFolders } from '../workspace';

/** One of the window's git repositories, with its pull requests. */
export interface Checkout {
  repository: Repository;
  pulls: PullRequests;
  watcher: Watcher;
}

/** Whose work: an issue's, a chat's, or with neither, that of the branch that is checked out. */
export interface About {
  issueId?: string;
  chatId?: string;
}

export interface Checkouts {
  all(): Promise<Checkout[]>;
  /** The checkouts that the last search found. */
  readonly known: Checkout[];
  /** The forge of each checkout that has a remote. */
  forges(): Promise<Forge[]>;
  /** Undefined if the window has no repository. */
  locate(about: About): Promise<{ checkout: Checkout; subject: Subject } | undefined>;
  dispose(): void;
}

interface Needs extends App {
  issues: Issues;
  chat: () => Promise<ChatFeature>;
}

/** `onPulls` hears of any change to a pull request, and `onBranch` of another branch or repository. */
export function openCheckouts(needs: Needs, on: { pulls: () => void; branch: () => void }): Checkouts {
  const { issues, workspace } = needs;
  let finding: Promise<Checkout[]> | undefined;
  let known: Checkout[] = [];
  let stopWatching: (() => void)[] = [];

  async function find(): Promise<Checkout[]> {
    const repositories = await findRepositories(trustedFolders().map(({ uri }) => uri.fsPath));
    const opening = repositories.map(async (repository) => {
      const pulls = await needs.pullRequests(repository.root);
      const kept = known.find((it) => it.repository.root === repository.root);
      return kept ?? { repository, pulls, watcher: createWatcher(pulls, on.pulls) };
    });
    known = await Promise.all(opening);
    for (const stop of stopWatching) stop();
    stopWatching = repositories.map((repository) => repository.watchBranch(on.branch));
    return known;
  }

  const all = (): Promise<Checkout[]> => (finding ??= find());

  function findAgain(): void {
    finding = undefined;
    on.branch();
  }

  async function locate({ issueId, chatId }: About): ReturnType<Checkouts['locate']> {
    if ((await all()).length === 0) return undefined;
    const chat = await needs.chat();
    const given = chatId ? await chat.journalOf(chatId) : undefined;
    const id = issueId ?? given?.header.issue?.id;
    const named = id ? await issues.lookUp(id) : undefined;
    const branches = await Promise.all(known.map(({ repository }) => repository.currentBranch()));
    const issue = named ?? issues.assigned().find((it) => branches.some((branch) => branch && namesIssue(branch, it)));

    // A chat that began with no issue is known by the pull request that it opened.
    const pullsOf = ({ watcher }: Checkout): ReturnType<typeof pullsAbout> => pullsAbout(watcher, issue?.id, chatId);
    const origins = known.flatMap(pullsOf).flatMap(({ origin }) => (origin.kind === 'chat' && origin.id) || []);
    const ids = new Set([chatId ?? [], issue ? await chat.chatsAbout(issue.id) : []].flat());
    const read = (some: string[]): Promise<(Journal | undefined)[]> =>
      Promise.all(some.map((it) => chat.journalOf(it)));
    const unnamed = (await read(origins.filter((it) => !ids.has(it)))).filter((it) => !it?.header.issue);
    const journals = [...(await read([...ids])), ...unnamed];
    const written = journals.flatMap((it) => (it?.entries.some(({ type }) => type === 'writing') ? [it] : []));

    const file = written[0]?.entries.findLast((entry) => entry.type === 'writing')?.undo.file;
    const holding = (path = ''): Checkout | undefined =>
      known
        .filter(({ repository }) => isWithin(repository.root, path))
        .sort((a, b) => b.repository.root.length - a.repository.root.length)[0];
    const active = vscode.window.activeTextEditor?.document.uri;
    const checkout =
      (file ? holding(file) : undefined) ??
      known.find((it) => pullsOf(it).length > 0) ??
      known.find((_, index) => issue && namesIssue(branches[index] ?? '', issue)) ??
      holding(active && realPathOf(active)) ??
      known[0];
    if (!checkout) return undefined;
    const subject: Subject = {
      repository: checkout.repository,
      env: keylessEnv(needs.credentials),
      readState: (path) => workspace.readState(path),
      issue,
      teamKeys: [issue ?? [], issues.assigned()].flat().map(({ team }) => team.key),
      title: given && titleOf(given),
      chats: written,
      known: await checkout.pulls.list(),
    };
    return { checkout, subject };
  }

  const subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeWorkspaceFolders(findAgain),
    vscode.workspace.onDidGrantWorkspaceTrust(findAgain),
    // A folder can become a repository while the window is open.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && known.length === 0 && findAgain()),
  );

  return {
    all,
    locate,
    get known() {
      return known;
    },
    async forges() {
      const found = await Promise.allSettled((await all()).map(({ pulls }) => pulls.forge()));
      return found.flatMap((it) => (it.status === 'fulfilled' ? [it.value] : []));
    },
    dispose() {
      for (const stop of stopWatching) stop();
      subscriptions.dispose();
    },
  };
}

const pullsAbout = (watcher: Watcher, issueId?: string, chatId?: string): Subject['known'] =>
  watcher.all().flatMap(({ pull }) => (pull.state === 'open' && isAbout(pull, issueId, chatId) ? [pull] : []));
