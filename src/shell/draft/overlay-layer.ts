import type { Dirent } from 'node:fs';
import { join } from 'node:path';
import type { Overlay } from '../sandbox/confiner';
import { removeFolder } from '../session/session-folder';
import { type Found, type Ignores, type Layer, walk } from './layer';
import { entriesIn, isInFolders, nameIn } from './tree';

/** A layer that is an overlay. Only its upper folder takes room, and only that is searched for changes. */
export function overlayLayer(top: string, overlay: Overlay): Layer {
  const { source, path, upper } = overlay;

  function search(folder: string, ignores: Ignores, found: Found): Found {
    const byName = (base: string): Map<string, Dirent> =>
      new Map(entriesIn(join(base, folder)).map((entry) => [entry.name, entry]));
    const [written, users, shown] = [byName(upper), byName(top), byName(path)];
    // A folder that was removed and made again hides the user's files with no mark for each.
    const gone = [...users.keys()].filter((entry) => !shown.has(entry));
    for (const entry of new Set([...written.keys(), ...gone])) {
      const name = nameIn(folder, entry);
      const [isFolder, wasFolder] = [written.get(entry)?.isDirectory(), users.get(entry)?.isDirectory()];
      if (entry === '.git' || ignores(name, (shown.has(entry) ? isFolder : wasFolder) ?? false)) {
        found.ignored.push(name);
        continue;
      }
      found.files.push(name);
      if (isFolder) search(name, ignores, found);
      else if (wasFolder) walk(top, ignores, name, found);
    }
    return found;
  }

  return {
    source,
    path,
    written: upper,
    showsThrough: true,
    candidates: (ignores) => search('', ignores, { files: [], ignored: [] }),
    refresh: () => overlay.refresh(),
    async revert(names) {
      for (const name of names) if (isInFolders(upper, name)) await removeFolder(join(upper, name));
      await overlay.refresh();
    },
  };
}
