import * as fs from 'node:fs';
import { join, posix } from 'node:path';
import { type FileState, isExecutable } from '../../base/file-state';
import { MAX_FILE_BYTES } from '../../base/limits';
import { hasCode } from '../../base/storage/files';
import { statsOf } from '../../base/storage/signature';

const { O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_TRUNC, O_WRONLY, COPYFILE_EXCL } = fs.constants;

export const nameIn = (folder: string, entry: string): string => (folder ? `${folder}/${entry}` : entry);

/** Whether the name is one of these, or lies in one. */
export const liesIn = (name: string, names: Pick<Set<string>, 'has'>): boolean =>
  name !== '.' && (names.has(name) || liesIn(posix.dirname(name), names));

/** A folder's entries, or none if it is no folder or cannot be read. */
export function entriesIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/**
 * A folder that commands can write to. They could put a link anywhere in it, to have us read or write outside the
 * sandbox for them, so no link is ever followed. Names start at the folder.
 */
export interface Tree {
  /** Undefined where there is no file or link. */
  read(name: string): FileState | 'too_large' | undefined;
  /** Whatever is in the way is removed. Undefined removes the file. */
  write(name: string, state: FileState | undefined): void;
  /** Also a folder, with all in it. */
  remove(name: string): void;
  copyIn(name: string, source: string): void;
  makeFolder(name: string): void;
  /** False if it is not empty. */
  removeFolder(name: string): boolean;
}

export function openTree(root: string): Tree {
  const at = <T>(name: string, makes: boolean, use: (path: string) => T): T | undefined =>
    inFolder(root, posix.dirname(name), makes, (folder) => use(join(folder, posix.basename(name))));

  return {
    read: (name) => at(name, false, readState),
    write: (name, state) => at(name, state !== undefined, (path) => writeState(path, state)),
    remove: (name) => at(name, false, clear),
    copyIn: (name, source) =>
      at(name, true, (path) => {
        clear(path);
        fs.copyFileSync(source, path, COPYFILE_EXCL);
      }),
    makeFolder: (name) => inFolder(root, name, true, () => undefined),
    removeFolder: (name) =>
      at(name, false, (path) => {
        const isEmpty = statsOf(path)?.isDirectory() === true && entriesIn(path).length === 0;
        if (isEmpty) fs.rmdirSync(path);
        return isEmpty;
      }) ?? false,
  };
}

/** Whether every step on the way to the name is a real folder, once it `makes` those that are missing. */
export const isInFolders = (root: string, name: string, { makes = false } = {}): boolean =>
  inFolder(root, posix.dirname(name), makes, () => true) ?? false;

/** On Linux each folder is held open and named by its descriptor, so that a running command cannot swap it meanwhile. */
function inFolder<T>(root: string, folder: string, makes: boolean, use: (path: string) => T): T | undefined {
  const held: number[] = [];
  let path = root;
  try {
    for (const part of folder.split('/').filter((it) => it && it !== '.')) {
      path = join(path, part);
      if (!statsOf(path)?.isDirectory()) {
        if (!makes) return undefined;
        clear(path);
        fs.mkdirSync(path);
      }
      const descriptor = fs.openSync(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
      held.push(descriptor);
      if (process.platform === 'linux') path = `/proc/self/fd/${descriptor}`;
    }
    return use(path);
  } finally {
    for (const descriptor of held) fs.closeSync(descriptor);
  }
}

function readState(path: string): FileState | 'too_large' | undefined {
  const stats = statsOf(path);
  const mode = (stats?.mode ?? 0) & 0o777;
  if (stats?.isSymbolicLink()) return { bytes: fs.readlinkSync(path, 'buffer'), mode, isLink: true };
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_FILE_BYTES) return 'too_large';
  try {
    return { bytes: withFile(path, O_RDONLY, (file) => fs.readFileSync(file)), mode, isLink: false };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

/** In place, as most editors save, since some watchers follow the file and not its name. */
function writeState(path: string, state: FileState | undefined): void {
  const old = statsOf(path);
  if (!state && old?.isDirectory()) return;
  const isReused =
    state?.isLink === false && old !== undefined && old.isFile() && old.nlink === 1 && (old.mode & 0o200) !== 0;
  if (old && !isReused) clear(path);
  if (!state) return;
  if (state.isLink) return fs.symlinkSync(Buffer.from(state.bytes), path);
  withFile(path, O_WRONLY | O_CREAT | O_TRUNC, (file) => {
    fs.writeFileSync(file, state.bytes);
    if (!isReused || isExecutable(state) !== ((old.mode & 0o100) !== 0)) fs.fchmodSync(file, state.mode);
    // Python trusts its compiled files for as long as the source has the same size, and time to the second.
    const now = fs.fstatSync(file);
    const second = Math.floor((old?.mtimeMs ?? 0) / 1000);
    if (now.size === old?.size && now.mtimeMs < (second + 1) * 1000) fs.futimesSync(file, now.atime, second + 1);
  });
}

function clear(path: string): void {
  const stats = statsOf(path);
  if (!stats?.isDirectory()) return stats && fs.unlinkSync(path);
  inFolder(posix.dirname(path), posix.basename(path), false, (folder) => {
    for (const { name } of entriesIn(folder)) clear(join(folder, name));
  });
  fs.rmdirSync(path);
}

function withFile<T>(path: string, flags: number, use: (descriptor: number) => T): T {
  const descriptor = fs.openSync(path, flags | O_NOFOLLOW | O_NONBLOCK);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
