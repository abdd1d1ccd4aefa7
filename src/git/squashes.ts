import { commitTree } from './signing';
import type { Layout } from './worktrees';

const MAX_COMMITS = 2_000;

export interface Squashes {
  /**
   * A squash leaves no sign that `target` has the work of `branch`, so a merge would apply that work a second time.
   * This gives a commit with the files of `target`, whose history does have it. With no squash, that is `target`.
   */
  withSquashed(target: string, branch: string, mergeBase: string): Promise<string>;
}

export function squashesIn(layout: Layout): Squashes {
  const { git } = layout;
  const commits = async (...range: string[]): Promise<string[]> =>
    (await git(['rev-list', '--topo-order', `--max-count=${MAX_COMMITS}`, ...range])).split('\n').filter(Boolean);

  /** Each line is a commit, and what to compare it with if that is not its parent. */
  const diffs = (lines: string[], ...format: string[]): Promise<string> =>
    git(['diff-tree', '--stdin', '-r', '--no-renames', '--no-ext-diff', '--no-textconv', ...format], {
      input: lines.map((line) => `${line}\n`).join(''),
    });

  async function pathsChanged(lines: string[]): Promise<Map<string, string>> {
    const parts = (await diffs(lines, '--raw')).matchAll(/^([\da-f]+)\n((?::.*\n?)+)/gm);
    return new Map(Array.from(parts, ([, commit = '', rows = '']) => [commit, rows.replace(/^.*\t/gm, '').trim()]));
  }

  /** With no context, so that it is the same when nearby lines had changed before the squash. */
  const patchId = async (line: string): Promise<string | undefined> =>
    (await git(['patch-id', '--stable'], { input: `${await diffs([line], '--unified=0', '--full-index')}\n` })).split(
      ' ',
    )[0];

  return {
    async withSquashed(target, branch, mergeBase) {
      const own = await commits('--ancestry-path', `${mergeBase}..${branch}`);
      const [soFar, landed] = await Promise.all([
        pathsChanged(own.map((commit) => `${commit} ${mergeBase}`)),
        pathsChanged(await commits('--no-merges', `${mergeBase}..${target}`)),
      ]);
      for (const [commit, paths] of soFar) {
        for (const [candidate] of [...landed].filter(([, theirs]) => theirs === paths)) {
          if ((await patchId(candidate)) !== (await patchId(`${commit} ${mergeBase}`))) continue;
          const message = `Record that ${candidate.slice(0, 7)} is a squash of ${commit.slice(0, 7)}`;
          return commitTree(layout, `${target}^{tree}`, [target, commit], `${message}\n`);
        }
      }
      return target;
    },
  };
}
