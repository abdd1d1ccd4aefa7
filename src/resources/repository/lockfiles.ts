import { type Dependency, type Lockfile } from './dependency';
type Reader = (lockfile: Lockfile) => Dependency[] | Promise<Dependency[]>;

// The parsers are large, so each reader loads when a repository needs it.
const READERS: [RegExp, () => Promise<Reader>][] = [
  [
    /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock)$/,
    async () => (await import('./javascript')).readJavaScript,
  ],
  [
    /^((uv|poetry|pdm|pipfile)\.lock|pylock\.toml|requirements([-_.][\w-]+)?\.txt)$/,
    async () => (await import('./python')).readPython,
  ],
  [/^go\.mod$/, async () => (await import('./systems')).readGo],
  [/^cargo\.lock$/, async () => (await import('./systems')).readCargo],
];

export function isLockfile(name: string): boolean {
  return READERS.some(([pattern]) => pattern.test(name));
}

/** Throws if the file is damaged. */
export async function readLockfile(lockfile: Lockfile): Promise<Dependency[]> {
  const load = READERS.find(([pattern]) => pattern.test(lockfile.name))?.[1];
  return load ? (await load())(lockfile) : [];
}
