import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { Failure } from '../base/failure';
import { findProgram, type Git, gitFailure } from '../base/git';
import { type GitAt, settingOf } from './unattended';

// Signing starts programs that git's settings name. Git would look for them from the folder that it runs in, and on a
// PATH that can lead into the project. So it runs in the repository's own directory, with each program's full path.

const PROGRAMS: Partial<Record<string, string>> = { openpgp: 'gpg', x509: 'gpgsm', ssh: 'ssh-keygen' };

/** The user's own checkout, and the ways to run git for it. */
export interface UsersCheckout {
  git: Git;
  gitAt: GitAt;
  env: NodeJS.ProcessEnv;
  top: string;
  gitDir: string;
}

/** This failure pauses a run, and the files stay in the worktree. */
const cannotSign = (why: string): Failure =>
  new Failure('refused', `Your commits are signed, and this one could not be. ${why}`, { code: 'machine' });

/** Makes a commit, which is signed if the user's are. It moves no branch. */
export async function commitTree(
  place: UsersCheckout,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const { git, gitAt, gitDir } = place;
  const [command, call] = [['commit-tree', tree, ...parents.flatMap((it) => ['-p', it])], { input: message }];
  if ((await settingOf(git, 'commit.gpgSign', '--bool')) !== 'true') return git(command, call);
  const answer = await gitAt(gitDir, gitDir, await signingSettings(place)).attempt([...command, '-S'], call);
  if (answer.ok) return answer.bytes.toString().trim();
  throw cannotSign(`${gitFailure('commit-tree', answer, 'refused').message} Unlock your key.`);
}

async function signingSettings({ git, env, top }: UsersCheckout): Promise<string[]> {
  function fullPath(name: string): string {
    const path = isAbsolute(name) ? { PATH: dirname(name) } : name === basename(name) ? env : {};
    const found = findProgram(basename(name), path, [top]);
    if (found) return found;
    throw cannotSign(`${name} is not installed outside the repository, and a run starts no program of the project’s.`);
  }

  const format = (await settingOf(git, 'gpg.format')) || 'openpgp';
  const [own, general, key, keyCommand] = await Promise.all([
    settingOf(git, `gpg.${format}.program`, '--path'),
    format === 'openpgp' ? settingOf(git, 'gpg.program', '--path') : '',
    settingOf(git, 'user.signingKey'),
    settingOf(git, 'gpg.ssh.defaultKeyCommand'),
  ]);
  const settings = [`gpg.${format}.program=${fullPath(own || general || (PROGRAMS[format] ?? format))}`];
  if (format !== 'ssh') return settings;
  if (key) return existsSync(resolve(top, key)) ? [...settings, `user.signingKey=${resolve(top, key)}`] : settings;
  const withFullPath = keyCommand.replace(/^"([^"]+)"|^\S+/, (word, name?: string) =>
    JSON.stringify(fullPath(name ?? word)),
  );
  return withFullPath ? [...settings, `gpg.ssh.defaultKeyCommand=${withFullPath}`] : settings;
}
