import { join } from 'node:path';
import type * as vscode from 'vscode';
import { createApp } from '../app/app';
import { clearLeftovers } from '../app/clear-leftovers';
import { dataFolder } from '../base/storage/files';
import { createStore } from '../base/storage/store';
import type { PullRequest } from '../github/records';
import { issueInAddress } from './address';
import type { ChatFeature } from './chat/chat';
import type { Commands, FeatureName, Handler } from './commands';
import { createKeys } from './connections/keys';
import { createGitHubLogins } from './github/credentials';
import type { Issues } from './issues/issues';
import { createLog, type Log } from './log';
import { reportFailure } from './notify';
import { createPanel } from './panel';
import type { ReadOnlyFiles } from './read-only-files';
import type { RunsFeature } from './runs/runs';
import { setting } from './settings';
import { editorFiles } from './workspace';

/** The editor's features. Each is loaded and started when it is first needed. */
export interface Features {
  followLinear(): Promise<void>;
  run(name: FeatureName, command: string, args: unknown[]): Promise<void>;
  /** Shows the issue that a link names, and starts nothing. */
  openAddress(uri: vscode.Uri): Promise<void>;
  showPanel(view: vscode.WebviewView): void;
  reviewText(uri: vscode.Uri): Promise<string>;
  runText(uri: vscode.Uri): Promise<string>;
  close(): Promise<void>;
}

interface Started {
  /** Ends the work that is under way. */
  stop?(): unknown;
  /** Saves and unlocks what the next window will open. */
  close?(): Promise<void>;
  dispose(): void;
}

export function createFeatures(context: vscode.ExtensionContext, reviewFiles: ReadOnlyFiles): Features {
  const { extensionUri, subscriptions, workspaceState: memory } = context;
  const keys = createKeys(context.secrets);
  const logins = createGitHubLogins(context.secrets);
  const files = editorFiles();
  const report = (error: unknown): void => void reportFailure(error, log);
  const app = createApp({
    ...files,
    settings: setting,
    credentials: {
      ...keys,
      env: () => keys.network.env(),
      tracker: async () => (await issues()).tracker(),
      outbox: async () => (await issues()).outbox(),
      github: logins,
      defaultTeam: process.env.LINEAR_TEAM_ID,
    },
    store: createStore(dataFolder(), report),
    dist: join(extensionUri.fsPath, 'dist'),
  });
  const log: Log = createLog(app.secrets.redact);
  const panel = createPanel(extensionUri, memory, log);
  const shared = { ...app, memory, keys, log, panel };
  const started: Started[] = [];
  subscriptions.push(keys, files, log);
  void clearLeftovers(app.workspace.rootPaths());

  function onFirstUse<T extends Started>(start: () => Promise<T>): () => Promise<T> {
    let feature: Promise<T> | undefined;
    return () =>
      (feature ??= start().then((it) => {
        started.push(it);
        subscriptions.push(it);
        return it;
      }));
  }

  const connections = onFirstUse(async () =>
    (await import('./connections/connections')).startConnections(keys, logins, panel),
  );
  const issues: () => Promise<Issues> = onFirstUse(async () => (await import('./issues/issues')).startIssues(shared));
  const resources = onFirstUse(async () => {
    const addToChat = async (label: string, text: string): Promise<void> => (await chat()).addToChat(label, text);
    return (await import('./resources/resources')).startResources({ ...shared, issues: await issues(), addToChat });
  });
  const tools = onFirstUse(async () => (await import('./tools')).startTools(app, keys, log, context.secrets));
  const planning = onFirstUse(async () => (await import('./plan/plan')).startPlanning(app));
  const runs: () => Promise<RunsFeature> = onFirstUse(async () =>
    (await import('./runs/runs')).startRuns({ ...shared, issues: await issues(), github }),
  );
  const onPulls = (pulls: PullRequest[]): void =>
    void runs()
      .then((it) => it.follow(pulls))
      .catch(report);
  const chat: () => Promise<ChatFeature> = onFirstUse(async () =>
    (await import('./chat/chat')).startChat({ ...shared, issues: await issues(), reviewFiles, tools }),
  );
  const github = onFirstUse(async () =>
    (await import('./github/github')).startGitHub({ ...shared, logins, issues: await issues(), chat, onPulls }),
  );
  const offerPullRequests = async (): Promise<void> => (await github()).offerIn(await chat());

  const setup = onFirstUse(async () =>
    (await import('./check-setup')).startSetupCheck(app, keys, panel, context.secrets),
  );

  const commands: Commands<'general'> = {
    stop: () => Promise.all(started.map((feature) => feature.stop?.())),
    showLog: () => log.show(),
  };
  const general = (): Promise<{ commands: typeof commands }> => Promise.resolve({ commands });
  const byName = { connections, issues, resources, github, chat, tools, planning, runs, setup, general };

  return {
    followLinear: () => Promise.all([resources(), github()]).then(() => undefined, report),
    async run(name, command, args) {
      try {
        const handlers: Record<string, Handler> = (await byName[name]()).commands;
        await handlers[command]?.(...args);
      } catch (error) {
        report(error);
      }
    },
    openAddress: (uri) =>
      issues()
        .then((it) => it.show(issueInAddress(uri)))
        .catch(report),
    showPanel: (view) =>
      panel.attach(view, () => Promise.all([connections(), resources(), offerPullRequests(), runs()])),
    reviewText: async (uri) => (await chat()).reviewText(uri),
    runText: async (uri) => (await runs()).runText(uri),
    async close() {
      await Promise.all(started.map(async (feature) => feature.close?.()));
    },
  };
}
