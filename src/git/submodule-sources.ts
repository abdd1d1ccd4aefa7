import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../base/failure';
import { commitOf, type Git, gitFailure, gitIfRepository, PLAIN_FETCH, records } from '../base/git';
import { makeFolder, PRIVATE_FOLDER, shortKey } from '../base/storage/files';
import { type GitAt, settingOf, unattendedGit } from './unattended';

/** Starts the last line of each commit that holds a model's work. */
export const TRAILER_PREFIX = 'Throughline: ';

/** A repository that no model can write to. */
export interface Source {
  git: Git;
  gitAt: GitAt;
  gitDir: string;
  /** Where the user has its files, or would have. */
  folder: string;
  /** The commit whose .gitmodules says where its own submodules come from. */
  commit: string;
}

/** The repository that has the commit of a parent's submodule. Undefined if the user has turned that submodule off. */
export type FindSource = (parent: Source, path: string, commit: string) => Promise<Source | undefined>;

/** A submodule comes from the user's clone of it. One that they never cloned is fetched once, into `cache`. */
export function submoduleSources(top: string, cache: string, env: NodeJS.ProcessEnv): FindSource {
  const found = new Map<string, ReturnType<FindSource>>();

  async function usersClone(folder: string): Promise<string | undefined> {
    if (!existsSync(join(folder, '.git'))) return undefined;
    return gitIfRepository(folder, ['rev-parse', '--absolute-git-dir'], { env });
  }

  async function cachedClone(parent: Source, path: string): Promise<string | undefined> {
    const url = await addressOf(parent, path);
    if (!url) return undefined;
    const gitDir = join(cache, shortKey(url));
    makeFolder(cache, PRIVATE_FOLDER);
    const git = parent.gitAt(cache);
    await git(['init', '--quiet', '--bare', '--template=', gitDir]);
    await git(['config', '--file', join(gitDir, 'config'), '--', 'remote.origin.url', url]);
    return gitDir;
  }

  async function find(parent: Source, path: string, commit: string): ReturnType<FindSource> {
    const folder = join(parent.folder, path);
    const own = await usersClone(folder);
    const gitDir = own ?? (await cachedClone(parent, path));
    if (!gitDir) return undefined;
    const gitAt = await unattendedGit(top, env, gitDir);
    const git = gitAt(gitDir, gitDir);
    if (!(await commitOf(git, commit))) {
      // As in git's own submodule commands, this allows only the protocols that are safe for an address from a file.
      const call = { env: { GIT_PROTOCOL_FROM_USER: '0' } };
      const answer = await git.attempt(
        ['fetch', ...PLAIN_FETCH, ...(own ? [] : ['--depth=1']), 'origin', commit],
        call,
      );
      if (!answer.ok) throw gitFailure('fetch', answer, 'unavailable');
    }
    return { git, gitAt, gitDir, folder, commit };
  }

  return (parent, path, commit) => {
    const key = `${join(parent.folder, path)}\0${commit}`;
    const source = found.get(key) ?? find(parent, path, commit);
    found.set(key, source);
    return source;
  };
}

/** From the user's own settings, or else from a .gitmodules that no model has had a hand in. */
async function addressOf({ git, commit, folder }: Source, path: string): Promise<string | undefined> {
  const blob = `--blob=${commit}:.gitmodules`;
  const paths = await git.attempt(['config', '-z', blob, '--get-regexp', '^submodule\\..+\\.path$']);
  const entry = records(paths.bytes.toString()).find((it) => it.endsWith(`.path\n${path}`));
  if (!entry) throw new Failure('not_found', 'The .gitmodules of your checkout does not name it.');
  const section = entry.slice(0, -`.path\n${path}`.length);
  const [own, declared, ownUpdate, update, active, origin, byModel] = await Promise.all([
    settingOf(git, `${section}.url`),
    settingOf(git, `${section}.url`, blob),
    settingOf(git, `${section}.update`),
    settingOf(git, `${section}.update`, blob),
    settingOf(git, `${section}.active`, '--bool'),
    settingOf(git, 'remote.origin.url'),
    git(['rev-list', '-1', '--full-history', `--grep=^${TRAILER_PREFIX}`, commit, '--', '.gitmodules']),
  ]);
  if ((ownUpdate || update) === 'none' || active === 'false') return undefined;
  if (own) return own;
  if (byModel) throw new Failure('refused', 'A run has changed .gitmodules, so no address in it is fetched unasked.');
  return /^\.\.?\//.test(declared) ? resolveAddress(origin || folder, declared) : declared;
}

/** A relative address starts from the parent's, which may be a URL, a path or `host:path`. */
function resolveAddress(base: string, address: string): string {
  const [step] = /^\.\.?\//.exec(address) ?? [];
  const trimmed = base.replace(/\/$/, '');
  if (!step) return `${trimmed}${trimmed.endsWith(':') ? '' : '/'}${address}`;
  return resolveAddress(step === './' ? trimmed : trimmed.replace(/[^/:]*$/, ''), address.slice(step.length));
}
