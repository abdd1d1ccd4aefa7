import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { gitIn, records, SUBMODULE_MODE } from '../base/git';
import { type Repository, repositoryOf } from '../base/git-directory';
import { readText } from '../base/storage/read-text';
import { signatureAt } from '../base/storage/signature';

/** What git knows of the user's files, by their names from the repository's top. It is read again when it changes. */
export interface GitIndex {
  /** Call it before a round of questions. */
  refresh(): void;
  /** Also for a folder with a tracked file in it. */
  tracks(name: string): boolean;
  /** Whether git has the file with just these bytes, whichever line endings it was checked out with. */
  holds(name: string, bytes: Uint8Array): boolean;
  /** The ignore rules that are in no .gitignore. */
  excludes(): string;
}

export function createGitIndex(repository: Repository | undefined): GitIndex {
  let signature = '';
  let blobs: Map<string, string> | undefined;
  let excludesFile: string | undefined;

  const git = ({ top, gitDir }: Repository, ...args: string[]): string => gitIn(top, { gitDir }).sync(args);

  /** Git before 2.36 cannot list blobs and enter submodules at once. */
  function read(from = repository, prefix = '', found = new Map<string, string>()): Map<string, string> {
    for (const row of from ? records(git(from, 'ls-files', '-z', '--stage')) : []) {
      const name = prefix + row.slice(row.indexOf('\t') + 1);
      found.set(name, row.slice(7, row.indexOf(' ', 7)));
      for (let folder = posix.dirname(name); !found.has(folder); folder = posix.dirname(folder)) found.set(folder, '');
      const path = row.startsWith(SUBMODULE_MODE) ? join(repository?.top ?? '', name) : undefined;
      const submodule = path === undefined ? undefined : repositoryOf(path);
      if (submodule && submodule.top === path) read(submodule, `${name}/`, found);
    }
    return found;
  }

  return {
    refresh() {
      const now = repository ? signatureAt(join(repository.gitDir, 'index')) : '';
      if (now !== signature) [signature, blobs] = [now, undefined];
    },
    tracks: (name) => (blobs ??= read()).has(name),
    holds(name, bytes) {
      const blob = (blobs ??= read()).get(name);
      const withLf = Buffer.from(Buffer.from(bytes).toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
      const hash = blob?.length === 64 ? 'sha256' : 'sha1';
      return [bytes, withLf].some(
        (it) => createHash(hash).update(`blob ${it.length}\0`).update(it).digest('hex') === blob,
      );
    },
    excludes() {
      if (!repository) return '';
      const usual = join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'git/ignore');
      excludesFile ??= git(repository, 'config', '--path', '--default', usual, 'core.excludesFile');
      return `${readText(excludesFile)}\n${readText(join(repository.commonDir, 'info/exclude'))}`;
    },
  };
}
