import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from './paths';
import { readText } from './storage/read-text';

export interface Repository {
  /** The folder that holds `.git`. */
  top: string;
  gitDir: string;
  /** For a worktree, the main git directory. */
  commonDir: string;
}

const kindOf = (path: string): 'folder' | 'file' | 'other' | undefined => {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && (stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'other');
};

/** A command can write a `.git` file that names any folder, so one counts only if git's own records agree with it. */
export function repositoryOf(folder: string): Repository | undefined {
  const dotGit = join(folder, '.git');
  const kind = kindOf(dotGit);
  if (kind === 'folder' && kindOf(join(dotGit, 'HEAD'))) return { top: folder, gitDir: dotGit, commonDir: dotGit };
  const outer = (): Repository | undefined => (dirname(folder) === folder ? undefined : repositoryOf(dirname(folder)));
  if (!kind || kind === 'folder') return outer();

  const named = resolve(folder, readText(dotGit).replace('gitdir:', '').trim());
  if (kind !== 'file' || !existsSync(named)) return undefined;
  const gitDir = realpathSync.native(named);
  const commonDir = resolve(gitDir, '../..');
  const isListed = basename(dirname(gitDir)) === 'worktrees' && existsSync(join(commonDir, 'HEAD'));
  const pointsBack = resolve(gitDir, readText(join(gitDir, 'gitdir')).trim()) === dotGit;
  if (isListed && pointsBack) return { top: folder, gitDir, commonDir };
  const parent = outer();
  const isSubmodule = parent && isWithin(join(parent.gitDir, 'modules'), gitDir);
  return isSubmodule ? { top: folder, gitDir, commonDir: gitDir } : undefined;
}

/** The files from which git, run later by the user, would take programs to start. */
export function gitSettings(gitDir: string): string[] {
  const below = (folder: string): string[] =>
    kindOf(folder) !== 'folder'
      ? []
      : readdirSync(folder, { withFileTypes: true })
          .filter((entry) => entry.isDirectory())
          .map(({ name }) => join(folder, name))
          .flatMap((path) => (existsSync(join(path, 'HEAD')) ? gitSettings(path) : below(path)));
  // Only what exists can be made read-only.
  if (existsSync(join(gitDir, 'config'))) mkdirSync(join(gitDir, 'hooks'), { recursive: true });
  const own = ['config', 'config.worktree', 'hooks', 'commondir', 'gitdir'].map((name) => join(gitDir, name));
  return [...own, ...below(join(gitDir, 'modules')), ...below(join(gitDir, 'worktrees'))];
}
