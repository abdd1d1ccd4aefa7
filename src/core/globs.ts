import picomatch from 'picomatch/posix';

/** Matches workspace names at any depth and in any letter case, since some file systems ignore it. */
export function matchAnywhere(globs: readonly string[]): (name: string) => boolean {
  // Many lists are constants of a module, and compiling them as it loads would slow every start.
  let pattern: RegExp | undefined;
  return (name) => (pattern ??= compile(globs)).test(name.replace(/^(\.\.\/)+/, ''));
}

function compile(globs: readonly string[]): RegExp {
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
  return new RegExp(anywhere.join('|') || '(?!)', 'is');
}
