import { shellWord } from '../../base/text';
import type { Tree } from '../tree';
import type { Machine } from './machine';

/** One language's way to set up and check a project. Patterns are matched against whole paths. */
export interface Ecosystem {
  /** Files that name a project's dependencies, or pin them. */
  manifests: RegExp;
  /** Other files that change what is installed. */
  settings?: RegExp;
  /** What a set-up leaves that holds only packages. */
  packages?: RegExp;
  sources: RegExp;
  /** Undefined unless the tree's own folder holds such a project. */
  find(tree: Tree, machine: Machine): Promise<Project | undefined>;
}

export interface Project {
  setUp?: string;
  /** Builds from source what the set-up does, once the packages are there. */
  rebuild?: string;
  tests?: string;
  /** Lint and type checks. */
  lints?: string[];
  /** A program that the commands need and the machine lacks. */
  missing?: string;
  /** The command for just these test files. */
  testsIn?(files: string[]): string | undefined;
}

export const lacking = (machine: Machine, ...programs: string[]): string | undefined =>
  programs.find((program) => !machine.has(program));

/** Paths as arguments, none of which can be taken for an option. */
export const shellPaths = (paths: string[]): string =>
  paths.map((path) => shellWord(path.replace(/^-/, './-'))).join(' ');

export const textOf = async (tree: Tree, ...paths: string[]): Promise<string> =>
  (await Promise.all(paths.map(async (path) => (await tree.read(path)) ?? ''))).join('\n');
