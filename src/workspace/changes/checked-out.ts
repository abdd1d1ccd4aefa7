import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** A repository that keeps its refs in a table has this in place of its branch. */
const NOT_IN_HEAD = 'ref: refs/heads/.invalid';

/**
 * The branch or commit that is checked out where a file is: '' outside git, and undefined if it cannot be told. It is
 * read from the files, since it is needed for each staged edit, with no wait.
 */
export function checkedOutAt(file: string): string | undefined {
  try {
    for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
      const dotGit = join(folder, '.git');
      const stats = statSync(dotGit, { throwIfNoEntry: false });
      if (!stats) continue;
      const gitFolder = stats.isFile() ? readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim() : dotGit;
      const head = readFileSync(resolve(folder, gitFolder, 'HEAD'), 'utf8').trim();
      return head === NOT_IN_HEAD ? undefined : head;
    }
    return '';
  } catch {
    return undefined;
  }
}
