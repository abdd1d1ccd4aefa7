import { createHash } from 'node:crypto';
import { rename } from 'node:fs/promises';
import envPaths from 'env-paths';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** The per-user folder that the editor and the command line share. */
export function dataFolder(): string {
  return envPaths('throughline', { suffix: '' }).data;
}

/** A folder's name for whatever belongs to a path. */
export const shortKey = (path: string): string => createHash('sha256').update(path).digest('hex').slice(0, 16);

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Keeps an unreadable file for the user to inspect, out of the way of new data. */
export async function setAside(file: string): Promise<string> {
  const target = `${file}.unreadable-${Date.now()}`;
  await unlessMissing(rename(file, target));
  return target;
}
