import * as vscode from 'vscode';
import { Failure } from '../../base/failure';
import type { Workspace } from '../../workspace/workspace';
import { uriOf } from '../workspace';

const LINE_SUFFIX = /(?::|#L)(\d+)(?:[:-]L?\d+)?$/;

/** Opens `src/app.ts:12`. `openStaged` gets the first try at a file that is not on disk yet. */
export async function openReference(
  reference: string,
  workspace: Workspace,
  openStaged: (file: string) => Promise<boolean>,
): Promise<void> {
  const path = reference.replace(LINE_SUFFIX, '');
  const place = await workspace.resolve(path).catch(() => undefined);
  if (place?.kind === 'missing' && (await openStaged(place.file))) return;
  const file = place?.kind === 'file' ? place.file : await findByEnding(path, workspace);
  if (!file) throw new Failure('not_found', `${path} is not a file in this workspace.`);

  const line = Math.max(0, Number(LINE_SUFFIX.exec(reference)?.[1] ?? 1) - 1);
  await vscode.commands.executeCommand('vscode.open', uriOf(file), { selection: new vscode.Range(line, 0, line, 0) });
}

/** Replies often name a file without its folder. */
async function findByEnding(path: string, workspace: Workspace): Promise<string | undefined> {
  const files = await workspace.list(undefined, new AbortController().signal);
  const matches = files
    .map((file) => ({ file, label: workspace.nameOf(file) }))
    .filter(({ label }) => label.endsWith(`/${path}`));
  return (matches.length > 1 ? await vscode.window.showQuickPick(matches, { title: `Open ${path}` }) : matches[0])
    ?.file;
}
