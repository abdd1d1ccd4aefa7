import { lstatSync, type Stats } from 'node:fs';

/** Undefined for whatever cannot be looked at. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Changes whenever the file does, or a folder's list of names. Empty if there is none. */
export function signatureOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}

export const signatureAt = (...paths: string[]): string => paths.map((path) => signatureOf(statsOf(path))).join();
