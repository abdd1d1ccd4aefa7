import { shellWord } from '../../base/text';
import type { Tree } from '../tree';
import { type Ecosystem, lacking, shellPaths, textOf } from './ecosystem';
import type { Machine } from './machine';
import { EMPTY_MANIFEST, type Manifest, manifestIn, scriptsCalledBy } from './manifest';

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Name = keyof typeof LOCKFILES;
const NAMES = Object.keys(LOCKFILES) as Name[];

const TEST_SCRIPTS = ['test', 'test:unit', 'test:ci', 'tests'];
/** One of each kind is run. */
const LINT_SCRIPTS = [
  /^((check|test):lint|lint(:check|:js)?|eslint)$/,
  /^(types?[-:]?(check|tests)|(check|test|lint)[-:]?(types?|typecheck)|types|tsc)$/,
];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const FIXES_OR_WATCHES = /\s(--(fix|write|apply|watch(All)?)(?![\w-]|=false)|-w(?=\s*($|[&;|])))/;
const RUNNERS = /\b(vitest|jest|mocha|ava|tap|tape|jasmine|bun test|(?:node|tsx)(?= [^&|;]*--test\b))\b/;
const LOADING_OPTIONS =
  /(?<=\s)(--(experimental-\S+|(disable|allow-empty|no)-coverage)|(-[rc]|--(require|import|loader|config|ui|env|testEnvironment|timeout))[ =]\S+)/g;
const FOR_SINGLE_FILES: Partial<Record<string, string[]>> = {
  node: ['--test'],
  tsx: ['--test'],
  vitest: ['run', '--coverage.enabled=false'],
  jest: ['--coverage=false'],
};

interface Manager {
  name: Name;
  /** How it is started. */
  program: string;
  install: string;
  missing?: string;
}

const isWorkspace = async (tree: Tree, folder = ''): Promise<boolean> =>
  Boolean((await manifestIn(tree, `${folder}package.json`))?.workspaces) ||
  (await tree.read(`${folder}pnpm-workspace.yaml`)) !== undefined;

async function lockedBy(tree: Tree, folder: string): Promise<Name[]> {
  const found: Name[] = [];
  for (const name of NAMES) {
    for (const file of LOCKFILES[name]) {
      if (folder ? (await tree.read(folder + file)) !== undefined : tree.files.includes(file)) found.push(name);
    }
  }
  return found;
}

/** The project's own folder, or the top of the workspace that it belongs to. */
async function installFolder(tree: Tree): Promise<string> {
  if ((await lockedBy(tree, '')).length > 0) return '';
  for (const parent of tree.parents) if (await isWorkspace(tree, parent)) return parent;
  return '';
}

async function managerOf(tree: Tree, machine: Machine): Promise<Manager> {
  const folder = await installFolder(tree);
  const locked = await lockedBy(tree, folder);
  const [declared, version = ''] = ((await manifestIn(tree, `${folder}package.json`))?.packageManager ?? '').split(
    /[@+]/,
  );
  const isPnpm = (await tree.read(`${folder}pnpm-workspace.yaml`)) !== undefined;
  const name = NAMES.find((it) => it === declared) ?? locked[0] ?? (isPnpm ? 'pnpm' : 'npm');
  const lockfile = name === 'yarn' ? await textOf(tree, `${folder}yarn.lock`) : '';
  const isBerry = name === 'yarn' && (/^__metadata:/m.test(lockfile) || parseInt(version) > 1);

  // Yarn 1 refuses a project that asks for a later one and does not bring it.
  const needsLater = isBerry && version !== '' && !/^yarnPath:/m.test(await textOf(tree, `${folder}.yarnrc.yml`));
  const byCorepack = (needsLater || !machine.has(name)) && ['pnpm', 'yarn'].includes(name) && machine.has('corepack');
  // Scripts call pnpm by its name.
  const link =
    byCorepack && name === 'pnpm'
      ? ' && mkdir -p node_modules/.bin && corepack enable --install-directory node_modules/.bin pnpm'
      : '';
  const program = byCorepack ? `corepack ${name}` : name;
  const frozen = name === 'npm' ? 'ci' : `install ${isBerry ? '--immutable' : '--frozen-lockfile'}`;
  const unlocked = name === 'npm' ? 'install --no-package-lock' : `install${isBerry ? ' --no-immutable' : ''}`;
  const install = `${folder && `cd ${folder} && `}${program} ${locked.includes(name) ? frozen : unlocked}${link}`;
  return { name, program, install, missing: byCorepack ? undefined : lacking(machine, name) };
}

function run({ name, program }: Manager, script: string): string {
  return script === 'test' && name !== 'bun' ? `${program} test` : `${program} run ${script}`;
}

/** A script and all that it calls, by name. */
function withCalled(manifest: Manifest, name: string): Map<string, string> {
  const scripts = new Map(scriptsCalledBy(`npm run ${name}`, manifest));
  for (const text of scripts.values())
    for (const [other, its] of scriptsCalledBy(text, manifest)) scripts.set(other, its);
  return scripts;
}

const expanded = (manifest: Manifest, name: string): string => [...withCalled(manifest, name).values()].join(' ; ');

function lintScripts(manifest: Manifest, tests: string | undefined): string[] {
  const inTests = new Set(tests ? withCalled(manifest, tests).keys() : []);
  const shortestFirst = Object.keys(manifest.scripts).sort((a, b) => a.length - b.length);
  return LINT_SCRIPTS.flatMap(
    (kind) => shortestFirst.find((name) => kind.test(name) && !FIXES_OR_WATCHES.test(expanded(manifest, name))) ?? [],
  ).filter((name) => !inTests.has(name));
}

/** For a workspace with no test script at its top. */
async function testsOfPackages(tree: Tree, { name, program, install }: Manager): Promise<string | undefined> {
  if (!(await isWorkspace(tree))) return undefined;
  const folders = tree.files.flatMap((path) => /^(.+\/)package\.json$/.exec(path)?.[1] ?? []);
  const manifests = await Promise.all(folders.map((folder) => manifestIn(tree, `${folder}package.json`)));
  if (!manifests.some((it) => it?.scripts.test)) return undefined;
  return {
    npm: 'npm test --workspaces --if-present',
    pnpm: `${program} --recursive --no-bail run test`,
    yarn: `${program} workspaces ${install.includes('immutable') ? 'foreach --all ' : ''}run test`,
    bun: "bun run --filter '*' test",
  }[name];
}

/** The runner as the script starts it, less the script's own choice of files and its demands on coverage. */
function testsIn(files: string[], scriptText: string, { name, program }: Manager): string | undefined {
  const step = scriptText.split(/&&|\|\||;/).find((it) => RUNNERS.test(it));
  const runner = RUNNERS.exec(step ?? '')?.[1];
  if (!step || !runner) return undefined;
  const exec = { npm: 'npx', pnpm: `${program} exec`, yarn: program, bun: 'bunx' }[name];
  const variables = step.match(/(?<=^|\s)[A-Z_]+=('[^']*'|"[^"]*"|\S*)/g) ?? [];
  const options = step.slice(step.search(RUNNERS)).match(LOADING_OPTIONS) ?? [];
  const nodeOptions = /\bnode((?: --\S+)+) \S*node_modules/.exec(step)?.[1]?.trim();
  return [
    ...variables,
    ...(nodeOptions ? [`NODE_OPTIONS=${shellWord(nodeOptions)}`] : []),
    ...(/^(node|bun)/.test(runner) ? [] : [exec]),
    runner,
    ...(FOR_SINGLE_FILES[runner] ?? []),
    ...options,
    shellPaths(files),
  ].join(' ');
}

export const javascript: Ecosystem = {
  manifests: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/,
  settings: /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml|\.pnpmfile\.[cm]js|(patches|\.yarn)\/.*|.*\.(tgz|prisma))$/,
  packages:
    /(^|\/)(node_modules|\.husky\/_|\.pnp\.(c?js|loader\.mjs|data\.json)|\.yarn\/(cache|unplugged|install-state\.gz))$/,
  sources: /\.[cm]?[jt]sx?$/,
  async find(tree, machine) {
    if (!tree.files.includes('package.json')) return undefined;
    const manifest = (await manifestIn(tree)) ?? EMPTY_MANIFEST;
    const { scripts, dependencies, devDependencies } = manifest;
    const manager = await managerOf(tree, machine);
    const script = TEST_SCRIPTS.find((name) => scripts[name] && !scripts[name].includes('no test specified'));
    const isPart = (await isWorkspace(tree)) || manager.install.startsWith('cd ');
    const isLocked = (await lockedBy(tree, '')).length > 0;
    const needsInstall = isPart || isLocked || Object.keys({ ...dependencies, ...devDependencies }).length > 0;
    const builds = INSTALL_SCRIPTS.filter((name) => scripts[name]).map((name) => run(manager, name));
    return {
      setUp: needsInstall ? manager.install : undefined,
      rebuild: isPart || builds.length === 0 ? undefined : builds.join(' && '),
      tests: script ? run(manager, script) : await testsOfPackages(tree, manager),
      lints: lintScripts(manifest, script).map((name) => run(manager, name)),
      missing: manager.missing,
      testsIn: (files) => script && testsIn(files, expanded(manifest, script), manager),
    };
  },
};
