import { existsSync } from 'node:fs';
import { readdir, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { type Git, gitFailure, pathList } from '../base/git';
import { unlessMissing } from '../base/storage/files';
import { isNeededFilter, settingOf } from './unattended';

// What Git LFS and git-crypt need in a worktree, where no hook runs and the model writes the attributes.

const ENCRYPTED = '\0GITCRYPT\0';

/** git-crypt looks for its keys in the worktree's own git directory. A link copies no key, and locks with the user's. */
export async function lendKeys(usersGitDir: string, gitDir: string): Promise<void> {
  const keys = join(usersGitDir, 'git-crypt');
  if (existsSync(keys)) await symlink(relative(gitDir, keys), join(gitDir, 'git-crypt'), 'junction');
}

/** The setting that keeps LFS to the server of the user's checkout, whatever a worktree's .lfsconfig names. */
export async function lfsServerSetting(git: Git, commonDir: string): Promise<string> {
  const said = existsSync(join(commonDir, 'lfs')) ? (await git.attempt(['lfs', 'env'])).bytes.toString() : '';
  const [, web = '', ssh] = /^Endpoint=(.*) \(auth=.*\n(?: +SSH=(.+))?/m.exec(said) ?? [];
  return `lfs.url=${ssh ?? web}`;
}

/** Does what LFS's pre-push hook would. Without it, the remote gets pointers to files that nobody can download. */
export async function pushLfsObjects(git: Git, commonDir: string, remote: string, commit: string): Promise<void> {
  if (!(await unlessMissing(readdir(join(commonDir, 'lfs', 'objects'))))?.length) return;
  const answer = await git.attempt(['lfs', 'push', remote, commit]);
  if (!answer.ok)
    throw gitFailure('lfs push', { ...answer, stderr: answer.bytes.toString() + answer.stderr }, 'unavailable');
}

/** Of these changed files, those that would be committed without the filter that they need, each with the reason. */
export async function unfiltered(git: Git, gitDir: string, paths: string[]): Promise<Map<string, string>> {
  const reasons = new Map<string, string>();
  if (paths.length === 0) return reasons;
  const input = pathList(paths);
  const rows = (await git(['check-attr', '-z', '--stdin', 'filter'], { input })).matchAll(
    /([^\0]+)\0filter\0([^\0]*)\0/g,
  );
  const isSetUp = new Map<string, boolean>();
  const hasKeys = existsSync(join(gitDir, 'git-crypt'));
  for (const [, path = '', filter = ''] of rows) {
    if (isNeededFilter(filter)) {
      if (!isSetUp.has(filter)) isSetUp.set(filter, (await settingOf(git, `filter.${filter}.clean`)) !== '');
      const fix = filter === 'lfs' ? 'git lfs install' : 'git-crypt unlock';
      if (!isSetUp.get(filter))
        reasons.set(path, `it needs the ${filter} filter, which this clone lacks until its owner runs ${fix}`);
    }
    if (hasKeys && !filter.startsWith('git-crypt')) {
      const { bytes } = await git.attempt(['cat-file', 'blob', `HEAD:${path}`]);
      if (bytes.toString('latin1', 0, ENCRYPTED.length) === ENCRYPTED)
        reasons.set(path, 'it is encrypted, and .gitattributes no longer says so');
    }
  }
  return reasons;
}
