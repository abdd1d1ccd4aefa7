import { realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { Failure } from '../../base/failure';
import { isWithin, realFolder } from '../../base/paths';
import { hasCode } from '../../base/storage/files';
import { statsOf } from '../../base/storage/signature';
import type { Place } from '../workspace';

export interface Root {
  name: string;
  path: string;
  /** Where commands see the folder, if elsewhere. The model copies such paths from their output. */
  seenAt?: string;
}

/** Decides which paths the agent may use, and names them. */
export class Guard {
  private known: { given: readonly Root[]; real: Root[] } | undefined;

  /** `givenRoots` returns the same array for as long as the roots stay the same. */
  constructor(private readonly givenRoots: () => readonly Root[]) {}

  /** With real paths and distinct names. */
  roots(): Root[] {
    const given = this.givenRoots();
    if (this.known?.given !== given) this.known = { given, real: realRoots(given) };
    return this.known.real;
  }

  private nameWithin(file: string): string | undefined {
    const all = this.roots();
    const root = all.find(({ path }) => isWithin(path, file));
    if (!root) return undefined;
    const relative = file.slice(root.path.length + (root.path.endsWith(sep) ? 0 : 1));
    const name = sep === '/' ? relative : relative.replaceAll(sep, '/');
    return all.length > 1 ? [root.name, name].filter(Boolean).join('/') : name;
  }

  private absolute(path: string): string {
    const all = this.roots();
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

  nameOf(file: string): string {
    return this.nameWithin(file) ?? file;
  }

  /** Refuses a path that is off limits. It blocks, since handing these calls to a thread takes longer than they do. */
  resolve(path: string): { place: Place; stats: Stats | undefined } {
    const given = this.absolute(path);
    const file = realPathOf(given, path);
    const entry = statsOf(given);
    const name = this.nameWithin(file);
    if (name === undefined) throw refuse(`${path} is outside the workspace. Use a path inside it.`);
    const givenName = this.nameWithin(given) ?? name;
    if ([name, givenName].some((it) => /(^|\/)\.git(\/|$)/i.test(it))) {
      throw refuse(`${path} is inside .git, which is off limits. Work on the files themselves.`);
    }
    // Windows drops trailing dots and spaces and reads ":" as a stream, so such a name is really another file.
    if (process.platform === 'win32' && /:|[. ](\/|$)/.test(name)) throw refuse(`${path} is not a plain file name.`);

    const isLink = entry?.isSymbolicLink() ?? false;
    const stats = given === file && !isLink ? entry : statSync(file, { throwIfNoEntry: false });
    const kind = !stats ? 'missing' : stats.isDirectory() ? 'folder' : 'file';
    return { place: { file, name, givenName, kind, isLink }, stats };
  }
}

const refuse = (message: string): Failure => new Failure('refused', message);

function realRoots(given: readonly Root[]): Root[] {
  return given.map(({ name, path, seenAt }, index) => {
    const twins = given.slice(0, index).filter((other) => other.name === name).length;
    return { name: name.replace(/[\\/]/g, '-') + (twins > 0 ? `-${twins + 1}` : ''), path: realFolder(path), seenAt };
  });
}

/** For a file that does not exist yet, the real path of its nearest folder that does, and the rest. */
function realPathOf(file: string, shown: string): string {
  try {
    return realpathSync.native(file);
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) throw refuse(`${shown} goes through a file as if it were a folder.`);
    if (!hasCode(error, 'ENOENT') || dirname(file) === file) throw refuse(`${shown} is not a path that can be used.`);
    // Writing through a broken link would create its target, wherever that is.
    if (statsOf(file)?.isSymbolicLink()) throw refuse(`${shown} goes through a broken link.`);
    return join(realPathOf(dirname(file), shown), basename(file));
  }
}
