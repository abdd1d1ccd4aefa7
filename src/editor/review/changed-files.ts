import * as vscode from 'vscode';
import { countLines } from '../../core/changes/hunks';
import { changesCodeThatRuns, currentHunks, deletesMost, partsOf, type Review } from '../../core/changes/review';
import type { ChangedFile } from '../../protocol/chat';
import type { CurrentChat } from '../chat/current-chat';

const SETTLE_MS = 100;

export function summarise(review: Review): ChangedFile {
  const { change, name, move, lines } = review;
  return {
    id: change.file,
    name,
    kind: move ? 'move' : change.kind,
    movedTo: move?.name,
    ...countLines(currentHunks(review)),
    massDeletionOf: deletesMost(review) ? lines.length : undefined,
    outOfDate: partsOf(review, true).length,
    runsCode: changesCodeThatRuns(review),
  };
}

/** Calls `listener` soon after the agent stages something, or the user or git may have changed a staged file. */
export function watchStagedFiles(current: CurrentChat, listener: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  function schedule(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      listener();
    }, SETTLE_MS);
  }
  function onFileChange({ scheme }: vscode.Uri): void {
    if (scheme === 'file' && current.chat?.area.changes().length) schedule();
  }

  const watcher = vscode.workspace.createFileSystemWatcher('**');
  return vscode.Disposable.from(
    watcher,
    watcher.onDidChange(onFileChange),
    watcher.onDidCreate(onFileChange),
    watcher.onDidDelete(onFileChange),
    vscode.workspace.onDidChangeTextDocument(({ document }) => onFileChange(document.uri)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => onFileChange(uri)),
    vscode.workspace.onDidGrantWorkspaceTrust(schedule),
    current.onDidChange((change) => {
      if (change.type === 'switched' || (change.type === 'entry' && change.entry.type === 'staged')) schedule();
    }),
    { dispose: () => clearTimeout(timer) },
  );
}
