import * as vscode from 'vscode';
import type { Store } from '../../base/storage/store';
import { createQueue } from '../../base/waiting';
import { type TodoFiles, type TodoTags, todoTags } from '../../linear/issues/todo-tags';
import type { Log } from '../log';
import type { Linear } from './connection';

export const linesOf = (document: vscode.TextDocument): string[] => document.getText().split(/\r?\n/);

const files: TodoFiles = {
  async open(address) {
    const uri = vscode.Uri.parse(address);
    const document =
      vscode.workspace.textDocuments.find((it) => it.uri.toString() === address) ??
      (vscode.workspace.getWorkspaceFolder(uri) &&
        (await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined)));
    if (!document) return undefined;
    return {
      lines: linesOf(document),
      async insert(line, column, text) {
        const edit = new vscode.WorkspaceEdit();
        edit.insert(uri, new vscode.Position(line, column), text);
        return vscode.workspace.applyEdit(edit);
      },
    };
  },
};

/** Notes a new issue's identifier in the TODO that it came from, whenever the issue comes to exist. */
export function startTodoTagger(linear: Linear, store: Store, log: Log): vscode.Disposable {
  const inTurn = createQueue();
  function withTags(act: (tags: TodoTags) => Promise<unknown>): void {
    const session = linear.current;
    if (session) inTurn(() => act(todoTags(store, session))).catch((error: unknown) => log.error(error));
  }
  return vscode.Disposable.from(
    linear.onEvent((event) => {
      const mayExist = event.type === 'synced' || (event.type === 'sent' && event.write.kind === 'createIssue');
      if (mayExist) withTags((tags) => tags.write(files));
    }),
    vscode.workspace.onDidRenameFiles((event) => {
      for (const { oldUri, newUri } of event.files) withTags((tags) => tags.move(oldUri.toString(), newUri.toString()));
    }),
  );
}
