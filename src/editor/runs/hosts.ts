import { existsSync, realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import type { App } from '../../app/app';
import { backlogHostOf } from '../../app/backlog';
import { Failure } from '../../base/failure';
import type { IssueName } from '../../linear/issue';
import type { BacklogHost } from '../../runs/host';
import { plainText, withoutIcons } from '../text';
import { trustedFolders } from '../workspace';

/** Each root of the workspace is a project of its own. */
export function backlogHosts(app: App): { all(): BacklogHost[]; choose(): Promise<BacklogHost | undefined> } {
  const hosts = new Map<string, BacklogHost>();

  function hostOf({ name, uri }: vscode.WorkspaceFolder): BacklogHost {
    const host =
      hosts.get(uri.fsPath) ??
      backlogHostOf(app, { name, path: realpathSync.native(uri.fsPath) }, { offerResume, onNewer });
    hosts.set(uri.fsPath, host);
    return host;
  }

  return {
    all: () =>
      trustedFolders()
        .filter(({ uri }) => existsSync(uri.fsPath))
        .map(hostOf),
    async choose() {
      const [only, ...others] = trustedFolders();
      if (!only) throw new Failure('refused', 'A run needs a trusted folder to be open.');
      const folder = others.length === 0 ? only : await vscode.window.showWorkspaceFolderPick();
      return folder && hostOf(folder);
    },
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
