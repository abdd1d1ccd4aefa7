import { type Git, pathList, records, SUBMODULE_MODE } from '../base/git';
import { unfiltered } from './filters';

/**
 * Stages all but the ignored files, the new ones to `leaveOut` and submodules, and gives the reason for each file that
 * could not be staged. Not `git add`, which runs git inside nested repositories, under whatever configuration they hold.
 */
export async function stageAll(
  git: Git,
  gitDir: string,
  leaveOut: (path: string) => boolean,
): Promise<Map<string, string>> {
  const listed = ['--stage', '--modified', '--deleted', '--others', '--exclude-standard'];
  const [gone, changed] = [new Set<string>(), new Set<string>()];
  for (const row of records(await git(['ls-files', '-z', '-t', ...listed]))) {
    if (row.startsWith('? ')) {
      if (!row.endsWith('/') && !leaveOut(row.slice(2))) changed.add(row.slice(2));
      continue;
    }
    const path = row.slice(row.indexOf('\t') + 1);
    if (row.startsWith('R ')) gone.add(path);
    // A submodule's new commit would be in no clone but this worktree's.
    else if (/^[CM] /.test(row) && !row.startsWith(SUBMODULE_MODE, 2)) changed.add(path);
    // A submodule in conflict takes the side that is being merged in.
    else if (/^M 160000 \w+ 3\t/.test(row))
      await git(['update-index', '--cacheinfo', `${SUBMODULE_MODE},${row.split(' ')[2]},${path}`]);
  }
  const present = [...changed].filter((path) => !gone.has(path));
  const refused = await unfiltered(git, gitDir, present);
  const input = pathList([...gone, ...present.filter((path) => !refused.has(path))]);
  if (input) await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
  return refused;
}
