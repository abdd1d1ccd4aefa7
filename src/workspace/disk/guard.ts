import { type Stats } from 'node:fs';
import { lstat, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { Failure } from '../../base/failure';
import { isWithin, realFolder } from '../../base/paths';
import { hasCode, unlessMissing } from '../../base/storage/files';
import type { Place } from '../workspace';
import type { DiskCalls } from './calls';

export interface Root {
  name: string;
  path: string;
  /** Where commands see the folder, if elsewhere. Their output gives the model paths that start so. */
  seenAt?: string;
}

export interface Guard {
  /** With real paths and distinct names. */
  roots(): Root[];
  /** With what is there, if anything. */
  resolve(path: string): Promise<{ place: Place; stats: Stats | undefined }>;
  nameOf(file: string): string;
}

/** `givenRoots` returns the same array for as long as the roots stay the same. */
export function createGuard(givenRoots: () => readonly Root[], disk: DiskCalls): Guard {
  let known: { given: readonly Root[]; real: Root[] } | undefined;

  function roots(): Root[] {
    const given = givenRoots();
    if (known?.given !== given) known = { given, real: realRoots(given) };
    return known.real;
  }

  function nameWithin(file: string): string | undefined {
    const all = roots();
    const root = all.find(({ path }) => isWithin(path, file));
    if (!root) return undefined;
    const relative = file.slice(root.path.length + (root.path.endsWith(sep) ? 0 : 1));
    const name = sep === '/' ? relative : relative.replaceAll(sep, '/');
    return all.length > 1 ? [root.name, name].filter(Boolean).join('/') : name;
  }

  function absolute(path: string): string {
    const all = roots();
    const [only] = all;
    if (!only) throw refuse('No trusted folder is open, so files cannot be used. Tell the user if you need them.');
    if (only.seenAt && isWithin(only.seenAt, path) && !isWithin(only.path, path))
      return join(only.path, path.slice(only.seenAt.length));
    if (all.length === 1 || isAbsolute(path)) return resolve(only.path, path);
    const [first, ...rest] = path.replace(/^\.\//, '').replaceAll(sep, '/').split('/');
    const root = all.find(({ name }) => name === first);
    if (root) return resolve(root.path, ...rest);
    throw refuse(`Start the path with a root’s name: ${all.map(({ name }) => name).join(', ')}.`);
  }

  return {
    roots,
    nameOf: (file) => nameWithin(file) ?? file,
    async resolve(path) {
      const given = absolute(path);
      // A path that cannot be looked at has no real path either, and is refused for that.
      const [file, entry] = await Promise.all([
        realPathOf(given, path, disk),
        disk.lstat(given).catch(() => undefined),
      ]);
      const name = nameWithin(file);
      if (name === undefined) throw refuse(`${path} is outside the workspace. Use a path inside it.`);
      const givenName = nameWithin(given) ?? name;
      if ([name, givenName].some((it) => /(^|\/)\.git(\/|$)/i.test(it))) {
        throw refuse(`${path} is inside .git, which is off limits. Work on the files themselves.`);
      }
      // Windows drops trailing dots and spaces and reads ":" as a stream, so such a name is really another file.
      if (process.platform === 'win32' && /:|[. ](\/|$)/.test(name)) throw refuse(`${path} is not a plain file name.`);

      const isLink = entry?.isSymbolicLink() ?? false;
      const stats = given === file && !isLink ? entry : await unlessMissing(stat(file));
      const kind = !stats ? 'missing' : stats.isDirectory() ? 'folder' : 'file';
      return { place: { file, name, givenName, kind, isLink }, stats };
    },
  };
}

const refuse = (message: string): Failure => new Failure('refused', message);

function realRoots(given: readonly Root[]): Root[] {
  return given.map(({ name, path, seenAt }, index) => {
    const twins = given.slice(0, index).filter((other) => other.name === name).length;
    return { name: name.replace(/[\\/]/g, '-') + (twins > 0 ? `-${twins + 1}` : ''), path: realFolder(path), seenAt };
  });
}

/** For a file that does not exist yet, the real path of its nearest folder that does, and the rest. */
async function realPathOf(file: string, shown: string, disk: DiskCalls): Promise<string> {
  try {
    return await disk.realpath(file);
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) throw refuse(`${shown} goes through a file as if it were a folder.`);
    if (!hasCode(error, 'ENOENT') || dirname(file) === file) throw refuse(`${shown} is not a path that can be used.`);
    // Writing through a broken link would create its target, wherever that is.
    if ((await unlessMissing(lstat(file)))?.isSymbolicLink()) throw refuse(`${shown} goes through a broken link.`);
    return join(await realPathOf(dirname(file), shown, disk), basename(file));
  }
}
