import { execFile } from 'node:child_process';
import { join, normalize, sep } from 'node:path';
import { promisify } from 'node:util';
import { filesNearTop, walkFolder, type Wanted } from './walk';

/** The files under `folder`, by git's rules in a repository and by the ignore files under `root` elsewhere. */
export async function listFiles(root: string, folder: string, wanted: Wanted, signal: AbortSignal): Promise<string[]> {
  const fromGit = await listWithGit(folder, wanted, signal).catch(() => undefined);
  signal.throwIfAborted();
  return fromGit ?? walkFolder(root, folder, wanted, signal);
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
  for (const path of ignored.filter((it) => it.endsWith('/'))) nested.push(await filesNearTop(join(folder, path)));
  for (const path of repositories) {
    const repository = join(folder, path, '.');
    nested.push(await listFiles(repository, repository, wanted, signal));
  }
  const own = files.concat(ignored.filter((path) => !path.endsWith('/')));
  return own.map((path) => folder + sep + (sep === '/' ? path : normalize(path))).concat(nested.flat());
}
