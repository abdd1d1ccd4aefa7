import * as vscode from 'vscode';
import { describeFailure } from '../../base/failure';
import type { PullRequest } from '../../github/records';
import type { BacklogHost } from '../../runs/host';
import { createFollower, type LookAfter } from '../../runs/pull-requests/follow';
import { plainText } from '../text';
import type { Board } from './board';
import type { RunsNeeds } from './needs';

/** Looks after the pull requests of this window's runs, one round at a time. The rounds show in the Runs tab. */
export interface Following {
  /** Call it with all of the window's pull requests, each time that GitHub has been asked. */
  hear(pulls: PullRequest[]): void;
  /** Gives the rounds that were cut short another try. */
  retry(): void;
  dispose(): void;
}

export function startFollowing({ log, github }: RunsNeeds, hosts: () => BacklogHost[], board: Board): Following {
  const closing = new AbortController();
  const followers = new Map<BacklogHost, LookAfter>();
  /** By address: the status at which a round was stopped. It starts again only once there is news. */
  const held = new Map<string, string>();
  const warned = new Map<string, string>();
  let latest: PullRequest[] | undefined;
  let isAtWork = false;

  const stampOf = ({ state, status }: PullRequest): string => `${state} ${status?.revision ?? ''}`;

  async function attend(host: BacklogHost, pull: PullRequest): Promise<void> {
    if (held.get(pull.url) === stampOf(pull)) return;
    const lookAfter = followers.get(host) ?? createFollower(host);
    followers.set(host, lookAfter);
    const start = await lookAfter(pull, closing.signal);
    if (!start || closing.signal.aborted) return;
    const run = start(board.listener);
    board.adopt(run);
    const { ending } = await run.ended;
    const now = (await (await host.pullRequests()).list()).find(({ url }) => url === pull.url) ?? pull;
    if (ending?.reason !== 'finished') held.set(pull.url, stampOf(now));
    if (ending?.failure) warn(pull, ending.message);
    await (await github()).refresh();
  }

  function warn({ url }: PullRequest, message: string): void {
    if (warned.get(url) !== message) void vscode.window.showWarningMessage(plainText(message));
    warned.set(url, message);
  }

  async function work(): Promise<void> {
    for (let pulls = latest; pulls && !closing.signal.aborted; pulls = latest) {
      latest = undefined;
      for (const pull of pulls) {
        const host = hosts().find(({ path }) => path === pull.origin.folder);
        if (!host) continue;
        await attend(host, pull).catch((error: unknown) => {
          log.error(error);
          // What keeps GitHub from being read is on the pull request's own card.
          const { kind, message } = describeFailure(error);
          if (kind === 'conflict') warn(pull, message);
        });
      }
    }
  }

  return {
    hear(pulls) {
      latest = pulls;
      if (isAtWork) return;
      isAtWork = true;
      void work().finally(() => (isAtWork = false));
    },
    retry: () => held.clear(),
    dispose: () => closing.abort(),
  };
}
