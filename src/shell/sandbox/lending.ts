import { dirname, join } from 'node:path';
import { statsOf } from '../../base/storage/signature';
import { copyInto } from '../draft/copy-layer';
import { entriesIn, isInFolders } from '../draft/tree';
import type { Lent } from '../session/session-protocol';
import { type Confiner, type Mount, writable } from './confiner';

/**
 * Gives the checkout at `top` the packages that it lacks. Folders are mounted through an overlay, which costs nothing
 * whatever their size. Where there is none, they are copied.
 */
export async function lend(
  { folder, paths }: Lent,
  top: string,
  mounting?: { confiner: Confiner; seenAt: string },
): Promise<Mount[]> {
  const isFree = (path: string): boolean =>
    (statsOf(join(top, path))?.isDirectory() ?? true) && entriesIn(join(top, path)).length === 0;
  // A link or a file on the way stays as it is.
  const isOpen = (path: string): boolean =>
    isInFolders(top, path) || (!statsOf(join(top, dirname(path))) && isOpen(dirname(path)));
  const wanted = paths.filter((path) => isOpen(path) && isFree(path) && isInFolders(top, path, { makes: true }));
  const overlay = await mounting?.confiner.overlay(folder);
  const mounts: Mount[] = [];
  for (const path of wanted) {
    if (mounting && overlay && statsOf(join(folder, path))?.isDirectory())
      mounts.push(writable(join(overlay.source, path), join(mounting.seenAt, path)));
    else await copyInto(join(folder, path), dirname(join(top, path)));
  }
  return mounts;
}
