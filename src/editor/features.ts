import type * as vscode from 'vscode';
import { clearLeftovers } from '../app/clear-leftovers';
import { dataFolder } from '../base/storage/files';
import { createStore } from '../base/storage/store';
import { createSecrets } from '../workspace/secrets/secrets';
import type { ChatFeature } from './chat/chat';
import type { Commands, FeatureName, Handler } from './commands';
import { createKeys } from './connections/keys';
import { createLog } from './log';
import { reportFailure } from './notify';
import { createPanel } from './panel';
import type { ReadOnlyFiles } from './read-only-files';
import { setting } from './settings';
import { createEditorWorkspace } from './workspace';

/** The parts of the product, put together. Each is loaded and started when it is first needed. */
export interface Features {
  followLinear(): Promise<void>;
  run(name: FeatureName, command: string, args: unknown[]): Promise<void>;
  showPanel(view: vscode.WebviewView): void;
  reviewText(uri: vscode.Uri): Promise<string>;
  runText(uri: vscode.Uri): Promise<string>;
  close(): Promise<void>;
}

interface Started {
  /** Ends the work that is under way. */
  stop?(): unknown;
  /** Puts away what the next window must find in order. */
  close?(): Promise<void>;
  dispose(): void;
}

export function createFeatures(context: vscode.ExtensionContext, reviewFiles: ReadOnlyFiles): Features {
  const { extensionUri, subscriptions, workspaceState: memory } = context;
  const keys = createKeys(context.secrets);
  const workspace = createEditorWorkspace(extensionUri);
  const secrets = createSecrets({ workspace, extraGlobs: () => setting('secretFiles'), ownKeys: () => keys.seen() });
  const log = createLog(secrets.redact);
  const panel = createPanel(extensionUri, memory, log);
  const report = (error: unknown): void => void reportFailure(error, log);
  const store = createStore(dataFolder(), report);
  const shared = { extensionUri, memory, keys, workspace, secrets, log, panel, store };
  const started: Started[] = [];
  subscriptions.push(keys, workspace, log);
  void clearLeftovers(workspace.rootPaths());

  function onFirstUse<T extends Started>(start: () => Promise<T>): () => Promise<T> {
    let feature: Promise<T> | undefined;
    return () =>
      (feature ??= start().then((it) => {
        started.push(it);
        subscriptions.push(it);
        return it;
      }));
  }

  const connections = onFirstUse(async () => (await import('./connections/connections')).startConnections(keys, panel));
  const issues = onFirstUse(async () => (await import('./issues/issues')).startIssues(shared));
  const resources = onFirstUse(async () => {
    const addToChat = async (label: string, text: string): Promise<void> => (await chat()).addToChat(label, text);
    return (await import('./resources/resources')).startResources({ ...shared, issues: await issues(), addToChat });
  });
  const shell = onFirstUse(async () => (await import('./shell/shell')).startShell(shared));
  const browser = onFirstUse(async () =>
    (await import('./browser/browser')).startBrowser({ workspace, secrets, runner: (await shell()).runner }),
  );
  const mcp = onFirstUse(async () => (await import('./mcp/mcp')).startMcp(log, keys.network));
  const planning = onFirstUse(async () =>
    (await import('./plan/plan')).startPlanning({ ...shared, issues: await issues() }),
  );
  const runs = onFirstUse(async () => (await import('./runs/runs')).startRuns({ ...shared, issues: await issues() }));
  const chat: () => Promise<ChatFeature> = onFirstUse(async () =>
    (await import('./chat/chat')).startChat({
      ...shared,
      issues: await issues(),
      reviewFiles,
      runner: async () => (await shell()).runner,
      resourcesFor: (await resources()).contextFor,
      toolboxes: [
        async (scope) =>
          (await import('../linear/issues/toolbox')).linearToolbox(await issues(), process.env.LINEAR_TEAM_ID)(scope),
        async (scope) => (await shell()).toolbox(scope),
        async () => (await import('./interpreter/interpreter')).interpreterTools(extensionUri),
        async (scope) => (await browser()).toolbox(scope),
        async (scope) => (await mcp()).toolbox(scope),
      ],
    }),
  );

  const commands: Commands<'general'> = {
    stop: () => Promise.all(started.map((feature) => feature.stop?.())),
    showLog: () => log.show(),
  };
  const general = (): Promise<{ commands: typeof commands }> => Promise.resolve({ commands });
  const byName = { connections, issues, resources, chat, shell, browser, planning, runs, general };

  return {
    followLinear: () => resources().then(() => undefined, report),
    async run(name, command, args) {
      try {
        const handlers: Record<string, Handler> = (await byName[name]()).commands;
        await handlers[command]?.(...args);
      } catch (error) {
        report(error);
      }
    },
    showPanel: (view) => panel.attach(view, () => Promise.all([connections(), resources(), chat(), runs()])),
    reviewText: async (uri) => (await chat()).reviewText(uri),
    runText: async (uri) => (await runs()).runText(uri),
    async close() {
      await Promise.all(started.map(async (feature) => feature.close?.()));
    },
  };
}
