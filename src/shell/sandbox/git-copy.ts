import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Repository } from '../../base/git-directory';
import { isWithin } from '../../base/paths';
import { hasCode, shortKey } from '../../base/storage/files';
import { readText } from '../../base/storage/read-text';
import { signatureAt } from '../../base/storage/signature';
import { entriesIn, openTree } from '../draft/tree';
import { withoutLogins } from '../network/logins';
import { linesOf } from '../network/registries';
import type { SessionFolder } from '../session/session-folder';
import { type Mount, readOnly } from './confiner';
import { existing, words } from './paths';

const OF_CHECKOUT = words('HEAD index logs/HEAD');
const OF_REPOSITORY = words('config packed-refs FETCH_HEAD refs/heads refs/tags refs/stash info/exclude');
const LEFT_OUT = /\.lock$|(^|\/)(lfs|logs\/refs\/remotes|rr-cache|fsmonitor--daemon.*)$/;

/** A git directory that commands can change as they like. It borrows the real one's objects, so it is small. */
export interface GitCopy {
  path: string;
  /** Where commands find the borrowed objects. */
  mounts: Mount[];
  /** False once the user has committed, staged or switched since it was made, unless it holds a stash of its own. */
  isCurrent(): boolean;
}

export function copyGitDirectory({ gitDir, commonDir }: Repository, session: SessionFolder, path: string): GitCopy {
  const watched = [...OF_CHECKOUT.map((it) => join(gitDir, it)), ...OF_REPOSITORY.map((it) => join(commonDir, it))];
  const signature = signatureAt(...watched);
  const mounts: Mount[] = [];

  function borrow(objects: string, copy: string): void {
    const target = join(session.path, 'objects', shortKey(objects));
    const borrowed = linesOf(readText(join(objects, 'info/alternates'))).filter(Boolean);
    mounts.push(
      readOnly(objects, target),
      ...existing(borrowed.map((it) => resolve(objects, it))).map((it) => readOnly(it)),
    );
    for (const name of ['info', 'pack']) mkdirSync(join(copy, name), { recursive: true });
    writeFileSync(join(copy, 'info/alternates'), `${target}\n`);
  }

  function copyFolder(folder: string): void {
    mkdirSync(join(path, relative(commonDir, folder)), { recursive: true });
    for (const entry of entriesIn(folder)) {
      const source = join(folder, entry.name);
      const name = relative(commonDir, source);
      const copy = join(path, name);
      const isOthers = folder === join(commonDir, 'worktrees') && !isWithin(source, gitDir);
      if (LEFT_OUT.test(name) || isOthers) continue;
      try {
        if (entry.name === 'objects' && existsSync(join(source, 'info'))) borrow(source, copy);
        else if (entry.isDirectory()) copyFolder(source);
        else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), copy);
        else if (/^(config(\.worktree)?|FETCH_HEAD)$/.test(entry.name))
          writeFileSync(copy, withoutLogins(readText(source)));
        else if (entry.isFile()) copyWithTime(source, copy);
      } catch (error) {
        // Git may be at work in the real one.
        if (!hasCode(error, 'ENOENT')) throw error;
      }
    }
  }

  copyFolder(commonDir);
  const stashIn = (folder: string): string => {
    const stash = openTree(folder).read('refs/stash');
    return typeof stash === 'object' ? Buffer.from(stash.bytes).toString() : '';
  };
  const usersStash = stashIn(path);
  const copy: GitCopy = {
    path,
    mounts,
    isCurrent: () => signatureAt(...watched) === signature || ![usersStash, ''].includes(stashIn(copy.path)),
  };
  return copy;
}

/** Git tells by the index's time whether it can trust what that says of a file. */
function copyWithTime(source: string, copy: string): void {
  const { atime, mtime } = statSync(source);
  copyFileSync(source, copy);
  utimesSync(copy, atime, mtime);
}
