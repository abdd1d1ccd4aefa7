import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Store } from '../../base/storage/store';
import { storedPermissions } from '../../shell/commands/permissions';
import { createRunner, type Runner } from '../../shell/commands/runner';
import { createShell } from '../../shell/shell';
import { runCommandTool } from '../../shell/tools/run-command';
import type { Toolbox } from '../../workspace/tools/toolbox';
import type { Workspace } from '../../workspace/workspace';
import type { Feature } from '../commands';
import type { Keys } from '../connections/keys';
import type { Log } from '../log';
import { setting } from '../settings';
import { showBackgroundCommands } from './background';
import { managePermissions } from './permissions';

interface ShellNeeds {
  extensionUri: vscode.Uri;
  keys: Keys;
  store: Store;
  log: Log;
  workspace: Workspace;
}

export interface ShellFeature extends Feature<'shell'> {
  toolbox: Toolbox;
  /** For other tools that start commands, under the same approval. */
  runner: Runner;
}

export function startShell({ extensionUri, keys, store, log, workspace }: ShellNeeds): ShellFeature {
  // A workspace can list a folder that is gone.
  const roots = (): string[] => workspace.rootPaths().filter((path) => existsSync(path));
  const shell = createShell({
    roots,
    dist: vscode.Uri.joinPath(extensionUri, 'dist').fsPath,
    env: keys.network.env(),
    ownKeys: () => keys.seen(),
    allowedHosts: () => setting('commands.allowedHosts'),
    secretGlobs: () => setting('secretFiles'),
  });
  const permissions = storedPermissions(store, roots);
  const runner = createRunner({
    shell,
    permissions,
    asking: () => (setting('commands.askFirst') ? 'all' : 'real_files'),
    onChange: (job, what) => background.update(job, what),
  });
  const background = showBackgroundCommands(runner);

  return {
    runner,
    toolbox: (scope) => [runCommandTool({ ...scope, runner })],
    commands: {
      manageCommandPermissions: () => managePermissions(permissions),
      showBackgroundCommands: () => background.pick(),
    },
    dispose() {
      background.dispose();
      shell.close().catch((error: unknown) => log.error(error));
    },
  };
}
