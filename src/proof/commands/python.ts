import { parse } from 'smol-toml';
import * as z from 'zod';
import { shellWord } from '../../base/text';
import type { Tree } from '../tree';
import { type Ecosystem, lacking, type Project, shellPaths, textOf } from './ecosystem';
import type { Machine } from './machine';

const groups = z
  .record(z.string(), z.array(z.union([z.string(), z.object({ 'include-group': z.string() })])))
  .catch({});
const pyprojectSchema = z.object({
  project: z.object({ 'optional-dependencies': groups, dependencies: z.array(z.string()).catch([]) }).optional(),
  'build-system': z.unknown().optional(),
  'dependency-groups': groups,
  tool: z.record(z.string(), z.unknown()).catch({}),
});
const uvSchema = z.object({ 'default-groups': z.array(z.string()) }).catch({ 'default-groups': ['dev'] });
type Pyproject = z.infer<typeof pyprojectSchema>;

const MARKERS = /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|uv\.lock|manage\.py|requirements[^/]*\.txt)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const FOR_TESTS = /^(tests?|testing)$/;
const FOR_DEVELOPMENT = /^dev(elop(ment)?)?$/;
const VENV_PYTHON = '.venv/bin/python';
const LINTS = [
  { tool: 'ruff', command: 'ruff check --no-fix --output-format concise', files: ['ruff.toml', '.ruff.toml'] },
  { tool: 'flake8', command: 'flake8 --extend-exclude .venv', files: ['.flake8'] },
];

async function pyprojectIn(tree: Tree): Promise<Pyproject> {
  const text = (await textOf(tree, 'pyproject.toml')).trim();
  try {
    return pyprojectSchema.parse(parse(text));
  } catch {
    // The project's own tools say what is wrong with it.
    return pyprojectSchema.parse({});
  }
}

/** Those for tests, or else those for development. */
function wanted(names: string[], partsOf = (name: string): string[] => [name]): string[] {
  const named = (kind: RegExp): string[] => names.filter((name) => partsOf(name).some((part) => kind.test(part)));
  return named(FOR_TESTS).length > 0 ? named(FOR_TESTS) : named(FOR_DEVELOPMENT);
}

function membersOf(all: Pyproject['dependency-groups'], name: string): string[] {
  const { [name]: members = [], ...others } = all;
  return members.flatMap((it) => (typeof it === 'string' ? it : membersOf(others, it['include-group'])));
}

interface Environment extends Pick<Project, 'setUp' | 'rebuild' | 'missing'> {
  /** The command that runs a module. */
  run: (module: string) => string;
  /** Text that names the packages in it. */
  packages: string;
}

async function environmentOf(tree: Tree, machine: Machine, usesPytest: boolean): Promise<Environment> {
  const pyproject = await pyprojectIn(tree);
  const extras = wanted(Object.keys(pyproject.project?.['optional-dependencies'] ?? {}));
  const testGroups = wanted(Object.keys(pyproject['dependency-groups']));
  const fromGroups = testGroups.flatMap((name) => membersOf(pyproject['dependency-groups'], name));
  const fromExtras = extras.flatMap((name) => membersOf(pyproject.project?.['optional-dependencies'] ?? {}, name));
  const has = (file: string): boolean => tree.files.includes(file);
  const byPython =
    (python: string): Environment['run'] =>
    (module) =>
      `${python} -m ${module}`;

  if (has('uv.lock') && machine.has('uv')) {
    const defaults = uvSchema.parse(pyproject.tool.uv)['default-groups'];
    const fromDefaults = defaults.flatMap((name) => membersOf(pyproject['dependency-groups'], name));
    const options = [...extras.map((it) => ` --extra ${it}`), ...testGroups.map((it) => ` --group ${it}`)].join('');
    // Otherwise each checkout would compile the packages again, and build the project again for its newer files.
    const uvRun = machine.ownPython ? 'uv run' : 'uv run --no-sync';
    return {
      setUp: machine.ownPython ? undefined : `uv sync --frozen --compile-bytecode${options}`,
      run: (module) => `${uvRun} ${module === 'pytest' ? '' : 'python -m '}${module}`,
      packages: [...fromGroups, ...fromExtras, ...fromDefaults].join('\n'),
    };
  }
  if (machine.ownPython) return { run: byPython(machine.ownPython), packages: '' };
  if (has('poetry.lock') || (pyproject.tool.poetry && !pyproject.project)) {
    const setUp = 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction';
    if (machine.has('poetry'))
      return { setUp, run: byPython(VENV_PYTHON), packages: await textOf(tree, 'poetry.lock') };
  }

  const lists = tree.files.filter((path) =>
    /^(requirements\/[^/]+|(tests?\/)?[^/]*requirements[^/]*)\.txt$/.test(path),
  );
  const files = [
    ...new Set([...lists.filter((it) => it === 'requirements.txt'), ...wanted(lists, (it) => it.split(/[-_./]/))]),
  ];
  const isPackage = Boolean(pyproject['build-system']) || has('setup.py');
  const itself = isPackage ? ['-e', extras.length > 0 ? `.[${extras.join()}]` : '.'] : [];
  const named = isPackage ? fromGroups : [...(pyproject.project?.dependencies ?? []), ...fromExtras, ...fromGroups];
  const packages = [...named, ...fromExtras, await textOf(tree, ...files)].join('\n');
  const needs = [...itself, ...files.flatMap((file) => ['-r', file]), ...named];
  const python = !machine.has('python3') && machine.has('python') ? 'python' : 'python3';
  const missing = lacking(machine, python);
  if (needs.length === 0 && (!usesPytest || machine.has('pytest'))) return { run: byPython(python), packages, missing };

  if (usesPytest && !mentions(packages, 'pytest')) needs.push('pytest');
  const pip = `${VENV_PYTHON} -m pip install`;
  return {
    setUp: `${python} -m venv .venv && ${pip} ${needs.map(shellWord).join(' ')}`,
    rebuild: isPackage ? `${pip} --no-deps -e .` : undefined,
    run: byPython(VENV_PYTHON),
    packages,
    missing,
  };
}

const mentions = (packages: string, name: string): boolean =>
  new RegExp(String.raw`^(name = ")?${name}(?![\w-])`, 'm').test(packages);

/** Tests start the programs of their virtual environment by name. */
const activated = (command: string): string =>
  command.replace(/^(\S+\/bin)\/python /, (_, folder: string) => `PATH="$PWD/${folder}:$PATH" python `);

export const python: Ecosystem = {
  manifests:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock|[^/]*(requirements|constraints)[^/]*\.txt|requirements\/.*\.txt)$/,
  settings: /(^|\/)(\.python-version|(uv|poetry)\.toml|tox\.ini)$/,
  packages: /(^|\/)(\.?venv|\.tox|[^/]+\.egg-info)$/,
  sources: /\.py$/,
  async find(tree, machine) {
    const has = (file: string): boolean => tree.files.includes(file);
    const markers = tree.files.filter((path) => MARKERS.test(path));
    const testFiles = tree.files.filter((path) => TEST_FILE.test(path));
    if (markers.length === 0 && !testFiles.some((path) => /^(tests?\/)?[^/]+$/.test(path))) return undefined;
    const settings = await textOf(tree, ...markers);
    const isConfigured = has('pytest.ini') || has('uv.lock') || /^\s*\[(tool[.:])?pytest/m.test(settings);
    if (!isConfigured && testFiles.length === 0) return undefined;

    const sample = await textOf(tree, ...testFiles.slice(0, 5));
    const usesPytest =
      has('pytest.ini') || /pytest/.test(settings + sample) || /^def test/m.test(sample) || !/TestCase/.test(sample);
    const { run, packages, ...environment } = await environmentOf(tree, machine, usesPytest);
    // What tox installs is known only to tox, unless the project also says it elsewhere.
    const needsTox = /^\[testenv\]/m.test(settings) && !mentions(packages, 'pytest') && !machine.ownPython;
    if (needsTox && machine.has('tox') && !has('uv.lock')) return { tests: 'tox -e py' };

    const { tool } = await pyprojectIn(tree);
    const lints = LINTS.filter((it) => (it.tool in tool || it.files.some(has)) && mentions(packages, it.tool));
    const checksTypes = z.object({ files: z.unknown().nonoptional() }).safeParse(tool.mypy).success;
    const isDjango = !usesPytest && has('manage.py');
    const runner = activated(run(usesPytest ? 'pytest' : isDjango ? 'manage test' : 'unittest'));
    const start = ['tests', 'test'].find((it) => testFiles[0]?.startsWith(`${it}/`) && !has(`${it}/__init__.py`));
    return {
      ...environment,
      tests: usesPytest || isDjango || !start ? runner : `${runner} discover -s ${start}`,
      lints: [
        ...lints.map(({ command }) => command),
        ...(checksTypes && mentions(packages, 'mypy') ? ['mypy'] : []),
      ].map(run),
      testsIn: (files) => (isDjango ? undefined : `${runner} ${shellPaths(files)}`),
    };
  },
};
