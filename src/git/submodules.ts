import { existsSync } from 'node:fs';
import { copyFile, readFile, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describeFailure } from '../base/failure';
import { commitOf, type Git, PLAIN_FETCH, SUBMODULE_MODE } from '../base/git';
import { makeFolder, shortKey, unlessMissing } from '../base/storage/files';
import { writePrivateFile } from '../base/storage/whole-files';
import { lfsServerSetting } from './filters';
import { stageAll } from './staging';
import type { FindSource, Source } from './submodule-sources';

// A worktree's submodules. `git submodule` would obey the worktree's .gitmodules, which the model can write, so each is
// filled from a repository that the model cannot touch, with an index of its own in the worktree's git directory.

export interface Submodules {
  /** Brings each to the commit that the worktree's index names. Gives a sentence for each that cannot be had. */
  update(): Promise<string[]>;
  /** Commits what was changed inside each to a branch of its own repository. Gives a sentence for each such one. */
  saveChanges(branch: string, message: string, leaveOut: (path: string) => boolean): Promise<string[]>;
}

interface Submodule {
  /** From the worktree's top. */
  path: string;
  source: Source;
  /** In its folder, with its own index. */
  git: Git;
  index: string;
}

export function submodulesOf(
  worktree: { top: string; gitDir: string; git: Git },
  project: Source,
  findSource: FindSource,
): Submodules {
  const { top, gitDir } = worktree;
  const indexes = join(gitDir, 'submodule-indexes');
  let filled: Submodule[] = [];

  async function fill(path: string, source: Source): Promise<Submodule> {
    const [folder, index] = [join(top, path), join(indexes, shortKey(path))];
    const plain = source.gitAt(folder, source.gitDir, [await lfsServerSetting(source.git, source.gitDir)]);
    const git = withIndex(plain, index);
    const had = await unlessMissing(readFile(`${index}.commit`, 'utf8'));
    if (had !== source.commit) {
      makeFolder(indexes);
      await rm(`${index}.lock`, { force: true });
      // Going from one commit to the next keeps the agent's edits, or fails.
      await git(['read-tree', '-u', ...(had ? ['-m', had] : ['--reset']), source.commit]);
      await makeRepository(folder, source, index);
      await writePrivateFile(`${index}.commit`, Buffer.from(source.commit));
    }
    return { path, source, git, index };
  }

  async function fillBelow(prefix: string, git: Git, parent: Source): Promise<string[]> {
    if (!existsSync(join(top, prefix, '.gitmodules'))) return [];
    const rows = (await git(['ls-files', '-z', '-t', '--stage'])).matchAll(/(?<=^|\0)H (\d+) (\w+) 0\t([^\0]+)/g);
    const links = [...rows].filter(([, mode]) => mode === SUBMODULE_MODE);
    const problems = links.map(async ([, , commit = '', name = '']) => {
      const path = prefix + name;
      // The agent may have removed the folder, or put a link in its place.
      if ((await unlessMissing(realpath(join(top, path)))) !== join(top, path)) return [];
      try {
        const source = await findSource(parent, name, commit);
        if (!source) return [];
        const submodule = await fill(path, source);
        filled.push(submodule);
        return await fillBelow(`${path}/`, submodule.git, source);
      } catch (error) {
        const advice = 'Run git submodule update --init --recursive in your checkout.';
        return [
          `The submodule ${path} is missing from the run’s checkouts. ${describeFailure(error).message} ${advice}`,
        ];
      }
    });
    return (await Promise.all(problems)).flat();
  }

  return {
    update() {
      filled = [];
      return fillBelow('', worktree.git, project);
    },
    async saveChanges(branch, message, leaveOut) {
      const sentences: string[] = [];
      for (const submodule of filled) {
        const { path, source } = submodule;
        if ((await unlessMissing(realpath(join(top, path)))) !== join(top, path)) continue;
        if (!(await commitChanges(submodule, branch, message, (name) => leaveOut(`${path}/${name}`)))) continue;
        const where = existsSync(join(source.folder, '.git')) ? 'your clone of it' : source.gitDir;
        sentences.push(
          `Changes inside the submodule ${path} belong to another repository, so they are not part of this work. They are kept on the branch ${branch} in ${where}.`,
        );
      }
      return sentences;
    },
  };
}

function withIndex(git: Git, index: string): Git {
  const env = { GIT_INDEX_FILE: index };
  const run: Git['attempt'] = (args, call) => git.attempt(args, { ...call, env });
  return Object.assign((args: string[], call?: Parameters<Git>[1]) => git(args, { ...call, env }), {
    ...git,
    attempt: run,
  });
}

/** A repository of the one commit, for the project's own commands: to `git submodule update` it is up to date. */
async function makeRepository(folder: string, { gitAt, gitDir, commit }: Source, index: string): Promise<void> {
  const own = join(folder, '.git');
  await rm(own, { recursive: true, force: true });
  await gitAt(folder)(['init', '--quiet', '--template=']);
  const git = gitAt(folder, own, ['protocol.file.allow=always', 'protocol.version=2']);
  await git(['fetch', ...PLAIN_FETCH, '--keep', '--depth=1', gitDir, commit]);
  await git(['update-ref', '--no-deref', 'HEAD', commit]);
  await copyFile(index, join(own, 'index'));
}

/** False if nothing was changed. An earlier commit on the branch stays behind the new one. */
async function commitChanges(
  { git, source, index }: Submodule,
  branch: string,
  message: string,
  leaveOut: (path: string) => boolean,
): Promise<boolean> {
  await rm(`${index}.lock`, { force: true });
  await stageAll(git, source.gitDir, leaveOut);
  const tree = await git(['write-tree']);
  if (tree === (await git(['rev-parse', `${source.commit}^{tree}`]))) return false;
  const ref = `refs/heads/${branch}`;
  const earlier = await commitOf(git, ref);
  if (earlier && tree === (await git(['rev-parse', `${earlier}^{tree}`]))) return true;
  const parents = [...(earlier ? ['-p', earlier] : []), '-p', source.commit];
  await git(['update-ref', ref, await git(['commit-tree', tree, ...parents], { input: message }), earlier ?? '']);
  return true;
}
