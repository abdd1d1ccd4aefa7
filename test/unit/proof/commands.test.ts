import assert from 'node:assert/strict';
import {
  commandForTests,
  declaresDependencies,
  findChecks,
  findSetUp,
  givenSetUp,
  type Machine,
} from '../../../src/proof/commands/find';
import type { Tree } from '../../../src/proof/tree';

type Files = Record<string, string>;

const treeOf = (files: Files, parents: string[] = []): Tree => ({
  files: Object.keys(files).filter((path) => !path.startsWith('../')),
  parents,
  read: (path) => Promise.resolve(files[path]),
});
const without = (...absent: string[]): Machine => ({ id: '', has: (program) => !absent.includes(program) });
const manifest = (scripts: Files, rest = {}): string => JSON.stringify({ scripts, ...rest });

const JEST = { 'package.json': manifest({ test: 'jest' }) };
const PACKAGE = '[build-system]\n[project]\nname = "a"\n';
const UV = { 'pyproject.toml': `${PACKAGE}[dependency-groups]\ntests = ["pytest>=8"]`, 'uv.lock': '' };
const pytestIn = (folder: string): string => `PATH="$PWD/${folder}/bin:$PATH" python -m pytest`;
const PIP = 'python3 -m venv .venv && .venv/bin/python -m pip install';

async function found(files: Files, machine = without(), parents?: string[]): Promise<(string | undefined)[]> {
  const tree = treeOf(files, parents);
  return [(await findSetUp(tree, machine))?.command, ...(await findChecks(tree, machine)).commands];
}

describe('A project’s commands', () => {
  const CASES: Record<string, [Files, (string | undefined)[], Machine?]> = {
    'its own scripts': [{ ...JEST, 'init.sh': '', 'check.sh': '' }, ['bash init.sh', 'bash check.sh']],
    'no tests': [
      { 'package.json': manifest({ test: 'echo "Error: no test specified"', lint: 'eslint' }) },
      [undefined],
    ],
    npm: [{ ...JEST, 'package-lock.json': '' }, ['npm ci', 'npm test']],
    'a manifest with a byte order mark and no lockfile': [
      { 'package.json': `\ufeff${manifest({ test: 'jest' }, { devDependencies: { jest: '1' } })}` },
      ['npm install --no-package-lock', 'npm test'],
    ],
    'pnpm through Corepack': [
      { ...JEST, 'pnpm-lock.yaml': '' },
      [
        'corepack pnpm install --frozen-lockfile && mkdir -p node_modules/.bin && corepack enable --install-directory node_modules/.bin pnpm',
        'corepack pnpm test',
      ],
      without('pnpm'),
    ],
    'Yarn 1': [{ ...JEST, 'yarn.lock': '' }, ['yarn install --frozen-lockfile', 'yarn test']],
    'a later Yarn': [{ ...JEST, 'yarn.lock': '__metadata:\n' }, ['yarn install --immutable', 'yarn test']],
    'a later Yarn that the project does not bring': [
      { 'package.json': manifest({ test: 'jest' }, { packageManager: 'yarn@4.4.1' }), 'yarn.lock': '' },
      ['corepack yarn install --immutable', 'corepack yarn test'],
    ],
    Bun: [{ ...JEST, 'bun.lock': '' }, ['bun install --frozen-lockfile', 'bun run test']],
    'lint and type scripts': [
      { 'package.json': manifest({ test: 'jest', lint: 'eslint .', typecheck: 'tsc' }) },
      [undefined, 'npm test', 'npm run lint', 'npm run typecheck'],
    ],
    'scripts that fix or watch': [
      { 'package.json': manifest({ test: 'jest', lint: 'npm run fix', fix: 'eslint --fix .', tsc: 'tsc -w' }) },
      [undefined, 'npm test'],
    ],
    'a test script that lints': [
      { 'package.json': manifest({ test: 'npm run lint && jest', lint: 'eslint .' }) },
      [undefined, 'npm test'],
    ],
    'a workspace': [
      { 'package.json': '{}', 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '', 'a/package.json': JEST['package.json'] },
      ['pnpm install --frozen-lockfile', 'pnpm --recursive --no-bail run test'],
    ],
    uv: [UV, ['uv sync --frozen --compile-bytecode --group tests', 'uv run --no-sync pytest']],
    'uv’s default groups': [
      {
        'pyproject.toml':
          '[dependency-groups]\na = ["mypy"]\n[tool.uv]\ndefault-groups = ["a"]\n[tool.mypy]\nfiles = "src"',
        'uv.lock': '',
      },
      ['uv sync --frozen --compile-bytecode', 'uv run --no-sync pytest', 'uv run --no-sync python -m mypy'],
    ],
    'uv’s lockfile with no uv': [UV, [`${PIP} -e . 'pytest>=8'`, pytestIn('.venv')], without('uv')],
    'the user’s own environment': [
      UV,
      [undefined, pytestIn('venv')],
      { ...without('uv'), ownPython: 'venv/bin/python' },
    ],
    Poetry: [
      { 'pyproject.toml': '[tool.poetry]\n[tool.ruff]', 'poetry.lock': 'name = "ruff"', 'tests/test_a.py': '' },
      [
        'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction',
        pytestIn('.venv'),
        '.venv/bin/python -m ruff check --no-fix --output-format concise',
      ],
    ],
    'lists of requirements': [
      { 'requirements.txt': 'a', 'requirements-dev.txt': 'pytest', 'requirements-docs.txt': '', 'test_a.py': '' },
      [`${PIP} -r requirements.txt -r requirements-dev.txt`, pytestIn('.venv')],
    ],
    'pytest’s settings alone': [{ 'pytest.ini': '' }, [undefined, 'python3 -m pytest']],
    tox: [{ 'tox.ini': '[testenv]\ndeps = pytest', 'setup.py': '', 'tests/test_a.py': '' }, [undefined, 'tox -e py']],
    unittest: [{ 'tests/test_a.py': 'class A(TestCase):' }, [undefined, 'python3 -m unittest discover -s tests']],
    Go: [{ 'go.mod': '' }, [undefined, 'go test ./...', 'go vet ./...']],
    Rust: [
      { 'Cargo.toml': '[workspace]' },
      ['(cargo test --workspace --no-run || cargo build --workspace)', 'cargo test --workspace --no-fail-fast'],
    ],
    Maven: [{ 'pom.xml': '' }, [undefined, 'mvn --batch-mode --fail-at-end test']],
    'Gradle’s wrapper': [{ 'build.gradle.kts': '', gradlew: '' }, [undefined, 'bash gradlew --continue test']],
    Ruby: [
      { Gemfile: '', 'spec/a_spec.rb': '' },
      ['bundle config set --local path vendor/bundle && bundle install', 'bundle exec rspec'],
    ],
    'a script of tests': [{ 'package.json': '{}', 'test.sh': '' }, [undefined, 'bash test.sh']],
    Make: [{ Makefile: 'test: all' }, [undefined, 'make test']],
    'projects in folders': [
      {
        'my web/package.json': JEST['package.json'],
        'my web/package-lock.json': '',
        'api/pom.xml': '',
        'docs/go.mod': '',
      },
      ["cd 'my web' && npm ci", 'cd api && mvn --batch-mode --fail-at-end test', "cd 'my web' && npm test"],
    ],
  };
  for (const [name, [files, expected, machine]] of Object.entries(CASES)) {
    it(`are found for ${name}`, async () => assert.deepEqual(await found(files, machine), expected));
  }

  it('install a package of a workspace from its top', async () => {
    const files = { ...JEST, '../../pnpm-workspace.yaml': '', '../../pnpm-lock.yaml': '' };
    const expected = ['cd ../../ && pnpm install --frozen-lockfile', 'pnpm test'];
    assert.deepEqual(await found(files, without(), ['../', '../../']), expected);
  });

  it('use the Python that a set-up of the user’s own leaves', async () => {
    const checks = async (setUp?: string, files = {}) =>
      (await findChecks(treeOf({ ...UV, ...files }), without('uv'), setUp)).commands.join();

    assert.equal(await checks(''), 'python3 -m pytest');
    assert.equal(await checks('python3 -m venv venv'), pytestIn('venv'));
    assert.equal(await checks(undefined, { 'init.sh': 'pip install --user .' }), 'python3 -m pytest');
    assert.equal(await checks(`${PIP} -e . 'pytest>=8'`), pytestIn('.venv'));
  });

  it('name a program that the machine lacks', async () => {
    const { problem } = await findChecks(treeOf({ 'go.mod': '' }), without('go'));
    assert.equal(problem, 'This project is checked with go, which is not on the PATH. Install go.');
  });

  it('know what an install depends on, and what of it can be shared', async () => {
    const tree = treeOf({ 'tools/set-up.sh': 'cp ./a.cfg b', 'a.cfg': '', 'src/a.js': '' });
    const setUp = await givenSetUp('sh tools/set-up.sh', tree, without());
    const paths = ['tools/set-up.sh', 'a.cfg', '../yarn.lock', 'patches/a.patch', 'src/a.js'];

    assert.deepEqual(
      paths.filter((path) => !setUp.dependsOn(path)),
      ['src/a.js'],
    );
    assert.deepEqual(paths.filter(declaresDependencies), ['../yarn.lock']);
    assert.deepEqual(
      ['a/node_modules', '.venv', 'dist'].filter((path) => !setUp.isShared(path)),
      ['dist'],
    );
  });

  it('can run single test files', async () => {
    const cases: [Files, string[], string | undefined][] = [
      [JEST, ['a b.test.js', 'data.json'], "npx jest --coverage=false 'a b.test.js'"],
      [
        { 'package.json': manifest({ test: 'npm run a', a: "TZ='a b' nyc -r text mocha --require env --bail test/" }) },
        ['a.js'],
        "TZ='a b' npx mocha --require env a.js",
      ],
      [
        { 'package.json': manifest({ test: 'c8 node --test' }) },
        ["$(it's).js"],
        String.raw`node --test '$(it'\''s).js'`,
      ],
      [
        { 'a/package.json': manifest({ test: 'vitest' }) },
        ['a/b.test.ts'],
        'cd a && npx vitest run --coverage.enabled=false b.test.ts',
      ],
      [UV, ['tests/test_a.py'], 'uv run --no-sync pytest tests/test_a.py'],
      [{ 'go.mod': '' }, ['a/a_test.go', 'a/b_test.go'], 'go test ./a'],
      [{ 'Cargo.toml': '' }, ['tests/a.rs'], 'cargo test --no-fail-fast --test a'],
      [{ Makefile: 'test:' }, ['a_test.c'], undefined],
    ];
    for (const [files, tests, expected] of cases)
      assert.equal(await commandForTests(tests, treeOf(files), without()), expected);
  });
});
