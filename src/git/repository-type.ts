export interface SwitchOptions {
  /** Where a new branch starts, as `defaultBranch` or `branches` names it. HEAD by default. */
  base?: string;
  /** Uncommitted work is stashed under this name. Without one it comes along. */
  stashAs?: string;
}

export interface Switched {
  how: 'created' | 'reused';
  stashed: boolean;
  /** A new branch for the commits of a detached HEAD that would otherwise be on none. */
  keptOn?: string;
}

/** One of the user's git checkouts. If git refuses to open it, each method fails with git's reason. */
export interface Repository {
  root: string;
  /** Undefined when HEAD is detached. */
  currentBranch(): Promise<string | undefined>;
  /** The local ones, the latest commit first. */
  branches(): Promise<string[]>;
  /** The local and remote ones that have HEAD's commit. */
  branchesWithHead(): Promise<string[]>;
  /** The branch that new work starts from, if there is an evident one. A remote's, when there is no local copy. */
  defaultBranch(): Promise<string | undefined>;
  hasUncommittedWork(): Promise<boolean>;
  /**
   * Switches to the branch: the local one, else one that tracks a remote's, else a new one. If that cannot be done, it
   * fails and all is as it was.
   */
  switchTo(branch: string, options: SwitchOptions): Promise<Switched>;
  /** Calls back when another branch may have been checked out. Returns a function that stops it. */
  watchBranch(listener: () => void): () => void;
}
