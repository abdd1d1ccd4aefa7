import { chmodSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { statsOf } from '../../base/storage/signature';
import type { Namespace } from '../network/namespace';
import { removeFolder, type SessionFolder } from '../session/session-folder';
import type { Confiner, Overlay } from './confiner';

interface Wanted {
  source: string;
  work: string;
  options: string[];
}

/** The kernel makes these in a work folder. Left so, they would take another process to remove. */
const UNREADABLE = ['work', 'work/incompat', 'work/incompat/volatile'];

const inTable = (field: string): string =>
  field.replace(/[ \t\n\\]/g, (it) => `\\${it.charCodeAt(0).toString(8).padStart(3, '0')}`);

/** Mounts overlays in the session's namespace, where they last from one command to the next. */
export function overlaysIn(namespace: Namespace, session: SessionFolder): Confiner['overlay'] {
  const mount = (...args: string[]): Promise<void> => namespace.run('mount', '--no-mtab', ...args);
  let layers = 0;
  /** Starting a process costs far more than a mount, so those that are asked for together share one. */
  let batch: { wanted: Wanted[]; tried: Promise<void> } | undefined;

  async function mountAll(wanted: Wanted[]): Promise<void> {
    await nextTurn();
    batch = undefined;
    const table = join(session.make('layers'), `${layers}.fstab`);
    const rows = wanted.map(({ source, options }) => `overlay ${inTable(source)} overlay ${inTable(options.join())}\n`);
    writeFileSync(table, rows.join(''));
    for (const { work } of wanted) await removeFolder(work).then(() => mkdirSync(work));
    // It tries each row, and a row that failed is seen by its folder.
    await mount('--all', '--fstab', table).catch(() => undefined);
  }

  return async (lower, kept): Promise<Overlay | undefined> => {
    // An overlay of the user's own cannot change a file that has another owner or group.
    const { uid, gid } = statSync(lower);
    if (uid !== process.getuid?.() || gid !== process.getgid?.()) return undefined;
    const folder = session.make('layers', String(layers++));
    const [upper, work, source] = [join(kept ?? folder, 'files'), join(kept ?? folder, 'work'), join(folder, 'view')];
    for (const path of [upper, source]) mkdirSync(path, { recursive: true });
    // The options have no way to spell every path, so they name links.
    const links = Object.entries({ lowerdir: lower, upperdir: upper, workdir: work }).map(([name, path]) => {
      symlinkSync(path, join(folder, name));
      return `${name}=${join(folder, name)}`;
    });
    const wanted: Wanted[] = [];
    batch ??= { wanted, tried: mountAll(wanted) };
    batch.wanted.push({ source, work, options: [...links, 'userxattr', 'volatile'] });
    await batch.tried;

    const path = `/proc/${namespace.pid}/root${source}`;
    if (statSync(path).dev === statSync(source).dev) return undefined;
    for (const name of UNREADABLE) if (statsOf(join(work, name))) chmodSync(join(work, name), 0o700);
    // An overlay goes on showing a file that has been replaced below it, until a remount empties its cache of names.
    const refresh = (): Promise<void> => mount('--options-source', 'disable', '-o', 'remount', 'overlay', source);
    return { source, path, upper, refresh };
  };
}
