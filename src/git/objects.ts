import { type FileState, isExecutable } from '../base/file-state';
import { pathList, records } from '../base/git';
import { withTemporaryIndex } from './temporary-index';
import type { Layout } from './worktrees';

/** A file as another commit has it, or as given. With no `state`, it is taken away. */
export type FileEdit = { path: string; from: string } | { path: string; state: FileState | undefined };

export interface Objects {
  /** The same for any two commits with the same files. */
  treeOf(commit: string): Promise<string>;
  /** The mode and the id of each file in the whole repository, by its path. */
  fileIds(commit: string): Promise<Map<string, string>>;
  /** The unified diff of one file after another. */
  patches(from: string, to: string, paths: string[]): Promise<string[]>;
  /** A commit on no branch: the parent with these files changed. No checkout or index is touched. */
  commitWith(parent: string, edits: FileEdit[]): Promise<string>;
  /** The same for the user's checkout as it is on the disk, but for ignored files and the new ones to `leaveOut`. */
  commitCheckout(leaveOut: (path: string) => boolean): Promise<string>;
}

export function objectsIn(layout: Layout): Objects {
  const { git } = layout;

  async function fileIds(commit: string): Promise<Map<string, string>> {
    const rows = records(await git(['ls-tree', '-z', '-r', commit]));
    const named = (path: string): string => (layout.prefix ? layout.fromTop(path) : path);
    return new Map(rows.map((row) => [named(row.slice(row.indexOf('\t') + 1)), row.slice(0, row.indexOf('\t'))]));
  }

  async function stored(path: string, state: FileState): Promise<string> {
    const how = state.isLink ? '--no-filters' : `--path=${layout.toTop(path)}`;
    const id = await git(['hash-object', '-w', '--stdin', how], { input: state.bytes });
    return `${state.isLink ? '120000' : isExecutable(state) ? '100755' : '100644'} ${id}`;
  }

  /** Commits what one call of `update-index` makes of the parent's files. */
  function commitAfter(parent: string, update: string[], input: string): Promise<string> {
    return withTemporaryIndex(layout.commonDir, async ({ env }) => {
      await git(['read-tree', parent], { env });
      await git(['update-index', '--replace', '-z', ...update], { env, input });
      return git(['commit-tree', await git(['write-tree'], { env }), '-p', parent, '-m', 'Try a proof']);
    });
  }

  return {
    fileIds,
    treeOf: (commit) => git(['rev-parse', `${commit}^{tree}`]),
    async patches(from, to, paths) {
      const wanted = new Set(paths.map((path) => layout.toTop(path)));
      const compare = ['diff-tree', '-r', '--no-renames', '--no-ext-diff', '--no-textconv', from, to];
      const [names, text] = await Promise.all([git([...compare, '-z', '--name-only']), git([...compare, '--patch'])]);
      // A file that changes its type has two parts under one heading.
      const byHeading = new Map<string, string>();
      for (const part of text.split(/^(?=diff --git )/m)) {
        const heading = part.slice(0, part.indexOf('\n'));
        byHeading.set(heading, (byHeading.get(heading) ?? '') + part);
      }
      const parts = [...byHeading.values()];
      return records(names).flatMap((name, index) => (wanted.has(name) ? (parts[index] ?? []) : []));
    },
    async commitWith(parent, edits) {
      const sources = new Map<string, Map<string, string>>();
      const rows: string[] = [];
      for (const edit of edits) {
        if ('from' in edit && !sources.has(edit.from)) sources.set(edit.from, await fileIds(edit.from));
        const entry =
          'from' in edit ? sources.get(edit.from)?.get(edit.path) : edit.state && (await stored(edit.path, edit.state));
        rows.push(`${entry ?? `0 ${'0'.repeat(parent.length)}`}\t${layout.toTop(edit.path)}\0`);
      }
      return commitAfter(parent, ['--index-info'], rows.join(''));
    },
    async commitCheckout(leaveOut) {
      const [changed, others] = await Promise.all([
        git(['diff-index', '-z', '--name-only', '--no-renames', '--ignore-submodules=dirty', 'HEAD']),
        git(['ls-files', '-z', '--others', '--exclude-standard']),
      ]);
      const added = records(others).filter((path) => !path.endsWith('/') && !leaveOut(layout.fromTop(path)));
      const input = pathList([...records(changed), ...added]);
      return commitAfter('HEAD', ['--add', '--remove', '--stdin'], input);
    },
  };
}
