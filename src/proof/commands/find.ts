import type { Tree } from '../tree';
import { textOf } from './ecosystem';
import { afterSetUp, type Machine } from './machine';
import { ECOSYSTEMS, foldersWithManifests, inFolder, type PlacedProject, projectsAt, projectsIn } from './projects';

// How a project is set up and checked, going by the files of a commit and the programs of the machine.

export { type Machine, machineOf } from './machine';

export const INIT_SCRIPT = 'init.sh';
export const CHECK_SCRIPT = 'check.sh';

export interface SetUp {
  command: string;
  /** Whether the file can change what is installed. */
  dependsOn(path: string): boolean;
  /** Whether something that the command leaves holds only packages, so that other checkouts can borrow it. */
  isShared(path: string): boolean;
  /** Builds the rest from source, where that is cheaper than the whole command. */
  rebuild?: string;
}

interface Checks {
  commands: string[];
  /** Why they cannot run on this machine, and the fix. */
  problem?: string;
}

export const declaresDependencies = (path: string): boolean => ECOSYSTEMS.some(({ manifests }) => manifests.test(path));

const setUpBy = (command: string): SetUp => ({
  command,
  dependsOn: (path) => declaresDependencies(path) || ECOSYSTEMS.some(({ settings }) => settings?.test(path)),
  isShared: (path) => ECOSYSTEMS.some(({ packages }) => packages?.test(path)),
});

/** The user's own command. It also depends on the files that it names, and on those that these name. */
export async function givenSetUp(command: string, tree: Tree, machine: Machine): Promise<SetUp> {
  const found = await setUpOfProjects(tree, machine);
  if (found?.command === command) return found;
  const files = new Set(tree.files);
  const namedIn = (text: string): string[] =>
    text.split(/[\s;&|"'()=<>]+/).flatMap((word) => [word.replace(/^\.\//, '')].filter((path) => files.has(path)));
  const scripts = [...namedIn(command), ...(/\bmake\b/.test(command) ? ['Makefile'] : [])];
  const named = new Set([...scripts, ...namedIn(await textOf(tree, ...scripts))]);
  const usual = setUpBy(command);
  return { ...usual, dependsOn: (path) => named.has(path) || usual.dependsOn(path) };
}

export async function findSetUp(tree: Tree, machine: Machine): Promise<SetUp | undefined> {
  return tree.files.includes(INIT_SCRIPT)
    ? givenSetUp(`bash ${INIT_SCRIPT}`, tree, machine)
    : setUpOfProjects(tree, machine);
}

/** What a project of no known kind runs its tests with. */
async function ownTestCommand(tree: Tree): Promise<string | undefined> {
  if (/^test\s*:/m.test(await textOf(tree, 'Makefile'))) return 'make test';
  const script = tree.files.find((path) => /^((scripts?|bin)\/)?(run[-_])?tests?\.sh$/.test(path));
  return script && `bash ${script}`;
}

async function setUpOfProjects(tree: Tree, machine: Machine): Promise<SetUp | undefined> {
  const all = await projectsIn(tree, machine, false);
  // A manifest with no tests may be there only for a tool of the team's, which this machine need not have.
  const projects = all.filter(({ setUp, tests, missing }) => setUp && !(missing && !tests && all.length > 1));
  if (projects.length === 0) return undefined;
  const joined = (commandOf: (project: PlacedProject) => string | undefined): string =>
    projects
      .map((project) => inFolder(project.folder, commandOf(project) ?? ''))
      .map((command) => (projects.length > 1 && command.startsWith('cd ') ? `(${command})` : command))
      .join(' && ');
  const canRebuild = projects.some(({ rebuild }) => rebuild);
  return {
    ...setUpBy(joined(({ setUp }) => setUp)),
    rebuild: canRebuild ? joined(({ rebuild, setUp }) => rebuild ?? setUp) : undefined,
  };
}

/** `setUp` is the user's own command, if there is one. */
async function machineFor(tree: Tree, machine: Machine, setUp: string | undefined): Promise<Machine> {
  const isFound = setUp !== undefined && setUp === (await findSetUp(tree, machine))?.command;
  return afterSetUp(machine, setUp === undefined || isFound ? await tree.read(INIT_SCRIPT) : setUp);
}

export async function findChecks(tree: Tree, given: Machine, setUp?: string): Promise<Checks> {
  const machine = await machineFor(tree, given, setUp);
  if (tree.files.includes(CHECK_SCRIPT)) return { commands: [`bash ${CHECK_SCRIPT}`] };
  const own = await ownTestCommand(tree);
  const projects = (await projectsIn(tree, machine, own !== undefined)).filter(({ tests }) => tests);
  if (projects.length === 0) return { commands: own ? [own] : [] };
  const commands = projects.flatMap(({ folder, tests = '', lints = [] }) =>
    [tests, ...lints].map((command) => inFolder(folder, command)),
  );
  const missing = projects.find((project) => project.missing)?.missing;
  if (!missing) return { commands };
  return {
    commands,
    problem: `This project is checked with ${missing}, which is not on the PATH. Install ${missing}.`,
  };
}

/** Runs just these test files, in the innermost project that holds them all. */
export async function commandForTests(
  files: string[],
  tree: Tree,
  given: Machine,
  setUp?: string,
): Promise<string | undefined> {
  const machine = await machineFor(tree, given, setUp);
  for (const folder of [...foldersWithManifests(tree).reverse(), '']) {
    if (!files.every((file) => file.startsWith(folder))) continue;
    for (const project of await projectsAt(tree, machine, folder)) {
      const own = files.filter((file) => project.ecosystem.sources.test(file));
      const command = own.length > 0 && project.testsIn?.(own.map((file) => file.slice(folder.length)));
      if (command) return inFolder(folder, command);
    }
  }
  return undefined;
}
