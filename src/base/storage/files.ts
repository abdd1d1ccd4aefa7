import envPaths from 'env-paths';
import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sha256 } from '../digest';
import { writeFailure } from '../failure';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** The per-user folder that the editor and the command line share. */
export function dataFolder(): string {
  return envPaths('throughline', { suffix: '' }).data;
}

/** A short file name that stands for a path or any other text. */
export const shortKey = (path: string): string => sha256(path).slice(0, 16);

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

export function isWritable(file: string): boolean {
  try {
    accessSync(file, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Runs `write`, and names the path and the cause if the system refuses. */
export function writing<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw writeFailure(path, error);
  }
}

/** Makes a folder and those above it. Node's own way reports a full or read-only disk as a missing folder. */
export function makeFolder(folder: string, mode?: number, onMade?: (folder: string) => void): void {
  const missing: string[] = [];
  for (let path = folder; !existsSync(path) && dirname(path) !== path; path = dirname(path)) missing.unshift(path);
  for (const path of missing) {
    try {
      mkdirSync(path, { mode });
      onMade?.(path);
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw writeFailure(folder, error);
    }
  }
}

/** Keeps an unreadable file for the user to inspect, out of the way of new data. */
export async function setAside(file: string): Promise<string> {
  const target = `${file}.unreadable-${Date.now()}`;
  await unlessMissing(rename(file, target));
  return target;
}
