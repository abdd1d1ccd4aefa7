export interface ChangedFile {
  path: string;
  status: 'added' | 'changed' | 'deleted';
}

export interface Commit {
  id: string;
  message: string;
}

/** What the user has checked out. */
export interface Head {
  /** Undefined before the first commit. */
  commit: string | undefined;
  /** Empty when there is none. */
  branch: string;
  isDefaultBranch: boolean;
}

/** A checkout of the program's own, outside the user's. */
export interface Worktree {
  /** The real paths of its top, and of the project's folder in it. */
  top: string;
  folder: string;
  isNew: boolean;
  /** Commits all but the ignored files and the new ones to `leaveOut`. Gives the commit that it is then on. */
  commit(message: string, options: { leaveOut: (path: string) => boolean; evenIfEmpty?: boolean }): Promise<string>;
  /** Starts a merge, which `commit` completes. Gives the files that are left with conflicts. */
  merge(commit: string): Promise<string[]>;
  takeFiles(commit: string, paths: string[]): Promise<void>;
}

/**
 * The repository that holds a project. Paths are relative to the project's folder. No call runs a hook or another
 * program that the files could name, and only the last two touch the user's checkout.
 */
export interface ProjectGit {
  /** The folders above the project's, up to the repository's top: `../`, `../../` and so on. */
  parents: string[];
  head(): Promise<Head>;
  /** A branch here, and on the remote as of the last fetch. */
  tips(branch: string): Promise<{ local?: string; remote?: string }>;
  /** False too if `commit` is not in this clone. */
  contains(tip: string, commit: string): Promise<boolean>;
  files(commit: string): Promise<string[]>;
  /** Undefined where there is no file. */
  read(commit: string, path: string): Promise<string | undefined>;
  changes(from: string, to: string): Promise<ChangedFile[]>;
  /** The commits behind `tip` whose message has this text, newest first. With a path, only those that added it. */
  log(tip: string, text: string, path?: string): Promise<Commit[]>;
  /** Whether a checkout that is not the program's own is on the branch. */
  isCheckedOut(branch: string): Promise<boolean>;

  /** Compare and swap: false if the branch is no longer at `from`, where undefined means no branch. */
  moveBranch(branch: string, to: string, from: string | undefined): Promise<boolean>;
  deleteBranch(branch: string, options: { onRemote: boolean }): Promise<void>;
  /** Commits these files of the user's folder with no parent, on no branch. */
  firstCommit(paths: string[]): Promise<string>;
  /** Fetches the branches whose names start with `prefix`. */
  fetch(prefix: string): Promise<void>;
  /** Never forces: false if the remote branch has commits that this one lacks. */
  push(commit: string, branch: string): Promise<boolean>;

  /** The worktree of that name, or else a new one: on the branch, which starts at `start` if it is new, or on none. */
  worktree(name: string, start: string, branch?: string): Promise<Worktree>;
  worktreeNames(): Promise<string[]>;
  removeWorktree(name: string): Promise<void>;

  switchTo(branch: string): Promise<void>;
  /** If that cannot be done cleanly, it fails and all is as it was. */
  mergeIntoCheckout(commit: string, message: string): Promise<void>;
}
