import { renameSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PLAIN_MODE } from '../../base/file-state';
import { gitSettings, type Repository } from '../../base/git-directory';
import { readText } from '../../base/storage/read-text';
import { signatureAt } from '../../base/storage/signature';
import { openTree } from '../draft/tree';
import type { SessionFolder } from '../session/session-folder';
import { type Mount, readOnly, writable } from './confiner';
import { copyGitDirectory, type GitCopy } from './git-copy';
import { existing } from './paths';

/** The git directory as one command gets it. */
export interface GitView {
  mounts: Mount[];
  /** As the command sees it. */
  gitDir: string;
  /** Whether the command has committed, switched or tagged in a copy, where that does not last. */
  changedCopy(): boolean;
}

/** Shows a command the real git directory. What git would later run or obey is always read-only. */
export function realGit({ top, gitDir, commonDir }: Repository, isWritable: boolean): GitView {
  const guarded = existing([...(isWritable ? gitSettings(commonDir) : []), join(top, '.git')]).filter(
    (it) => it !== commonDir,
  );
  const mounts = [{ source: commonDir, target: commonDir, isWritable }, ...guarded.map((path) => readOnly(path))];
  return { mounts, gitDir, changedCopy: () => false };
}

/** Where the working files are seen. `copyAt` is the folder of a draft that is used where it lies. */
interface Checkout {
  seenAt: string;
  copyAt?: string;
}

/** Shows commands a copy of the git directory, which lasts until the user changes the real one. */
export function gitCopies(session: SessionFolder): (repository: Repository, checkout: Checkout) => GitView {
  const copies = new Map<string, GitCopy>();
  let count = 0;

  function copyFor(repository: Repository, { copyAt }: Checkout): GitCopy {
    const key = `${repository.gitDir}\0${copyAt ?? ''}`;
    const earlier = copies.get(key);
    if (earlier?.isCurrent()) return earlier;
    // Always a new folder, since a running command can have put links in the old one.
    const copy = copyGitDirectory(repository, session, session.make('git', String(count++)));
    if (copyAt && repository.gitDir === join(repository.top, '.git')) {
      openTree(copyAt).remove('.git');
      renameSync(copy.path, join(copyAt, '.git'));
      copy.path = join(copyAt, '.git');
    }
    copies.set(key, copy);
    return copy;
  }

  return (repository, checkout) => {
    const { top, gitDir, commonDir } = repository;
    const { path, mounts } = copyFor(repository, checkout);
    const own = join(path, relative(commonDir, gitDir));
    const state = (): string =>
      readText(join(own, 'HEAD')) + signatureAt(join(path, 'refs/heads'), join(path, 'refs/tags'));
    const before = state();
    const changedCopy = (): boolean => state() !== before;
    if (checkout.seenAt === top) {
      const pointer = gitDir === join(top, '.git') ? [] : [readOnly(join(top, '.git'))];
      return { mounts: [...mounts, writable(path, commonDir), ...pointer], gitDir, changedCopy };
    }

    const text = `gitdir: ${own}\n`;
    const view = { mounts: [...mounts, writable(path)], gitDir: own, changedCopy };
    if (checkout.copyAt) {
      if (own !== join(checkout.copyAt, '.git'))
        openTree(checkout.copyAt).write('.git', { bytes: Buffer.from(text), mode: PLAIN_MODE, isLink: false });
      return view;
    }
    writeFileSync(`${path}.pointer`, text);
    return { ...view, mounts: [...view.mounts, readOnly(`${path}.pointer`, join(checkout.seenAt, '.git'))] };
  };
}
