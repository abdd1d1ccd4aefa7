import { homedir } from 'node:os';
import { isWithin } from '../disk/guard';
import { createIgnoreRules, type IgnoreRules } from './draft/ignore-rules';
import { createGitIndex, type GitIndex } from './git-index';
import { type Repository, repositoryOf } from './sandbox/git';
import { createSecretFiles, type SecretFiles } from './secret-files';
import type { SessionSetup } from './session-protocol';

/** A folder that commands see as a whole: a root's repository, since a package needs the monorepo around it. */
export interface Project {
  top: string;
  repository: Repository | undefined;
  index: GitIndex;
  ignoreRules: IgnoreRules;
  secrets: SecretFiles;
}

export function projectAt(top: string, repository?: Repository): Project {
  const index = createGitIndex(repository);
  const ignoreRules = createIgnoreRules(top, index);
  return { top, repository, index, ignoreRules, secrets: createSecretFiles(top, ignoreRules) };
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
