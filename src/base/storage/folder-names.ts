import { join, relative } from 'node:path';
import { realFolder } from '../paths';

/**
 * A folder's real path, which is its one key in both hosts, and then the other spellings that earlier versions took for
 * its key: as it was opened, as the user's shell reached it, and with a drive letter in either case.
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
