import type { ProjectGit } from '../git/project-git';

/** The files of one commit. Paths start at the project's folder. */
export interface Tree {
  files: string[];
  /** The folders above the project's, up to the repository's top: `../`, `../../` and so on. */
  parents: string[];
  /** Undefined where there is no file. It reads those of the `parents` too. */
  read(path: string): Promise<string | undefined>;
}

export async function treeAt(git: Pick<ProjectGit, 'files' | 'read' | 'parents'>, commit: string): Promise<Tree> {
  const files = await git.files(commit);
  const listed = new Set(files);
  const texts = new Map<string, Promise<string | undefined>>();
  return {
    files,
    parents: git.parents,
    async read(path) {
      if (!listed.has(path) && !path.startsWith('../')) return undefined;
      if (!texts.has(path)) texts.set(path, git.read(commit, path));
      return texts.get(path);
    },
  };
}
