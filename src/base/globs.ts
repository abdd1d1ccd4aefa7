import picomatch from 'picomatch/posix';

/** Matches workspace names at any depth and in any letter case, since some file systems ignore it. */
export function matchAnywhere(globs: readonly string[]): (name: string) => boolean {
  // Many lists are constants of a module, and compiling them as it loads would slow every start.
  let patterns: { ofFile: RegExp; ofPath: RegExp } | undefined;
  return (name) => {
    const { ofFile, ofPath } = (patterns ??= compile(globs));
    for (let rest = name; ;) {
      if (ofPath.test(rest)) return true;
      const slash = rest.indexOf('/');
      if (slash < 0) return ofFile.test(rest);
      rest = rest.slice(slash + 1);
    }
  };
}

/** Every file in the workspace is tried, and putting ** before each glob would take several times as long. */
function compile(globs: readonly string[]): { ofFile: RegExp; ofPath: RegExp } {
  const cleaned = globs
    .map((glob) =>
      glob
        .trim()
        .replaceAll('\\', '/')
        .replace(/^\.?\//, '')
        .replace(/\/$/, ''),
    )
    .filter(Boolean);
  const spansFolders = (glob: string): boolean => /\/|\*\*/.test(glob);
  return {
    ofFile: anyOf(cleaned.filter((glob) => !spansFolders(glob))),
    ofPath: anyOf(cleaned.filter(spansFolders)),
  };
}

function anyOf(globs: string[]): RegExp {
  const sources = globs.map((glob) => picomatch.makeRe(glob, { dot: true, nonegate: true, fastpaths: false }).source);
  return new RegExp(sources.join('|') || '^(?!)', 'is');
}
