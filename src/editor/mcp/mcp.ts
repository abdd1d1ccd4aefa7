import * as vscode from 'vscode';
import { version } from '../../../package.json';
import { createMcpServers } from '../../adapters/mcp/servers';
import type { Network } from '../../adapters/network/network';
import { mcpToolbox } from '../../tools/mcp';
import type { Toolbox } from '../../tools/toolbox';
import type { Log } from '../log';
import { onSettingChange, setting } from '../settings';
import { plainText } from '../text';

export function startMcp(log: Log, network: Network): { toolbox: Toolbox; dispose(): void } {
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

  const watcher = onSettingChange('mcpServers', () => {
    shown.clear();
    servers.prune().catch((error: unknown) => log.error(error));
  });

  return {
    toolbox: mcpToolbox(servers, (message) => void warn(message)),
    dispose() {
      watcher.dispose();
      void servers.close();
    },
  };
}
