import { basename, join } from 'node:path';
import { DEPENDENCY_FOLDERS } from '../../disk/walk';
import { signatureOf, statsOf } from '../signature';
import { entriesIn } from './tree';

const MAX_SAMPLED = 100;

/** Keeps track of ignored files and folders. The draft's own stay until the user builds or installs there too. */
export interface IgnoredOutput {
  /** Records the user's side of those that are new to it. With `isStale`, the draft is yet to get them. */
  notice(names: string[], isStale?: boolean): void;
  names(): string[];
  /** Those that should be the user's again. They count as such from now on. */
  takeStale(dropsInstalls: boolean): string[];
}

export function trackIgnoredOutput(top: string): IgnoredOutput {
  const samples = new Map<string, string | undefined>();
  return {
    notice(names, isStale = false) {
      for (const name of names)
        if (!samples.has(name)) samples.set(name, isStale ? undefined : sample(join(top, name)));
    },
    names: () => [...samples.keys()],
    takeStale(dropsInstalls) {
      return [...samples].flatMap(([name, before]) => {
        const now = sample(join(top, name));
        samples.set(name, now);
        return now !== before || (dropsInstalls && DEPENDENCY_FOLDERS.has(basename(name))) ? [name] : [];
      });
    },
  };
}

/** A folder can hold a million files. An install or a build changes some near its top, where such tools keep their notes. */
function sample(path: string): string {
  const paths = [path];
  let signatures = '';
  for (const each of paths) {
    const stats = statsOf(each);
    signatures += signatureOf(stats);
    const room = stats?.isDirectory() ? MAX_SAMPLED - paths.length : 0;
    for (const { name } of room > 0 ? entriesIn(each).slice(0, room) : []) paths.push(join(each, name));
  }
  return signatures;
}
