import type { ProjectGit } from '../git/project-git';

/** The files of one commit. Paths start at the project's folder. */
export interface Tree {
  files: string[];
  /** The folders above the project's, up to the repository's top: `../`, `../../` and so on. */
  parents: string[];
  /** Undefined where there is no file. It reads those of the `parents` too. */
  read(path: string): Promise<string | undefined>;
}

export interface CommittedTree extends Tree {
  /** The same for any two commits with the same files. */
  id: string;
  /** Those of all files in the repository. */
  ids: Map<string, string>;
}

export async function treeAt(
  git: Pick<ProjectGit, 'fileIds' | 'treeOf' | 'read' | 'parents'>,
  commit: string,
): Promise<CommittedTree> {
  const [id, ids] = await Promise.all([git.treeOf(commit), git.fileIds(commit)]);
  const texts = new Map<string, Promise<string | undefined>>();
  return {
    id,
    ids,
    files: [...ids.keys()].filter((path) => !path.startsWith('../')),
    parents: git.parents,
    async read(path) {
      if (!ids.has(path) && !path.startsWith('../')) return undefined;
      if (!texts.has(path)) texts.set(path, git.read(commit, path));
      return texts.get(path);
    },
  };
}
