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

/** The same, but undefined while a further write could fall in the same tick of the disk's clock, and go unseen. */
export function settledSignatureOf(stats: Stats | undefined, now: number): string | undefined {
  const tickMs = stats && stats.ctimeMs % 10 === 0 ? 2_000 : 20;
  return stats && now - stats.ctimeMs < tickMs ? undefined : signatureOf(stats);
}

export const signatureAt = (...paths: string[]): string => paths.map((path) => signatureOf(statsOf(path))).join();
