import { join } from 'node:path';
import type { Project } from '../project';
import { entriesIn, nameIn } from './tree';

/** Where commands find a project's draft. */
export interface Placement {
  project: Project;
  layer: Layer;
  /** The project's own path, wherever the draft can be mounted there. */
  seenAt: string;
}

export type Ignores = (name: string, isFolder: boolean) => boolean;

/** Files that git does not ignore, and the topmost files and folders that it does. */
export interface Found {
  files: string[];
  ignored: string[];
}

/** A folder that starts out the same as a project, and can be changed without changing that. */
export interface Layer {
  /** Where the sandbox's programs find it. */
  source: string;
  /** Where this process finds it. */
  path: string;
  /** Holds at least all that has been written in it. */
  written: string;
  /** True if it shows the user's later changes by itself, wherever nothing has been written. */
  showsThrough: boolean;
  /** At least all that commands may have changed. */
  candidates(ignores: Ignores): Found;
  /** Forgets what it has cached of the user's files. */
  refresh(): Promise<void>;
  /** Makes these files or folders the user's again. No command may be running. */
  revert(names: string[]): Promise<void>;
}

export function walk(top: string, ignores: Ignores, folder = '', found: Found = { files: [], ignored: [] }): Found {
  for (const entry of entriesIn(join(top, folder))) {
    const name = nameIn(folder, entry.name);
    if (entry.name === '.git' || ignores(name, entry.isDirectory())) found.ignored.push(name);
    else if (entry.isDirectory()) walk(top, ignores, name, found);
    else found.files.push(name);
  }
  return found;
}
