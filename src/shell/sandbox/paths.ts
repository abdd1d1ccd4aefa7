import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { isWithin } from '../../base/paths';

export const words = (list: string): string[] => list.trim().split(/\s+/);

/** The real paths of those that exist. */
export function existing(paths: readonly (string | undefined)[]): string[] {
  const found = paths.filter((path) => path !== undefined).filter((path) => isAbsolute(path) && existsSync(path));
  return [...new Set(found.map((path) => realpathSync.native(path)))];
}

export const isInAny = (folders: readonly string[], path: string): boolean => folders.some((it) => isWithin(it, path));

/** Leaves out those that lie in another. */
export const outermost = (paths: readonly string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));

export const looksLikeProject = (folder: string): boolean =>
  ['.git', '.env'].some((it) => existsSync(join(folder, it)));

/** The paths in a folder of the names in a list. */
export const within = (folder: string, list: string): string[] => words(list).map((name) => join(folder, name));
