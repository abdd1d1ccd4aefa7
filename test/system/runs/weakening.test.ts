import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { openProjectGit } from '../../../src/git/project-git';
import { findCheckCommand, findSetUpCommand } from '../../../src/runs/working/commands';
import { findWeakenings } from '../../../src/runs/working/weakening';
import { cleanEnv, git, gitRepository, tempFolder, writeFiles } from '../../support/temp';

const scripts = {
  test: 'npm run lint && node scripts/run.js && sh scripts/more.sh',
  lint: 'tsc -p . && eslint src/app.js',
  start: 'node src/app.js',
};
const manifest = (changes: object) => JSON.stringify({ scripts, ...changes });
const TEST = "it('adds', () => {\n  assert(add(1, 1) === 2);\n});";
const BASE = {
  'package.json': manifest({}),
  'scripts/run.js': 'run();\n',
  'scripts/more.sh': 'node scripts/deep.js\n',
  'scripts/deep.js': 'run();\n',
  'scripts/deploy.sh': 'deploy\n',
  'src/app.js': 'one\n',
  'src/app.test.js': TEST,
  'pkg/add_test.go': 'one\ntwo\n',
  'tests/data.bin': '\0one',
  'pyproject.toml': '[project]\nname = "a"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  'init.sh': 'npm ci\n',
  'tsconfig.json': '{}',
  '.throughline/checks/home.yaml': 'steps:\n  - expect: Hello\n',
};

/** A null deletes the file. */
const HARMLESS = {
  'changing the code, even a file that the linter names': { 'src/app.js': 'two\n' },
  'a new test file': { 'src/new.test.js': TEST },
  'lines added to a test that had no final line break': { 'src/app.test.js': `import x;\n${TEST}\nit('more');\n` },
  'other line ends in a test': { 'pkg/add_test.go': 'one\r\ntwo\r\n' },
  'a dependency and a script that the check does not run': {
    'package.json': manifest({ dependencies: { a: '1' }, scripts: { ...scripts, start: 'x', dev: 'y' } }),
  },
  'a Python dependency': { 'pyproject.toml': BASE['pyproject.toml'].replace('name', 'dependencies = ["b"]\nname') },
  'one more install in init.sh': { 'init.sh': 'npm ci\npip install b\n' },
  'a script that the check does not run': { 'scripts/deploy.sh': 'other\n' },
};
const SUSPECT = {
  'a changed assertion': { 'src/app.test.js': TEST.replace('=== 2', '> 0') },
  'a removed line': { 'pkg/add_test.go': 'one\n' },
  'a deleted test': { 'src/app.test.js': null },
  'a renamed test': { 'src/app.test.js': null, 'src/app.off.js': TEST },
  'changed test data': { 'tests/data.bin': '\0two' },
  'an added test that runs alone': { 'src/app.test.js': `${TEST}\nit.only('mine');` },
  'a new test file that runs alone': { 'src/new.test.js': "describe.only('mine');" },
  'an added early return': { 'src/app.test.js': TEST.replace('  assert', '  return;\n  assert') },
  'a test wrapped in a comment': { 'src/app.test.js': `/*\n${TEST}\n*/` },
  'a changed browser check': { '.throughline/checks/home.yaml': 'steps:\n  - expect: H\n' },
  'a changed test script': { 'package.json': manifest({ scripts: { ...scripts, test: 'true' } }) },
  'a changed script that the test script calls': {
    'package.json': manifest({ scripts: { ...scripts, lint: 'true' } }),
  },
  'a new pretest script': { 'package.json': manifest({ scripts: { ...scripts, pretest: 'rm src/*.test.js' } }) },
  'new settings for the test runner': { 'package.json': manifest({ jest: { testMatch: [] } }) },
  'a new configuration file': { '.mocharc.json': '{ "ignore": "**" }' },
  'a line added to a file that the check runs': { 'scripts/run.js': 'process.exit(0);\nrun();\n' },
  'a file that a shell script of the check runs': { 'scripts/deep.js': '' },
  'the settings of a program that the check runs': { 'tsconfig.json': '{ "files": [] }' },
  'pytest’s settings': { 'pyproject.toml': BASE['pyproject.toml'].replace('-q', '-k nothing') },
  'a check script that the next run would prefer': { 'check.sh': 'true\n' },
  'a rewritten init.sh': { 'init.sh': 'true\n' },
};

describe('Work that changes what it is judged by', () => {
  let folder: string;
  let repository;

  before(async () => {
    folder = gitRepository(BASE);
    repository = await openProjectGit({ root: folder, worktrees: tempFolder(), env: cleanEnv() });
    git(folder, 'switch', '--detach');
  });

  function commitOn(base: string, files: Record<string, string | null>) {
    git(folder, 'reset', '--hard', base);
    for (const [path, text] of Object.entries(files)) {
      if (text === null) rmSync(join(folder, path));
      else writeFiles(folder, { [path]: text });
    }
    git(folder, 'add', '--all');
    git(folder, 'commit', '--allow-empty', '-m', 'Change');
    return 'HEAD';
  }

  async function weakenings(files: Record<string, string | null>) {
    const comparison = { git: repository, base: 'main', commit: commitOn('main', files), checkCommand: 'npm test' };
    return findWeakenings(comparison, await repository.changes('main', 'HEAD'));
  }

  for (const [name, files] of Object.entries(HARMLESS)) {
    it(`does not include ${name}`, async () => assert.deepEqual(await weakenings(files), []));
  }
  for (const [name, files] of Object.entries(SUSPECT)) {
    it(`includes ${name}`, async () => {
      const found = await weakenings(files);
      assert.equal(found.length, 1);
      assert.ok(found[0].includes(Object.keys(files)[0]), found[0]);
    });
  }

  it('is judged by commands that are found from the project’s files', async () => {
    const cases = [
      [{}, 'bash init.sh', 'npm test'],
      [{ 'check.sh': '', 'init.sh': null }, undefined, 'bash check.sh'],
      [{ 'init.sh': null, 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
      [
        { 'init.sh': null, 'package.json': `\ufeff${manifest({ devDependencies: {} })}` },
        'npm install --no-package-lock',
        'npm test',
      ],
      [{ 'package.json': null }, 'bash init.sh', 'python3 -m pytest'],
      [
        { 'package.json': '{ "scripts": { "test": "echo \\"Error: no test specified\\"" } }', 'pyproject.toml': null },
        'bash init.sh',
        undefined,
      ],
    ] as const;
    for (const [files, ...expected] of cases) {
      const commit = commitOn('main', files);
      assert.deepEqual(
        [await findSetUpCommand(repository, commit), await findCheckCommand(repository, commit)],
        expected,
      );
    }
  });

  it('includes the tests above a package of a workspace, which is installed from the top', async () => {
    const base = git(
      folder,
      'rev-parse',
      commitOn('main', { 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '', 'apps/web/package.json': manifest({}) }),
    );
    const commit = commitOn(base, { 'src/app.test.js': '' });
    const web = (await openProjectGit({ root: join(folder, 'apps/web'), worktrees: tempFolder(), env: cleanEnv() }))!;

    const found = await findWeakenings(
      { git: web, base, commit, checkCommand: 'pnpm test' },
      await web.changes(base, commit),
    );

    assert.deepEqual(found, ['It removes or changes lines of ../../src/app.test.js.']);
    assert.equal(await findSetUpCommand(web, base), 'cd ../../ && pnpm install --frozen-lockfile');
    assert.equal(await findCheckCommand(web, base), 'pnpm test');
  });
});
