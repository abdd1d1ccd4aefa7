import { rmSync } from 'node:fs';
import { forEachAbandoned, type Leftover } from '../base/storage/leftovers';
import { restoreIfTorn } from '../base/storage/overwrite';
import { removeAbandonedSessions, removeFolder } from '../shell/session/session-folder';

/**
 * Clears what killed processes left. Files are in order as soon as this returns, so only the removal of folders, which
 * can be large, is left to wait for. It never fails.
 */
export async function clearLeftovers(roots: readonly string[]): Promise<void> {
  await forEachAbandoned(clear).catch(() => undefined);
  await removeAbandonedSessions(roots).catch(() => undefined);
}

function clear(leftover: Leftover): Promise<void> | void {
  const { path } = leftover;
  switch (leftover.kind) {
    case 'file':
      return rmSync(path, { force: true });
    case 'overwrite':
      return restoreIfTorn(path, Buffer.from(leftover.before, 'base64'), Buffer.from(leftover.after, 'base64'));
    case 'folder':
      return removeFolder(path);
  }
}
