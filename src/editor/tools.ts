import * as vscode from 'vscode';
import type { App } from '../app/app';
import { type ChatTools, startChatTools } from '../app/tools';
import type { Vault } from '../mcp/memory';
import { createCheckRuns } from './browser/check-runs';
import type { Feature } from './commands';
import type { Keys } from './connections/keys';
import { editorLanguage } from './language';
import type { Log } from './log';
import { manageMcpServers, mcpUser } from './mcp';
import { commandToOpenSettings } from './notify';
import { onSettingChange } from './settings';
import { showBackgroundCommands } from './shell/background';
import { managePermissions } from './shell/permissions';
import { plainText } from './text';

/** The chat's tools, with what the editor shows of them: background commands, permissions and saved checks. */
export function startTools(app: App, { network }: Keys, log: Log, vault: Vault): Feature<'tools'> & ChatTools {
  const tools: ChatTools = startChatTools(app, {
    language: editorLanguage,
    mcp: { user: mcpUser, vault },
    warn: (message) => void warn(message),
    onJob: (job, what) => background.update(job, what),
  });
  const { servers } = tools;
  const background = showBackgroundCommands(tools.runner);
  const checkRuns = createCheckRuns(tools);
  const shown = new Set<string>();

  /** Every new chat meets the same fault of an MCP server, and once is enough to say so. */
  async function warn(message: string): Promise<void> {
    log.info(message);
    if (shown.has(message)) return;
    shown.add(message);
    if (await vscode.window.showWarningMessage(plainText(message), 'Open settings')) {
      await vscode.commands.executeCommand(...commandToOpenSettings('@id:throughline.mcpServers'));
    }
  }

  function startAfresh(stopping: Promise<void>): void {
    shown.clear();
    stopping.catch((error: unknown) => log.error(error));
  }
  const watcher = vscode.Disposable.from(
    onSettingChange('mcpServers', () => startAfresh(servers.prune())),
    // A program has the proxy and the certificates that it was started with.
    network.onDidChange(() => startAfresh(servers.close())),
  );

  return {
    ...tools,
    commands: {
      manageCommandPermissions: () => managePermissions(tools.permissions),
      manageMcpServers: () => manageMcpServers(servers),
      showBackgroundCommands: () => background.pick(),
      runBrowserChecks: () => checkRuns.runAll(),
    },
    dispose() {
      vscode.Disposable.from(watcher, background, checkRuns).dispose();
      tools.stopAll().catch((error: unknown) => log.error(error));
    },
  };
}
