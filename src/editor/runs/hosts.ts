import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { createAnthropicModel } from '../../agent/anthropic/model';
import { Failure } from '../../base/failure';
import type { Store } from '../../base/storage/store';
import type { IssueName } from '../../linear/issue';
import type { BacklogHost } from '../../runs/host';
import { createLocalServices } from '../../runs/local-host';
import { createDiskWorkspace } from '../../workspace/disk/workspace';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Keys } from '../connections/keys';
import type { Issues } from '../issues/issues';
import { setting } from '../settings';
import { plainText, withoutIcons } from '../text';
import { trustedFolders } from '../workspace';

export interface HostNeeds {
  extensionUri: vscode.Uri;
  keys: Keys;
  store: Store;
  secrets: Secrets;
  issues: Issues;
}

/** Each root of the workspace is a project of its own. */
export function backlogHosts(needs: HostNeeds): { all(): BacklogHost[]; choose(): Promise<BacklogHost | undefined> } {
  const hosts = new Map<string, BacklogHost>();

  function hostOf({ name, uri }: vscode.WorkspaceFolder): BacklogHost {
    const host = hosts.get(uri.fsPath) ?? createHost(name, realpathSync.native(uri.fsPath), needs);
    hosts.set(uri.fsPath, host);
    return host;
  }

  return {
    all: () => trustedFolders().map(hostOf),
    async choose() {
      const [only, ...others] = trustedFolders();
      if (!only) throw new Failure('refused', 'A run needs a trusted folder to be open.');
      const folder = others.length === 0 ? only : await vscode.window.showWorkspaceFolderPick();
      return folder && hostOf(folder);
    },
  };
}

function createHost(
  name: string,
  root: string,
  { extensionUri, keys, store, secrets, issues }: HostNeeds,
): BacklogHost {
  const dist = join(extensionUri.fsPath, 'dist');
  const roots = [{ name, path: root }];
  return {
    ...createLocalServices({
      root,
      dist,
      env: keys.network.env(),
      secrets,
      ownKeys: () => keys.seen(),
      setting,
      onNewer,
    }),
    workspace: createDiskWorkspace({ roots: () => roots, searchWorker: join(dist, 'search-worker.js') }),
    secrets,
    store,
    tracker: () => issues.tracker(),
    model: async (id) => createAnthropicModel(await keys.endpoint('anthropic'), id, setting('prices')),
    offerResume,
  };
}

const onNewer = ({ message }: Failure): void => void vscode.window.showWarningMessage(plainText(message));

async function offerResume(issues: IssueName[]): Promise<IssueName[]> {
  const items = issues.map((issue) => ({ label: issue.identifier, description: withoutIcons(issue.title), issue }));
  const options = { title: 'Resume these issues, which were left in progress?', ignoreFocusOut: true };
  return ((await vscode.window.showQuickPick(items, { ...options, canPickMany: true })) ?? []).map(
    ({ issue }) => issue,
  );
}
