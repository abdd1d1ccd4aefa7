export interface Dependency {
  name: string;
  version: string;
  role: 'runtime' | 'development' | 'indirect';
}

/** A file that states versions, with the manifests that say which of them the project itself asked for. */
export interface Lockfile {
  /** Without its folder, in lower case. */
  name: string;
  text: string;
  /** The text of each file of this name in the lockfile's folder or below it. */
  manifests: (name: string) => Promise<string[]>;
}
