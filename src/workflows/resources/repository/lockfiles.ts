import { readJavaScript } from './javascript';
import { readPython } from './python';
import { readCargo, readGo } from './systems';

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

type Reader = (lockfile: Lockfile) => Dependency[] | Promise<Dependency[]>;

const READERS: [RegExp, Reader][] = [
  [/^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock)$/, readJavaScript],
  [/^((uv|poetry|pdm|pipfile)\.lock|pylock\.toml|requirements([-_.][\w-]+)?\.txt)$/, readPython],
  [/^go\.mod$/, readGo],
  [/^cargo\.lock$/, readCargo],
];

/** A reader throws if its file is damaged. */
export function readerFor(name: string): Reader | undefined {
  return READERS.find(([pattern]) => pattern.test(name))?.[1];
}
