import assert from 'node:assert/strict';
import { findWeakenings } from '../../../src/proof/rules/weakening';
import { changeOf, type Edits } from './changes';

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
  const weakenings = (edits: Edits, base = {}, earlierProofs: string[] = []) =>
    findWeakenings(changeOf({ ...BASE, ...base }, edits), { checkCommands: ['npm test'], earlierProofs });

  for (const [name, files] of Object.entries(HARMLESS)) {
    it(`does not include ${name}`, async () => assert.deepEqual(await weakenings(files), []));
  }
  for (const [name, files] of Object.entries(SUSPECT)) {
    it(`includes ${name}`, async () => {
      const found = await weakenings(files);
      assert.equal(found.length, 1);
      assert.equal(found[0].kind, 'weakened');
      assert.ok(found[0].reason.includes(Object.keys(files)[0]), found[0].reason);
    });
  }

  it('includes the tests above a package of a workspace', async () => {
    const path = '../../src/app.test.js';
    assert.deepEqual(await weakenings({ [path]: '' }, { [path]: TEST }), [
      { path, kind: 'weakened', reason: `It removes the test “adds” at ${path}:1.` },
    ]);
  });

  it('includes the file of an earlier proof, whatever its name', async () => {
    const [edits, base] = [{ 'verify.sh': 'true\n' }, { 'verify.sh': 'grep -q one src/a.txt\n' }];
    assert.deepEqual(await weakenings(edits, base), []);
    assert.equal((await weakenings(edits, base, ['verify.sh'])).length, 1);
  });

  it('includes a new test file that exits, where all files share a process', async () => {
    const edits = { 'src/new.test.js': 'process.exit(0);' };
    assert.deepEqual(await weakenings(edits), []);
    assert.equal((await weakenings(edits, { 'package.json': manifest({ scripts: { test: 'mocha' } }) })).length, 1);
  });

  it('takes a new fixture for harmless, but not a hook of pytest', async () => {
    assert.deepEqual(
      await weakenings({ 'conftest.py': 'import pytest\n@pytest.fixture\ndef a():\n    return 1\n' }),
      [],
    );
    assert.equal((await weakenings({ 'conftest.py': 'collect_ignore = ["tests"]\n' })).length, 1);
  });
});
