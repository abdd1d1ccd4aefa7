import { sep } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../base/failure';
import type { Repository } from '../../git/repository';
import type { UnsavedFiles } from '../../linear/issues/issue-branch';
import { realPathOf } from '../workspace';

function unsavedIn({ root }: Repository): (vscode.TextDocument | vscode.NotebookDocument)[] {
  const folder = realPathOf(vscode.Uri.file(root)) + sep;
  return [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && realPathOf(uri).startsWith(folder),
  );
}

export const unsavedFiles: UnsavedFiles = {
  exist: (repository) => unsavedIn(repository).length > 0,
  async save(repository) {
    for (const document of unsavedIn(repository)) {
      if ((await document.save()) || !document.isDirty) continue;
      const name = vscode.workspace.asRelativePath(document.uri);
      throw new Failure('refused', `${name} could not be saved, so work was not started. Save or revert it first.`);
    }
  },
};
