import * as vscode from 'vscode';
import { realFolder } from '../base/paths';
import { splicesBetween } from '../workspace/changes/hunks';
import { splitLines } from '../workspace/changes/lines';
import type { Root } from '../workspace/disk/guard';
import type { Buffers } from '../workspace/disk/text-files';
import type { DiskOptions } from '../workspace/disk/workspace';
import { editorEncodings } from './encodings';

/** The extension runs where the files are, so a remote workspace has `file` URIs too. */
export function diskFolders(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
}

export function trustedFolders(): vscode.WorkspaceFolder[] {
  return vscode.workspace.isTrusted ? diskFolders() : [];
}

/** The open folders, with the editor's encodings and unsaved text. An untrusted workspace has no roots, and so no files. */
export function editorFiles(): Pick<DiskOptions, 'roots' | 'encodings' | 'buffers'> & { dispose(): void } {
  let roots: Root[] = [];
  function readRoots(): void {
    roots = trustedFolders().map(({ name, uri }) => ({ name, path: uri.fsPath }));
  }
  readRoots();
  const subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeWorkspaceFolders(readRoots),
    vscode.workspace.onDidGrantWorkspaceTrust(readRoots),
  );
  return {
    roots: () => roots,
    encodings: editorEncodings(uriOf),
    buffers,
    dispose: () => void subscriptions.dispose(),
  };
}

export const realPathOf = (uri: vscode.Uri): string => realFolder(uri.fsPath);

/** The URI that the editor knows a real path by, which differs when a folder was opened through a link. */
export function uriOf(file: string): vscode.Uri {
  const uri = vscode.Uri.file(file);
  for (const folder of diskFolders()) {
    const root = vscode.Uri.file(realPathOf(folder.uri)).path;
    if (uri.path.startsWith(`${root}/`))
      return folder.uri.with({ path: folder.uri.path + uri.path.slice(root.length) });
  }
  return uri;
}

function unsavedDocuments(): Map<string, vscode.TextDocument> {
  const documents = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
  return new Map(documents.map((document) => [realPathOf(document.uri), document]));
}

const buffers: Buffers = {
  unsaved: () => new Map([...unsavedDocuments()].map(([file, document]) => [file, document.getText()])),
  async edit(file, before, after) {
    const document = unsavedDocuments().get(file);
    if (document?.getText() !== before) return false;
    // Small edits leave the user's cursor and folds where they are.
    const edit = new vscode.WorkspaceEdit();
    for (const { start, removed, added } of splicesBetween(splitLines(before), splitLines(after))) {
      edit.replace(document.uri, new vscode.Range(start, 0, start + removed.length, 0), added.join(''));
    }
    return vscode.workspace.applyEdit(edit);
  },
  // The file has already changed, so a tab that will not follow must not make that look failed.
  follow: (file, target) =>
    moveTabs(uriOf(file), target === undefined ? undefined : uriOf(target)).catch(() => undefined),
};

/** Closes a file's tabs, and shows `target` in their place. The focus stays where it is. */
async function moveTabs(file: vscode.Uri, target: vscode.Uri | undefined): Promise<void> {
  const tabsOfFile = (): vscode.Tab[] =>
    vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .filter(({ input, isDirty }) => {
        const showsFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
        return showsFile && !isDirty && input.uri.toString() === file.toString();
      });
  for (const { group, isActive, isPreview } of target ? tabsOfFile() : []) {
    const { viewColumn } = group;
    const selection = vscode.window.visibleTextEditors.find(
      (editor) => editor.viewColumn === viewColumn && editor.document.uri.toString() === file.toString(),
    )?.selection;
    const options = { viewColumn, selection, preview: isPreview, preserveFocus: true, background: !isActive };
    await vscode.commands.executeCommand('vscode.open', target, options);
  }
  const stale = tabsOfFile();
  if (stale.length > 0) await vscode.window.tabGroups.close(stale, true);
}
