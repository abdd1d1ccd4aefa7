import { lstat, readFile, readlink, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Failure } from '../../base/failure';
import { type FileState, sameState } from '../../base/file-state';
import { MAX_FILE_BYTES } from '../../base/limits';
import { isWritable, unlessMissing } from '../../base/storage/files';
import { createUsersFile, writeLink, writeUsersFile } from '../../base/storage/whole-files';
import type { Workspace } from '../workspace';
import type { Guard } from './guard';

/** Reads and writes what commands make and text cannot express: binary files, links and modes. */
export function createFileStates(guard: Guard): Pick<Workspace, 'readState' | 'writeState'> {
  const refuse = (file: string, why: string): Failure => new Failure('refused', `${guard.nameOf(file)} ${why}`);

  async function readState(file: string): Promise<FileState | undefined> {
    // The guard judges the folder, since it would follow the file itself if that is a link.
    const { place } = guard.resolve(dirname(file));
    if (join(place.file, basename(file)) !== file) throw refuse(file, 'lies behind a link, so it was left alone.');
    if (/^\.git$/i.test(basename(file))) throw refuse(file, 'belongs to git, and is off limits.');
    const stats = await unlessMissing(lstat(file));
    if (!stats) return undefined;
    const mode = stats.mode & 0o777;
    if (stats.isSymbolicLink()) return { bytes: await readlink(file, 'buffer'), mode, isLink: true };
    if (!stats.isFile()) throw refuse(file, 'is not a regular file.');
    if (stats.size > MAX_FILE_BYTES) throw refuse(file, 'is past the limit of 10 MB for a file.');
    return { bytes: await readFile(file), mode, isLink: false };
  }

  return {
    readState,
    async writeState(file, before, after, onReady) {
      if (!sameState(await readState(file), before))
        throw new Failure('conflict', `${guard.nameOf(file)} changed just now, so nothing was written. Try again.`);
      const staysPlain = before?.isLink === false && after?.isLink === false;
      if (staysPlain && !isWritable(file)) throw refuse(file, 'is read-only.');
      onReady();
      if (!after) await rm(file, { force: true });
      else if (after.isLink) await writeLink(file, after.bytes);
      else await (before ? writeUsersFile : createUsersFile)(file, after.bytes, after.mode);
    },
  };
}
