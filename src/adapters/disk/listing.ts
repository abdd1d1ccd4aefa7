import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { basename, join, normalize, relative, sep } from 'node:path';
import { promisify } from 'node:util';
import ignore, { type Ignore } from 'ignore';

export type Wanted = 'visible' | 'all';

// Outside a repository there may be no ignore file at all, and the folder may be as large as a home folder.
const ALWAYS_IGNORED = ['.git', 'node_modules/', '.venv/', '__pycache__/'];
const MAX_WALKED_FILES = 200_000;
const MAX_IGNORED_FOLDERS = 200;
// Other people's packages hold test keys and certificates, which are no secrets of the user's.
const DEPENDENCY_FOLDERS = new Set(['.git', 'node_modules', '.venv', 'venv', 'site-packages', 'vendor', '__pycache__']);

/** The files under `folder`, by git's rules in a repository and by the ignore files under `root` elsewhere. */
export async function listFiles(root: string, folder: string, wanted: Wanted, signal: AbortSignal): Promise<string[]> {
  const fromGit = await listWithGit(folder, wanted, signal).catch(() => undefined);
  signal.throwIfAborted();
  if (fromGit) return fromGit;
  const walked: Walk = { folder, found: [], ignored: wanted === 'all' ? [] : undefined, signal };
  await walk(root, [{ folder: root, rules: ignore().add(ALWAYS_IGNORED) }], walked);
  return walked.found.concat(walked.ignored ?? []);
}

async function git(folder: string, args: string[], signal: AbortSignal): Promise<string[]> {
  // A repository's own config can name a program as its file monitor.
  const options = { cwd: folder, signal, maxBuffer: 500_000_000, windowsHide: true };
  const { stdout } = await promisify(execFile)(
    'git',
    ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--exclude-standard', ...args],
    options,
  );
  return stdout.split('\0').filter(Boolean);
}

async function listWithGit(folder: string, wanted: Wanted, signal: AbortSignal): Promise<string[] | undefined> {
  const [rows, extra] = await Promise.all([
    git(folder, ['-t', '--stage', '--cached', '--others'], signal),
    // Looking for deleted files takes git longer than all the rest, so it is done beside that.
    git(folder, wanted === 'all' ? ['--others', '--ignored', '--directory'] : ['--deleted'], signal),
  ]);
  // A repository further up may ignore this whole folder, as a dotfiles repository does.
  if (rows.length === 0) return undefined;
  const [ignored, deleted] = wanted === 'all' ? [extra, new Set()] : [[], new Set(extra)];

  const files: string[] = [];
  const repositories = new Set<string>();
  for (const row of rows) {
    const isTracked = !row.startsWith('? ');
    const path = row.slice(isTracked ? row.indexOf('\t') + 1 : 2);
    // S is outside a sparse checkout. A file in conflict has several rows.
    if (row.startsWith('S ') || deleted.has(path) || path === files.at(-1)) continue;
    if (isTracked ? row.startsWith('160000', 2) : path.endsWith('/')) repositories.add(path);
    else files.push(path);
  }
  // An empty submodule folder lists itself.
  repositories.delete('./');

  const nested = [];
  for (const path of ignored.filter((it) => it.endsWith('/'))) nested.push(await filesIn(join(folder, path)));
  for (const path of repositories) {
    const repository = join(folder, path, '.');
    nested.push(await listFiles(repository, repository, wanted, signal));
  }
  const own = files.concat(ignored.filter((path) => !path.endsWith('/')));
  return own.map((path) => folder + sep + (sep === '/' ? path : normalize(path))).concat(nested.flat());
}

/** Nearest first, and only so far: an ignored folder can hold a million files. */
async function filesIn(ignoredFolder: string): Promise<string[]> {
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
  signal: AbortSignal;
}

interface Scope {
  folder: string;
  rules: Ignore;
}

async function walk(current: string, outer: Scope[], options: Walk): Promise<void> {
  const { folder, found, ignored, signal } = options;
  signal.throwIfAborted();
  const entries = await readdir(current, { withFileTypes: true }).catch(() => []);
  const scopes = [...outer];
  for (const entry of entries.filter(({ name }) => name === '.gitignore' || name === '.ignore')) {
    const rules = await readFile(join(current, entry.name), 'utf8').catch(() => '');
    scopes.push({ folder: current, rules: ignore().add(rules) });
  }

  for (const entry of entries) {
    if (found.length >= MAX_WALKED_FILES) return;
    const path = join(current, entry.name);
    const leadsToFolder = (folder + sep).startsWith(path + sep);
    if (!leadsToFolder && !path.startsWith(folder + sep)) continue;
    const isIgnored = !leadsToFolder && ignoredBy(scopes, path, entry.isDirectory());
    if (!entry.isDirectory()) {
      (isIgnored ? ignored : found)?.push(path);
    } else if (!isIgnored) {
      // Naming an ignored folder is asking to see inside it.
      await walk(path, leadsToFolder && ignoredBy(scopes, path, true) ? [] : scopes, options);
    } else if (ignored) {
      for (const file of await filesIn(path)) ignored.push(file);
    }
  }
}

/** The deepest ignore file that has a word on the path decides. */
function ignoredBy(scopes: Scope[], path: string, isFolder: boolean): boolean {
  for (const { folder, rules } of scopes.toReversed()) {
    const name = relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : '');
    const { ignored, unignored } = ignore.isPathValid(name) ? rules.test(name) : { ignored: false, unignored: false };
    if (ignored || unignored) return ignored;
  }
  return false;
}
