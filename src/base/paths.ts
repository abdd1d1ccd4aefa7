import { realpathSync } from 'node:fs';
import { resolve, sep } from 'node:path';

/** Whether `file` is the folder or lies in it. Both are real paths. */
export function isWithin(folder: string, file: string): boolean {
  return (
    file.startsWith(folder) && (file.length === folder.length || file[folder.length] === sep || folder.endsWith(sep))
  );
}

/** A workspace can list a folder that is gone, and the others must still work. */
export function realFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}
