import picomatch from 'picomatch/posix';

/** Matches workspace names at any depth and in any letter case, since some file systems ignore it. */
export function matchAnywhere(globs: readonly string[]): (name: string) => boolean {
  const anywhere = globs
    .map((glob) =>
      glob
        .trim()
        .replaceAll('\\', '/')
        .replace(/^\.?\//, '')
        .replace(/\/$/, ''),
    )
    .filter(Boolean)
    .map((glob) => picomatch.makeRe(`**/${glob}`, { dot: true }).source);
  const pattern = new RegExp(anywhere.join('|') || '(?!)', 'is');
  return (name) => pattern.test(name);
}
