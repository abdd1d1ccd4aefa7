import { join, relative } from 'node:path';
import { realFolder } from '../paths';
import { shortKey } from './files';

/** The name under which a project's chats, runs and caches are stored, however its folder was reached. */
export const folderKey = (folder: string): string => shortKey(realFolder(folder));

/**
 * A folder's real path, and then the other spellings under which earlier versions stored its data:
 * as it was opened, as the user's shell reached it, and with a drive letter in either case.
 */
export function namesOfFolder(folder: string): [string, ...string[]] {
  const real = realFolder(folder);
  const { PWD } = process.env;
  const throughShell = PWD ? [join(PWD, relative(realFolder(PWD), real))].filter((it) => realFolder(it) === real) : [];
  const spellings = [real, folder, ...throughShell].flatMap(withEitherDriveCase);
  return [real, ...new Set(spellings.filter((path) => path !== real))];
}

export function withEitherDriveCase(path: string): string[] {
  if (!/^[a-z]:/i.test(path)) return [path];
  return [path.charAt(0).toUpperCase(), path.charAt(0).toLowerCase()].map((letter) => letter + path.slice(1));
}
