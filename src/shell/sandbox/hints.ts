import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { repositoryOf } from '../../base/git-directory';
import { isWithin } from '../../base/paths';
import { statsOf } from '../../base/storage/signature';
import { entriesIn } from '../draft/tree';
import type { Denied } from '../types';
import { existing, isInAny } from './paths';

const MISSING =
  /no such file|ENOENT|not found|cannot find|can't open|does not exist|not permitted|could not (find|resolve)|failed to resolve/i;
const PATH = /(?<![\w.:/~-])(?:~|\.\.)?\/[^\s'"`:,;()<>|&]+/g;
const MAX_PATHS = 200;

interface Surroundings {
  /** The real path of the folder that the command ran in. */
  folder: string;
  /** The folders that it saw, or saw a draft of. */
  projects: string[];
  /** Those whose draft is a copy at another path. */
  distant: string[];
  /** The links in the projects. */
  links: string[];
  credentials: string[];
  shows: (path: string) => boolean;
}

/** The files that a command seems to have missed and that do exist, where the sandbox does not show them. */
export function missedPaths(command: string, output: string, around: Surroundings): Denied[] {
  if (!MISSING.test(output)) return [];
  const { folder, projects, distant, credentials, shows } = around;
  const text = `${command}\n${output}`;
  const spelled = [...new Set(text.match(PATH))].slice(0, MAX_PATHS).map((path) => path.replace(/^~/, () => homedir()));
  const links = [...around.links, ...[folder, ...projects].flatMap(packageLinks)].filter((it) =>
    text.includes(basename(it)),
  );
  const absolute = existing(spelled).filter((path) => isInAny(distant, path));
  const missed = existing([...spelled.map((path) => resolve(folder, path)), ...links]).filter(
    (path) =>
      !shows(path) &&
      ![...projects, homedir(), '/tmp'].some((it) => isWithin(path, it)) &&
      !/^\/(proc|dev)\b/.test(path),
  );
  return [
    ...absolute.map((name): Denied => ({ kind: 'real_path', name })),
    ...missed
      .filter((path) => !isInAny(projects, path))
      .map((path): Denied =>
        isInAny(credentials, path) ? { kind: 'credential', name: path } : { kind: 'folder', name: unitOf(path) },
      ),
  ];
}

/** What to ask for: the project that the path is in, or else the path itself. */
function unitOf(path: string): string {
  const top = repositoryOf(statsOf(path)?.isDirectory() ? path : dirname(path))?.top;
  return top && !isWithin(top, homedir()) ? top : path;
}

/** Packages that `npm link` or a `file:` dependency has put there. */
function packageLinks(folder: string): string[] {
  const linksIn = (parent: string): string[] =>
    entriesIn(parent).flatMap((entry) => {
      const path = join(parent, entry.name);
      return entry.isSymbolicLink() ? [path] : entry.name.startsWith('@') ? linksIn(path) : [];
    });
  return linksIn(join(folder, 'node_modules'));
}
