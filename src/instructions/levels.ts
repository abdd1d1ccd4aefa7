import { readdirSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { Failure } from '../base/failure';
import { repositoryOf } from '../base/git-directory';
import { MAX_FILE_BYTES } from '../base/limits';
import { isWithin, realFolder } from '../base/paths';
import { readText } from '../base/storage/read-text';
import { withLf } from '../workspace/changes/lines';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Workspace } from '../workspace/workspace';

const MARKDOWN = /\.(md|mdc|markdown)$|(^|[\\/])\.cursorrules$/i;
const MAX_DEPTH = 4;

/** Where an agent finds its instructions and skills. */
export interface Sources {
  workspace: Workspace;
  secrets: Secrets;
  /** The user's home folder. A run has none, so that it works the same on every machine. */
  home?: string;
}

/** A folder that can hold instructions. */
export interface Level {
  folder: string;
  /** The workspace root that it belongs to. The home folder has none. */
  root?: string;
  /** What its files may lead to, by a link or an import. The user's own may lead anywhere. */
  within?: string;
}

/** The home folder, then each folder from the repository's top down to each root. */
export function outerLevels({ workspace, home }: Sources): Level[] {
  const own = home === undefined ? undefined : realFolder(home);
  const levels = workspace.rootPaths().flatMap((root) => {
    const top = repositoryOf(root)?.top ?? root;
    // A repository of dotfiles does not make the whole home folder a part of each project in it.
    const within = own !== undefined && isWithin(top, own) ? root : top;
    return [within, ...foldersBelow(within, root)].map((folder) => ({ folder, root, within }));
  });
  return own === undefined ? levels : [{ folder: own }, ...levels];
}

/** The folders on the way down from `top`, ending with `folder`. */
export function foldersBelow(top: string, folder: string): string[] {
  return folder === top || !isWithin(top, folder) ? [] : [...foldersBelow(top, dirname(folder)), folder];
}

export const slashed = (from: string, file: string): string => relative(from, file).replaceAll(sep, '/');

const isInWorkspace = ({ workspace }: Sources, file: string): boolean =>
  workspace.rootPaths().some((root) => isWithin(root, file));

/** As the user would write it: `api/AGENTS.md`, `../AGENTS.md` or `~/.claude/CLAUDE.md`. */
export function nameIn(sources: Sources, { folder, root }: Level, file: string): string {
  if (isInWorkspace(sources, file)) return sources.workspace.nameOf(file);
  if (root === undefined) return `~/${slashed(folder, file)}`;
  return [sources.workspace.nameOf(root), slashed(root, file)].filter(Boolean).join('/');
}

function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() ? 'folder' : stats?.isFile() ? 'file' : undefined;
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => kindOf(path) === 'file';

/** The paths in a folder, in order. Empty if there is none. */
export function pathsIn(folder: string): string[] {
  try {
    return kindOf(folder) === 'folder'
      ? readdirSync(folder)
          .sort()
          .map((name) => join(folder, name))
      : [];
  } catch {
    return [];
  }
}

export function filesUnder(folder: string, ending: RegExp, depth = MAX_DEPTH): string[] {
  return pathsIn(folder).flatMap((path) => {
    if (isFile(path)) return ending.test(path) ? [path] : [];
    return depth > 1 ? filesUnder(path, ending, depth - 1) : [];
  });
}

/**
 * A file's text, redacted. A repository can name any path, so this refuses what lies outside it or may be secret.
 * Above the workspace nobody has looked for secrets, and only Markdown is read there.
 */
export async function readSource(sources: Sources, level: Level, file: string): Promise<string> {
  const { workspace, secrets } = sources;
  const real = realFolder(file);
  const [name, givenName] = [nameIn(sources, level, real), nameIn(sources, level, file)];
  const isInside = isInWorkspace(sources, real);
  const refuse = (why: string): Failure => new Failure('refused', `${givenName} ${why}.`);
  if (level.within !== undefined && !isInside) {
    if (!isWithin(level.within, real)) throw refuse('leads out of the repository');
    if (!MARKDOWN.test(real)) throw refuse('is outside the workspace, and is not Markdown');
  }
  if (secrets.withholds({ file: real, name, givenName })) throw refuse('may hold secrets');
  if (!isFile(real)) throw refuse('is not a file');
  if (statSync(real).size > MAX_FILE_BYTES) throw refuse('is over 10 MB');
  const text = isInside ? ((await workspace.read(real))?.text ?? '') : readText(real);
  if (text.includes('\0')) throw refuse('is not text');
  return secrets.redact(withLf(text).toWellFormed());
}
