/** One of the user's git checkouts. */
export interface Repository {
  root: string;
  /** Undefined when HEAD is detached. */
  currentBranch(): Promise<string | undefined>;
  /** The local ones, the latest commit first. */
  branches(): Promise<string[]>;
  /** The local branch that new work starts from, if there is an evident one. */
  defaultBranch(): Promise<string | undefined>;
  hasUncommittedWork(): Promise<boolean>;
  /**
   * Switches to the branch: the local one, else one that tracks a remote's, else a new one from `base` or HEAD.
   * Uncommitted work comes along, or is stashed first. If that cannot be done, it fails and all is as it was.
   */
  switchTo(branch: string, options: { base?: string; stashAs?: string }): Promise<'created' | 'reused'>;
  /** Calls back when another branch may have been checked out. Returns a function that stops it. */
  watchBranch(listener: () => void): () => void;
}
