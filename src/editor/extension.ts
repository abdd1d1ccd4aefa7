import type * as vscode from 'vscode';
import { version } from '../../package.json';
import { dataFolder } from '../adapters/files';
import { chatsFolder, createJournalStore } from '../adapters/journal-store';
import { createStore } from '../adapters/store';
import { type InputBlock, textBlock } from '../core/model';
import { createSecrets } from '../core/secrets/secrets';
import { describeIssue } from '../workflows/issues/describe';
import { linearToolbox } from '../workflows/issues/toolbox';
import { startBrowser } from './browser/browser';
import { type ChatFeature, startChat } from './chat/chat';
import { registerCommands } from './commands';
import { startConnections } from './connections/connections';
import { createKeys } from './connections/keys';
import { interpreterToolbox } from './interpreter/interpreter';
import { startIssues } from './issues/issues';
import { editorLanguage } from './language';
import { createLog } from './log';
import { startMcp } from './mcp/mcp';
import { createPanel } from './panel';
import { startPlanning } from './plan/plan';
import { startResources } from './resources/resources';
import { startRuns } from './runs/runs';
import { setting } from './settings';
import { startShell } from './shell/shell';
import { createEditorWorkspace, diskFolders } from './workspace';

let closing: { close(): Promise<void> }[] = [];

export function activate(context: vscode.ExtensionContext): void {
  const keys = createKeys(context.secrets);
  const workspace = createEditorWorkspace(context.extensionUri);
  const secrets = createSecrets({ workspace, extraGlobs: () => setting('secretFiles'), ownKeys: () => keys.seen() });
  const log = createLog(secrets.redact);
  const panel = createPanel(context.extensionUri, context.workspaceState, log);
  const store = createStore(dataFolder());

  async function redact(text: string): Promise<string> {
    await secrets.refresh();
    return secrets.redact(text);
  }

  async function issueForChat(reference: string, signal: AbortSignal): Promise<InputBlock[]> {
    const tracker = await issues.tracker();
    const issue = await tracker.issueDetail(reference, signal);
    const found = await resources.contextFor(issue.id);
    return [...(await describeIssue(issue, tracker, signal)), ...(found ? [textBlock(found)] : [])];
  }

  const issues = startIssues({ keys, panel, store, log, secrets, redact });
  const addToChat = (label: string, text: string): Promise<void> => chat.addToChat(label, text);
  const resources = startResources({ keys, panel, store, log, issues, workspace, secrets, addToChat });
  const shell = startShell({ extensionUri: context.extensionUri, keys, store, log });
  const browser = startBrowser({ runner: shell.runner, workspace, secrets });
  const mcp = startMcp({ log, version });
  const planning = startPlanning({ keys, store, secrets, issues });
  const runs = startRuns({ extensionUri: context.extensionUri, keys, store, secrets, issues, panel, log });
  const chatFolders = diskFolders().map(({ uri }) => chatsFolder(dataFolder(), uri.fsPath));
  const [firstRoot = chatsFolder(dataFolder(), ''), ...otherRoots] = chatFolders;
  const chat: ChatFeature = startChat({
    keys,
    panel,
    log,
    workspace,
    secrets,
    language: editorLanguage,
    journals: createJournalStore(firstRoot, ...otherRoots),
    memory: context.workspaceState,
    toolboxes: [
      linearToolbox(issues, process.env.LINEAR_TEAM_ID),
      shell.toolbox,
      interpreterToolbox(context.extensionUri),
      browser.toolbox,
      mcp.toolbox,
    ],
    describeIssue: issueForChat,
    issues: {
      assigned: () => issues.assigned(),
      find: async (id) => issues.assigned().find((issue) => issue.id === id) ?? (await issues.tracker()).issue(id),
    },
  });

  const features = [startConnections(keys, panel), issues, resources, shell, browser, mcp, planning, runs, chat];
  closing = [chat, runs];
  const tables = [...features.map(({ commands }) => commands), { stop: resources.stop, showLog: () => log.show() }];
  context.subscriptions.push(keys, workspace, log, panel, ...features, ...registerCommands(tables, log));
}

/** The editor waits for this, unlike for subscriptions, so the next window finds the chat unlocked and runs put away. */
export async function deactivate(): Promise<void> {
  await Promise.all(closing.map((feature) => feature.close()));
}
