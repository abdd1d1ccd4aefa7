import type { Limits } from '../agent/agent';
import type { Effort } from '../base/limits';
import { issueForChat } from '../chat/issue';
import type { ChatSetup } from '../chat/setup';
import { describeSurroundings } from '../chat/surroundings';
import type { Planner } from '../plan/planner';
import type { ProjectFolder } from '../plan/project-file';
import { type Budget, estimateUsd } from '../resources/budget';
import { parseDomains } from '../resources/domains';
import type { Finder } from '../resources/find';
import type { RunOptions } from '../runs/records';
import { type App, sourcesOf } from './app';

// Turns the settings into what each feature takes.

export function limitsOf({ setting }: App): Limits {
  return { steps: setting('limits.steps'), usd: setting('limits.usd'), tokens: setting('limits.tokens') };
}

export function effortOf({ setting }: Pick<App, 'setting'>): Effort | undefined {
  const effort = setting('effort');
  return effort === 'default' ? undefined : effort;
}

/** A chat `isUnattended` when it is a script's, and so never waits on a person. */
type ChatHost = Pick<ChatSetup, 'approver' | 'tools' | 'language'> & { isUnattended?: boolean };

export function chatSetupOf(app: App, { isUnattended, ...host }: ChatHost): ChatSetup {
  const { credentials, setting, workspace, secrets } = app;
  return {
    ...host,
    home: sourcesOf(app).home,
    workspace,
    secrets,
    model: () => app.model(setting('model')),
    limits: () => limitsOf(app),
    maxSearches: () => setting('chat.maxSearches'),
    maxFetches: () => setting('maxFetches'),
    tuning: () => ({ effort: effortOf(app), cachesLong: !isUnattended }),
    surroundings: () =>
      describeSurroundings(workspace, async (root, files) =>
        (await import('./found-commands')).commandsIn(app, root, files),
      ),
    async describeIssue(reference, signal) {
      const [tracker, { resourcesForChat }] = await Promise.all([credentials.tracker(), import('../resources/share')]);
      return issueForChat(tracker, reference, (issue) => resourcesForChat(app, issue.id, issue), signal);
    },
  };
}

export function plannerOf(app: App, folder: ProjectFolder): Omit<Planner, 'onProgress'> {
  const { credentials, setting, store, secrets } = app;
  const model: Planner['model'] = () => app.model(setting('model'));
  return { tracker: credentials.tracker, model, folder, store, secrets, limits: limitsOf(app) };
}

/** `usd` can lower the spending limit. Throws when a key or a setting is wrong. */
export async function finderOf(app: App, usd = Infinity): Promise<Omit<Finder, 'onActivity'>> {
  const { credentials, setting, store, workspace, secrets } = app;
  return {
    store,
    workspace,
    secrets,
    tracker: await credentials.tracker(),
    model: await app.model(setting('resources.model')),
    maxSearches: setting('resources.maxSearches'),
    domains: parseDomains(setting('resources.allowedDomains'), setting('resources.blockedDomains')),
    limits: { usd: Math.min(usd, setting('limits.usd')), tokens: setting('limits.tokens') },
  };
}

export function dailyBudgetOf({ setting, store }: App): Budget {
  const estimate = estimateUsd(setting('resources.model'), setting('prices'), setting('resources.maxSearches'));
  return { store, dailyUsd: setting('resources.dailyBudget'), estimateUsd: estimate, now: () => new Date() };
}

export function runOptionsOf(app: App): RunOptions {
  const { setting } = app;
  const [issueUsd, runUsd] = [setting('runs.issueBudget'), setting('runs.budget')];
  const caps = { issueUsd, runUsd, issueTokens: setting('limits.tokens') };
  return {
    model: setting('model'),
    effort: effortOf(app),
    parallel: setting('runs.parallel'),
    caps,
    push: false,
    isolated: false,
  };
}
