import { basename, join } from 'node:path';
import { signatureOf, statsOf } from '../../base/storage/signature';
import { DEPENDENCY_FOLDERS } from '../../workspace/disk/walk';
import { entriesIn, liesIn } from './tree';

const MAX_SAMPLED = 100;
/** Where tools keep their notes as they run, which is no new install or build. */
const CACHE = /^(\.(cache|tmp|vite.*)|__pycache__)$/;

/** Keeps track of ignored files and folders. The draft's own stay until the user builds or installs there too. */
interface IgnoredOutput {
  /** Records the user's side of those that are new to it. With `isStale`, the draft is yet to get them. */
  notice(names: string[], isStale?: boolean): void;
  names(): string[];
  /** Whether the name is, or lies in, one that has been ignored at some time. */
  covers(name: string): boolean;
  /** Makes every folder of packages stale. */
  dropInstalls(): void;
  /** Those that should be the user's again. */
  stale(among?: (name: string) => boolean): { name: string; markCurrent(): void }[];
}

export const holdsPackages = (name: string): boolean => DEPENDENCY_FOLDERS.has(basename(name));

export function trackIgnoredOutput(top: string): IgnoredOutput {
  const samples = new Map<string, string | undefined>();
  return {
    notice(names, isStale = false) {
      for (const name of names)
        if (!samples.has(name)) samples.set(name, isStale ? undefined : sample(join(top, name)));
    },
    names: () => [...samples.keys()],
    covers: (name) => liesIn(name, samples),
    dropInstalls() {
      for (const name of samples.keys()) if (holdsPackages(name)) samples.set(name, undefined);
    },
    stale: (among = () => true) =>
      [...samples].flatMap(([name, before]) => {
        const now = among(name) ? sample(join(top, name)) : before;
        return now === before ? [] : [{ name, markCurrent: () => void samples.set(name, now) }];
      }),
  };
}

/** A folder can hold a million files. An install or a build changes some near its top, where such tools keep their notes. */
function sample(path: string): string {
  const paths = [path];
  let signatures = '';
  for (const each of paths) {
    const stats = statsOf(each);
    const room = stats?.isDirectory() ? MAX_SAMPLED - paths.length : 0;
    const names = room > 0 ? entriesIn(each).flatMap(({ name }) => (CACHE.test(name) ? [] : name)) : undefined;
    signatures += names ? names.join('/') : signatureOf(stats);
    for (const name of names?.slice(0, room) ?? []) paths.push(join(each, name));
  }
  return signatures;
}
