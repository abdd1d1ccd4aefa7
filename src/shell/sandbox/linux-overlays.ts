import { mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Namespace } from '../network/namespace';
import { removeFolder, type SessionFolder } from '../session/session-folder';
import type { Confiner, Overlay } from './confiner';

/** Mounts overlays in the session's namespace, where they last from one command to the next. */
export function overlaysIn(namespace: Namespace, session: SessionFolder): Confiner['overlay'] {
  const mount = (...args: string[]): Promise<void> =>
    namespace.run('mount', '--no-mtab', '--options-source', 'disable', ...args);
  let layers = 0;
  return async (lower, kept): Promise<Overlay | undefined> => {
    // An overlay of the user's own cannot change a file that has another owner or group.
    const { uid, gid } = statSync(lower);
    if (uid !== process.getuid?.() || gid !== process.getgid?.()) return undefined;
    const folder = session.make('layers', String(layers++));
    const [upper, work, source] = [join(kept ?? folder, 'files'), join(kept ?? folder, 'work'), join(folder, 'view')];
    await removeFolder(work);
    for (const path of [upper, work, source]) mkdirSync(path, { recursive: true });
    // The options have no way to spell every path, so they name links.
    const options = Object.entries({ lowerdir: lower, upperdir: upper, workdir: work }).map(([name, path]) => {
      symlinkSync(path, join(folder, name));
      return `${name}=${join(folder, name)}`;
    });
    const isMounted = await mount(
      '-t',
      'overlay',
      '-o',
      [...options, 'userxattr', 'volatile'].join(),
      'overlay',
      source,
    ).then(
      () => true,
      () => false,
    );
    // An overlay goes on showing a file that has been replaced below it, until a remount empties its cache of names.
    const refresh = (): Promise<void> => mount('-o', 'remount', 'overlay', source);
    return isMounted ? { source, path: `/proc/${namespace.pid}/root${source}`, upper, refresh } : undefined;
  };
}
