import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { type Repository, repositoryOf } from '../base/git-directory';
import { isWithin } from '../base/paths';
import { createIgnoreRules, type IgnoreRules } from './draft/ignore-rules';
import { createGitIndex, type GitIndex } from './git-index';
import { createSecretFiles, type SecretFiles } from './secret-files';
import type { SessionSetup } from './session/session-protocol';

/** A folder that commands see as a whole: a root's repository, since a package needs the monorepo around it. */
export interface Project {
  top: string;
  repository: Repository | undefined;
  index: GitIndex;
  /** The repository nearest to a file, which may lie inside the project. */
  trackerOf(file: string): Pick<Project, 'top' | 'index'>;
  ignoreRules: IgnoreRules;
  secrets: SecretFiles;
}

export function projectAt(top: string, repository?: Repository): Project {
  const index = createGitIndex(repository);
  const ignoreRules = createIgnoreRules(top, index);
  const nested = new Map<string, GitIndex>();
  function trackerOf(file: string): Pick<Project, 'top' | 'index'> {
    const inner = repositoryOf(dirname(file));
    if (!inner || inner.top === top || !isWithin(top, inner.top)) return { top, index };
    const own = nested.get(inner.top) ?? createGitIndex(inner);
    nested.set(inner.top, own);
    own.refresh();
    return { top: inner.top, index: own };
  }
  return { top, repository, index, trackerOf, ignoreRules, secrets: createSecretFiles(top, ignoreRules) };
}

export function projectsOf({ roots }: SessionSetup): Project[] {
  const found = new Map(
    roots.map((root) => {
      const repository = repositoryOf(root);
      // A repository of dotfiles holds every other project too.
      const isOwn = repository && (repository.top === root || !isWithin(repository.top, homedir()));
      return isOwn ? [repository.top, repository] : [root, undefined];
    }),
  );
  return [...found]
    .filter(([top]) => ![...found.keys()].some((other) => other !== top && isWithin(other, top)))
    .map(([top, repository]) => projectAt(top, repository));
}
