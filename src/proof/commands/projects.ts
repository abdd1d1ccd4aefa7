import { posix } from 'node:path';
import type { Tree } from '../tree';
import { type Ecosystem, type Project, shellPaths } from './ecosystem';
import { go } from './go';
import { java } from './java';
import { javascript } from './javascript';
import type { Machine } from './machine';
import { python } from './python';
import { ruby } from './ruby';
import { rust } from './rust';

export const ECOSYSTEMS = [javascript, rust, go, python, java, ruby];

const MAX_DEPTH = 2;
const NOT_A_PROJECT =
  /(^|\/)([._][^/]*|docs?|website|examples?|samples?|demos?|templates?|bench(es|marks?)?|tests?|e2e|testdata|fixtures?|vendor|third[-_]party|node_modules)\//;

export interface PlacedProject extends Project {
  ecosystem: Ecosystem;
  /** Empty, or it ends with a slash. */
  folder: string;
}

export const inFolder = (folder: string, command: string): string =>
  folder ? `cd ${shellPaths([folder.slice(0, -1)])} && ${command}` : command;

function subtree(tree: Tree, folder: string): Tree {
  const depth = folder.split('/').length - 1;
  return {
    files: tree.files.flatMap((path) => (path.startsWith(folder) ? path.slice(folder.length) : [])),
    parents: Array.from({ length: depth + tree.parents.length }, (_, index) => '../'.repeat(index + 1)),
    read: (path) => tree.read(posix.join(folder, path)),
  };
}

export async function projectsAt(tree: Tree, machine: Machine, folder = ''): Promise<PlacedProject[]> {
  const inside = folder ? subtree(tree, folder) : tree;
  const found = await Promise.all(
    ECOSYSTEMS.map(async (ecosystem) => {
      const project = await ecosystem.find(inside, machine);
      return project ? [{ ...project, ecosystem, folder }] : [];
    }),
  );
  return found.flat();
}

/** The folders below the top that hold a manifest, the outermost first. */
export function foldersWithManifests(tree: Tree): string[] {
  const manifests = tree.files.filter((path) => path.includes('/') && ECOSYSTEMS.some((it) => it.manifests.test(path)));
  return [...new Set(manifests.map((path) => `${posix.dirname(path)}/`))].sort();
}

/** Those at the top, and unless the top `isChecked` by itself, those with tests in its folders. */
export async function projectsIn(tree: Tree, machine: Machine, isChecked: boolean): Promise<PlacedProject[]> {
  const projects = await projectsAt(tree, machine);
  if (isChecked || projects.some(({ tests }) => tests)) return projects;
  for (const folder of foldersWithManifests(tree)) {
    const isCovered = projects.some((it) => it.tests && folder.startsWith(it.folder));
    if (isCovered || NOT_A_PROJECT.test(folder) || folder.split('/').length - 1 > MAX_DEPTH) continue;
    projects.push(...(await projectsAt(tree, machine, folder)).filter(({ tests }) => tests));
  }
  return projects;
}
