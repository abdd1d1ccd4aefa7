import * as vscode from 'vscode';
import type { Work } from '../../core/backlog/records';
import type { BacklogHost } from '../../workflows/backlog/host';
import { changedFiles, fileVersions } from '../../workflows/backlog/review';
import { workTitle } from '../../workflows/backlog/text';
import { serveReadOnly } from '../read-only-files';

const SCHEME = 'throughline-run';

/** Shows an issue's commits as one diff of many files, without checking anything out. */
export function createChangesViewer(): { show(host: BacklogHost, work: Work): Promise<void>; dispose(): void } {
  const texts = new Map<string, () => Promise<string | undefined>>();
  const files = serveReadOnly([SCHEME], async (uri) => (await texts.get(uri.toString())?.()) ?? '');

  return {
    async show(host, work) {
      const rows = (await changedFiles(host, work)).map(({ path, status }) => {
        let versions: ReturnType<typeof fileVersions> | undefined;
        function side(name: 'before' | 'after', commit = ''): vscode.Uri {
          const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: commit });
          texts.set(uri.toString(), async () => (await (versions ??= fileVersions(host, work, path)))[name]);
          return uri;
        }
        const [before, after] = [side('before', work.base), side('after', work.commit)];
        return [after, status === 'added' ? undefined : before, status === 'deleted' ? undefined : after];
      });
      await vscode.commands.executeCommand('vscode.changes', workTitle(work), rows);
    },
    dispose: () => files.dispose(),
  };
}
