import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isWithin } from '../disk/guard';
import type { Env } from './environment';
import { readText } from './read-text';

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
  if (kind === 'folder') return { top: folder, gitDir: dotGit, commonDir: dotGit };
  const outer = (): Repository | undefined => (dirname(folder) === folder ? undefined : repositoryOf(dirname(folder)));
  if (!kind) return outer();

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

interface Blanks {
  binds: { realPath: string; fakePath: string }[];
  env: Env;
}

/**
 * A hidden file is a device on Linux. If git tracks it, `git status` calls it changed, and `git diff` and `git add`
 * fail. So a tracked one is covered with blank lines of the same size instead, and a filter tells git that these stand
 * for what it already has.
 */
export function blankTrackedFiles(
  { hidden, repositories, env }: { hidden: string[]; repositories: Repository[]; env: Env },
  scratch: string,
): Blanks {
  const blanks: Blanks = { binds: [], env: {} };
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const repository of repositories) {
    const inside = hidden.filter((file) => isWithin(repository.top, file) && kindOf(file) === 'file');
    const tracked = trackedAmong(repository, inside);
    if (tracked.length === 0) continue;
    for (const name of tracked) {
      const bind = { realPath: join(repository.top, name), fakePath: join(scratch, `blank-${blanks.binds.length}`) };
      const { size, mode } = statSync(bind.realPath);
      writeFileSync(bind.fakePath, Buffer.alloc(size, '\n'), { mode });
      blanks.binds.push(bind);
    }

    const [attributes, config] = [join(scratch, `attributes-${count}`), join(scratch, `config-${count}`)];
    writeFileSync(attributes, tracked.map((name) => `${JSON.stringify(`/${literal(name)}`)} filter=hidden\n`).join(''));
    writeFileSync(
      config,
      `[core]\nattributesFile = ${JSON.stringify(attributes)}\n[filter "hidden"]\nclean = git cat-file blob :%f\nrequired\nsmudge = cat\n`,
    );
    blanks.env[`GIT_CONFIG_KEY_${count}`] = `includeIf.gitdir:${literal(repository.gitDir)}.path`;
    blanks.env[`GIT_CONFIG_VALUE_${count}`] = config;
    blanks.env.GIT_CONFIG_COUNT = String(++count);
  }
  return blanks;
}

const literal = (path: string): string => path.replace(/[*?[\]\\]/g, '\\$&');

function trackedAmong({ top, gitDir }: Repository, files: string[]): string[] {
  if (files.length === 0) return [];
  const options = ['--git-dir', gitDir, '--literal-pathspecs', '-c', 'core.fsmonitor=false'];
  try {
    const names = files.map((file) => relative(top, file));
    const listed = execFileSync('git', [...options, 'ls-files', '-z', '--', ...names], { cwd: top, stdio: 'pipe' });
    return [...new Set(listed.toString().split('\0'))].filter((name) => names.includes(name));
  } catch {
    return [];
  }
}
