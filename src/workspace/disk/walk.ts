import ignore, { type Ignore } from 'ignore';
import { readdir, readFile } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import type { Wanted } from '../workspace';

// Outside a repository there may be no ignore file at all, and the folder may be as large as a home folder.
export const ALWAYS_IGNORED = ['.git', 'node_modules/', '.venv/', '__pycache__/'];
const MAX_WALKED_FILES = 200_000;
export const MAX_IGNORED_FOLDERS = 200;
// Other people's packages hold test keys and certificates, which are no secrets of the user's.
export const DEPENDENCY_FOLDERS = new Set([
  '.git',
  'node_modules',
  '.venv',
  'venv',
  'site-packages',
  'vendor',
  '__pycache__',
]);

/** The files under `folder`, by the ignore files under `root`. */
export async function walkFolder(
  root: string,
  folder: string,
  wanted: Wanted,
  signal: AbortSignal,
  most = MAX_WALKED_FILES,
): Promise<string[]> {
  const walked: Walk = { folder, found: [], ignored: wanted === 'all' ? [] : undefined, most, signal };
  await walk(root, [{ folder: root, rules: ignore().add(ALWAYS_IGNORED) }], walked);
  return walked.found.concat(walked.ignored ?? []);
}

/** Nearest first, and only so far: an ignored folder can hold a million files. */
export async function filesNearTop(ignoredFolder: string): Promise<string[]> {
  const folders = [ignoredFolder];
  const files: string[] = [];
  for (const folder of folders) {
    if (DEPENDENCY_FOLDERS.has(basename(folder))) continue;
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory()) files.push(join(folder, entry.name));
      else if (folders.length < MAX_IGNORED_FOLDERS) folders.push(join(folder, entry.name));
    }
  }
  return files;
}

interface Walk {
  folder: string;
  found: string[];
  /** Undefined where they are not wanted. */
  ignored: string[] | undefined;
  /** For each list by itself, so that no number of other files hides an ignored secret. */
  most: number;
  signal: AbortSignal;
}

interface Scope {
  folder: string;
  rules: Ignore;
}

async function walk(current: string, outer: Scope[], options: Walk): Promise<void> {
  const { folder, found, ignored, most, signal } = options;
  signal.throwIfAborted();
  const entries = await readdir(current, { withFileTypes: true }).catch(() => []);
  const scopes = [...outer];
  for (const entry of entries.filter(({ name }) => name === '.gitignore' || name === '.ignore')) {
    const rules = await readFile(join(current, entry.name), 'utf8').catch(() => '');
    scopes.push({ folder: current, rules: ignore().add(rules) });
  }

  for (const entry of entries) {
    if ((ignored ?? found).length >= most) return;
    const path = join(current, entry.name);
    const leadsToFolder = (folder + sep).startsWith(path + sep);
    if (!leadsToFolder && !path.startsWith(folder + sep)) continue;
    const isIgnored = !leadsToFolder && ignoredBy(scopes, path, entry.isDirectory());
    if (!entry.isDirectory()) {
      // Opening a pipe to search it would disturb its writer. A secret can be one, and has to be known.
      const isWanted = ignored !== undefined || entry.isFile() || entry.isSymbolicLink();
      if (isIgnored) ignored?.push(path);
      else if (isWanted && found.length < most) found.push(path);
    } else if (!isIgnored) {
      // Naming an ignored folder is asking to see inside it.
      await walk(path, leadsToFolder && ignoredBy(scopes, path, true) ? [] : scopes, options);
    } else if (ignored) {
      for (const file of await filesNearTop(path)) ignored.push(file);
    }
  }
}

/** The deepest ignore file with a rule for the path decides. */
function ignoredBy(scopes: Scope[], path: string, isFolder: boolean): boolean {
  for (const { folder, rules } of scopes.toReversed()) {
    const name = relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : '');
    const { ignored, unignored } = ignore.isPathValid(name) ? rules.test(name) : { ignored: false, unignored: false };
    if (ignored || unignored) return ignored;
  }
  return false;
}
