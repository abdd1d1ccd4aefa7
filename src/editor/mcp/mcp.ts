import * as vscode from 'vscode';
import { version } from '../../../package.json';
import { createMcpServers } from '../../mcp/servers';
import { mcpToolbox } from '../../mcp/tools/mcp';
import type { Toolbox } from '../../workspace/tools/toolbox';
import type { EditorNetwork } from '../connections/network';
import type { Log } from '../log';
import { onSettingChange, setting } from '../settings';
import { plainText } from '../text';

export function startMcp(log: Log, network: EditorNetwork): { toolbox: Toolbox; dispose(): void } {
  const servers = createMcpServers({ settings: () => setting('mcpServers'), version, dist: __dirname, network });
  const shown = new Set<string>();

  /** Every new chat meets the same fault, and once is enough to say so. */
  async function warn(message: string): Promise<void> {
    log.info(message);
    if (shown.has(message)) return;
    shown.add(message);
    if (await vscode.window.showWarningMessage(plainText(message), 'Open settings')) {
      await vscode.commands.executeCommand('workbench.action.openSettings', 'throughline.mcpServers');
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
    toolbox: mcpToolbox(servers, (message) => void warn(message)),
    dispose() {
      watcher.dispose();
      void servers.close();
    },
  };
}
