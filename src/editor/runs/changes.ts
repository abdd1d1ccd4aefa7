import * as vscode from 'vscode';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { BacklogHost } from '../../runs/host';
import type { Attempt } from '../../runs/records';
import { attemptTitle } from '../../runs/text';
import { changedFiles, fileAt } from '../../runs/decisions/finished-work';
import { RUN_SCHEME } from '../names';

// The address says all that is needed to read the file, so an open diff outlasts a reload.
const querySchema = z.object({ root: z.string(), commit: z.hex() });

/** Shows an issue's commits as one diff of many files, without checking anything out. */
export async function showChanges(host: BacklogHost, attempt: Attempt): Promise<void> {
  const rows = (await changedFiles(host, attempt)).map(({ path, status }) => {
    const [before, after] = [attempt.base, attempt.commit].map((commit) =>
      vscode.Uri.from({
        scheme: RUN_SCHEME,
        path: `/${path}`,
        query: JSON.stringify({ root: host.folder.path, commit }),
      }),
    );
    return [after, status === 'added' ? undefined : before, status === 'deleted' ? undefined : after];
  });
  await vscode.commands.executeCommand('vscode.changes', attemptTitle(attempt), rows);
}

export async function runText(hosts: BacklogHost[], uri: vscode.Uri): Promise<string> {
  const query = parseJson(uri.query, querySchema);
  const host = hosts.find(({ folder }) => folder.path === query?.root);
  const text = query && host && (await fileAt(host, query.commit, uri.path.slice(1)));
  if (text === undefined) throw vscode.FileSystemError.FileNotFound(uri);
  return text;
}
