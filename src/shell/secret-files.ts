import { realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { MAX_SECRET_FILE_BYTES } from '../base/limits';
import type { SecretValue } from '../base/redaction/redaction';
import { secretValuesIn } from '../base/redaction/values';
import { readText } from '../base/storage/read-text';
import { signatureAt, statsOf } from '../base/storage/signature';
import { DEPENDENCY_FOLDERS, MAX_IGNORED_FOLDERS } from '../workspace/disk/walk';
import { secretNameTest } from '../workspace/secrets/names';
import type { IgnoreRules } from './draft/ignore-rules';
import { entriesIn, nameIn } from './draft/tree';
import { loginValuesIn } from './network/logins';
import type { Rules } from './session/session-protocol';

/** That of a repository inside the project can hold a login, as the project's own can. */
export const isGitConfig = (file: string): boolean => file.endsWith(`${sep}.git${sep}config`);

interface SecretScan {
  /** Each with its name from the top, and its real path, which differs for a link. */
  files: { name: string; file: string }[];
  values: SecretValue[];
  /** The paths of the links that were passed on the way. */
  links: string[];
}

/** Finds the files with a secret's name. Only folders that have changed are read again, so it can precede each command. */
export interface SecretFiles {
  /** The files that are named as `unread` give no values. */
  scan(rules: Pick<Rules, 'secretGlobs'>, unread?: string[]): SecretScan;
  latest(): SecretScan;
}

interface Listing {
  signature: string;
  secrets: string[];
  links: string[];
  folders: { name: string; isIgnored: boolean }[];
}

export function createSecretFiles(top: string, ignoreRules: IgnoreRules): SecretFiles {
  const listings = new Map<string, Listing>();
  const valuesOf = new Map<string, { signature: string; values: SecretValue[] }>();
  let latest: SecretScan = { files: [], values: [], links: [] };
  let globs = '';
  let isSecretName = secretNameTest([]);

  function list(folder: string, ignores: ReturnType<IgnoreRules['current']>): Listing {
    const signature = signatureAt(top + sep + folder);
    const known = listings.get(folder);
    if (known?.signature === signature) return known;
    const listing: Listing = { signature, secrets: [], links: [], folders: [] };
    for (const entry of entriesIn(join(top, folder))) {
      const name = nameIn(folder, entry.name);
      if (entry.isSymbolicLink()) listing.links.push(join(top, name));
      if (!entry.isDirectory()) {
        if (isSecretName(name)) listing.secrets.push(name);
      } else if (entry.name === '.git') {
        if (folder) listing.secrets.push(`${name}/config`);
      } else {
        const isIgnored = ignores(name, true);
        if (!isIgnored || !DEPENDENCY_FOLDERS.has(entry.name)) listing.folders.push({ name, isIgnored });
      }
    }
    listings.set(folder, listing);
    return listing;
  }

  function valuesIn(file: string): SecretValue[] {
    const signature = signatureAt(file);
    const known = valuesOf.get(file);
    if (known?.signature === signature) return known.values;
    const text = (statsOf(file)?.size ?? 0) > MAX_SECRET_FILE_BYTES ? '' : readText(file);
    const values = isGitConfig(file) ? loginValuesIn([text]) : secretValuesIn(text);
    valuesOf.set(file, { signature, values });
    return values;
  }

  return {
    latest: () => latest,
    scan({ secretGlobs }, unread = []) {
      if (globs !== secretGlobs.join('\n')) {
        [globs, isSecretName] = [secretGlobs.join('\n'), secretNameTest(secretGlobs)];
        listings.clear();
      }
      const ignores = ignoreRules.current();
      const found: Listing[] = [];
      // An ignored folder can hold a million files, so only the folders near its top are read.
      const queue: { name: string; budget?: { left: number } }[] = [{ name: '' }];
      for (const { name, budget } of queue) {
        const listing = list(name, ignores);
        found.push(listing);
        for (const child of listing.folders) {
          const within = budget ?? (child.isIgnored ? { left: MAX_IGNORED_FOLDERS } : undefined);
          if (!within || within.left-- > 0) queue.push({ name: child.name, budget: within });
        }
      }
      const files = found.flatMap(({ secrets }) => secrets).flatMap((name) => withRealPath(top, name));
      const values = files.flatMap(({ name, file }) => (unread.includes(name) ? [] : valuesIn(file)));
      return (latest = { files, values, links: found.flatMap(({ links }) => links) });
    },
  };
}

function withRealPath(top: string, name: string): SecretScan['files'] {
  try {
    const file = realpathSync.native(join(top, name));
    return statsOf(file)?.isDirectory() ? [] : [{ name, file }];
  } catch {
    return [];
  }
}
