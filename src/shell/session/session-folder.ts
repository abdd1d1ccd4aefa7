import { execFile } from 'node:child_process';
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isWithin } from '../../base/paths';
import { hasCode } from '../../base/storage/files';
import { noteTemporary } from '../../base/storage/leftovers';
import { isLocked, takeLock } from '../../base/storage/process-lock';

const PREFIX = 'throughline-draft-';
const LOCK = 'in-use';
/** A folder with no lock may be about to get one. */
const NEW_MS = 10_000;

/** Where a session keeps its draft, home and temporary files. */
export interface SessionFolder {
  path: string;
  /** Makes a folder in it. */
  make(...names: string[]): string;
  remove(): Promise<void>;
}

/** Some programs fail under a dot folder or a space. On Linux, /tmp is often memory, and a draft can be large. */
function parentFor(roots: readonly string[]): string {
  const usual = process.platform === 'linux' ? [process.env.TMPDIR ?? '', '/var/tmp', '/tmp'] : [tmpdir(), '/tmp'];
  const fitting = usual
    .filter((path) => path && lstatSync(path, { throwIfNoEntry: false }))
    .map((path) => realpathSync.native(path))
    .find((path) => /^[\w/+-]+$/.test(path) && !roots.some((root) => isWithin(root, path)));
  return fitting ?? realpathSync.native(tmpdir());
}

export async function openSessionFolder(roots: readonly string[]): Promise<SessionFolder> {
  const path = mkdtempSync(join(parentFor(roots), PREFIX));
  const withdrawNote = noteTemporary('folder', path);
  const lock = await takeLock(join(path, LOCK));
  const swept = removeAbandonedSessions(roots);
  return {
    path,
    make(...names) {
      mkdirSync(join(path, ...names), { recursive: true });
      return join(path, ...names);
    },
    async remove() {
      await Promise.all([swept, lock?.release()]);
      await removeFolder(path);
      withdrawNote();
    },
  };
}

/** Removes the folders of sessions that were killed. One that cannot be removed is left for the next start. */
export async function removeAbandonedSessions(roots: readonly string[]): Promise<void> {
  const parent = parentFor(roots);
  const names = readdirSync(parent).filter((name) => name.startsWith(PREFIX));
  await Promise.allSettled(
    names.map(async (name) => {
      const folder = join(parent, name);
      const stats = lstatSync(folder);
      const isOurs = stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid);
      if (isOurs && Date.now() - stats.mtimeMs > NEW_MS && !(await isLocked(join(folder, LOCK))))
        await removeFolder(folder);
    }),
  );
}

/** Removes a folder, also with read-only ones in it, such as Go's modules and an overlay's work folder. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    await remove();
  } catch (error) {
    if (!hasCode(error, 'EACCES')) throw error;
    await promisify(execFile)('chmod', ['-R', 'u+rwX', folder]);
    await remove();
  }
}
