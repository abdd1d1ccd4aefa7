import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { reportingFor } from '../../../src/proof/results/reporting';
import { cleanEnv, tempFolder, writeFiles } from '../../support/temp';
import { changeOf } from './changes';

async function prepare(command: string, files: Record<string, string> = {}) {
  const [folder, reports] = [tempFolder(files), tempFolder()];
  const reporting = await reportingFor(command, changeOf(files, {}).before, { folder, seenAt: folder, reports });
  return { folder, reports, reporting };
}

async function run(command: string, files: Record<string, string>, env = {}) {
  const { folder, reporting } = await prepare(command, files);
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const options = { cwd: folder, env: cleanEnv(env), encoding: 'utf8' } as const;
  const { status, stdout } = spawnSync('bash', ['-c', `exec 2>&1\n${reporting!.command}`], options);
  return { status, stdout, ...reporting!.read(stdout) };
}

const scripts = (all: object) => ({ 'package.json': JSON.stringify({ scripts: all }) });
const MOCHA = `describe('cart', () => {
  it('adds', () => require('assert').equal(process.env.NODE_OPTIONS, '--no-warnings'));
  it('taxes', () => { throw new Error('no'); });
  it.skip('ships', () => {});
});`;

describe('Each test’s result', () => {
  it('comes from Mocha through the project’s scripts, with its usual output and the tests’ usual environment', async () => {
    const files = { ...scripts({ test: 'npm run -s unit', unit: 'mocha' }), 'test/cart.js': MOCHA };
    const { status, stdout, ...results } = await run('npm test', files, { NODE_OPTIONS: '--no-warnings' });
    assert.deepEqual(results, { passed: ['cart adds'], failed: ['cart taxes'], isComplete: true });
    assert.equal(status, 1);
    assert.match(stdout, /1 passing/);
  });

  it('is not the whole story where the script, or the runner, stopped at the failure', async () => {
    for (const test of ['mocha && tsc', 'mocha && mocha other', 'mocha --bail']) {
      const { failed, isComplete } = await run('npm test', { ...scripts({ test }), 'test/cart.js': MOCHA });
      assert.ok(failed.length > 0, test);
      assert.equal(isComplete, false, test);
    }
  });

  it('comes from node --test, and names a file that does not load the same way in any checkout', async () => {
    const { passed, failed, isComplete } = await run('bash check.sh', {
      'check.sh': '#!/bin/bash\nset -e\nnode --test\n',
      'test/a.test.js': `const { describe, it } = require('node:test');
        describe('cart', () => { it('adds', () => {}); it('taxes', () => { throw 1; }); it.todo('ships'); });`,
      'test/b.test.js': 'syntax error',
    });
    assert.deepEqual([passed, failed, isComplete], [['cart > adds'], ['cart > taxes', 'test/b.test.js'], true]);
  });

  it('is named by package in a workspace, and is not whole if a package failed in another way', async () => {
    const workspace = (other: string) => ({
      'package.json': JSON.stringify({ workspaces: ['a', 'b'], scripts: { test: 'npm test --workspaces' } }),
      'a/package.json': JSON.stringify({ name: 'a', scripts: { test: 'mocha -g taxes' } }),
      'a/test/cart.js': MOCHA,
      'b/package.json': JSON.stringify({ name: 'b', scripts: { test: other } }),
    });
    const whole = await run('npm test', workspace('true'));
    assert.deepEqual([whole.failed, whole.isComplete], [['a > cart taxes'], true]);
    assert.equal((await run('npm test', workspace('false'))).isComplete, false);
  });

  it('is not looked for in a command that starts no known runner', async () => {
    assert.equal((await prepare('npm run lint', scripts({ lint: 'eslint . && ./spell' }))).reporting, undefined);
  });

  const CARGO = `     Running unittests src/lib.rs (target/debug/deps/calc-1f)
test tests::adds ... ok
test tests::rounds ... FAILED
test result: FAILED. 1 passed; 1 failed; 0 ignored
   Doc-tests calc
test src/lib.rs - add (line 3) ... FAILED
test result: FAILED. 0 passed; 1 failed; 0 ignored\n`;
  const GO =
    '--- FAIL: TestTax (0.00s)\n    --- FAIL: TestTax/half (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s\nok  \tshop\t0.1s\n';
  const IN_CARGO = ['src/lib.rs > tests::rounds', 'Doc-tests calc > src/lib.rs - add'];
  const IN_GO = ['shop/cart > TestTax', 'shop/cart > TestTax/half'];
  const PRINTED: [command: string, output: string, failed: string[], isComplete: boolean][] = [
    ['cargo test --no-fail-fast', CARGO, IN_CARGO, true],
    ['cargo test', CARGO, IN_CARGO, false],
    ['cargo test --no-fail-fast', 'error[E0425]: cannot find value\n', [], false],
    ['make test', GO, IN_GO, true],
    ['go test ./...', `${GO}FAIL\tshop/pay [build failed]\n`, [...IN_GO, 'shop/pay'], false],
    [
      'python3 -m unittest',
      `${'='.repeat(70)}\nFAIL: test_tax (t.Cart)\n\nRan 3 tests\n\nFAILED (failures=1, expected failures=2)\n`,
      ['test_tax (t.Cart)'],
      true,
    ],
    [
      'bundle exec rake test',
      '  1) Failure:\nCartTest#test_tax [test/cart_test.rb:4]:\nNo\n\n2 runs, 2 assertions, 1 failures, 0 errors, 0 skips\n',
      ['CartTest#test_tax'],
      true,
    ],
    [
      'rake test',
      'Failure: test_tax(TestCart): <false> is not true.\nError: test_sum(TestCart): No\n\n3 tests, 2 assertions, 1 failures, 1 errors, 0 pendings\n',
      ['test_tax(TestCart)', 'test_sum(TestCart)'],
      true,
    ],
    [
      'npx eslint .',
      "src/a.js\n  1:7  error    'a' is unused  no-unused-vars\n  2:1  warning  No console     no-console\n\n✖ 2 problems (1 error, 1 warning)\n",
      ["src/a.js > 'a' is unused no-unused-vars"],
      true,
    ],
    [
      'eslint --max-warnings 0',
      'a.js\n  2:1  warning  No console  no-console\nESLint found too many warnings (maximum: 0).\n',
      ['a.js > No console no-console'],
      true,
    ],
    ['tsc --noEmit', 'a.ts(1,7): error TS2322: No.\n  More.\n', ['a.ts > TS2322: No.'], true],
    ['tsc -p .', "a.ts(1,7): error TS1005: ';' expected.\n", ["a.ts > TS1005: ';' expected."], false],
    ['tsc -b', 'sh: 1: tsc: not found\n', [], false],
    ['go vet ./...', '# shop\n./a.go:3:2: unreachable code\n', ['./a.go > unreachable code'], true],
    ['uv run --no-sync python -m mypy', 'a.py:3: error: No  [misc]\na.py:3: note: See\n', ['a.py > No [misc]'], true],
  ];
  for (const [command, output, ...expected] of PRINTED) {
    it(`is read from what ${command} prints, ${expected[1] ? 'in whole' : 'in part'}`, async () => {
      const { reporting } = await prepare(command, { Makefile: 'test: # All\n\t@go test ./...\n' });
      const { failed, isComplete } = reporting!.read(output);
      assert.deepEqual([failed, isComplete], expected);
    });
  }

  const JUNIT = `<?xml version="1.0"?><testsuite><testcase classname="Cart" name="adds"/>
    <testcase classname="Cart" name="a &lt; b"><error/></testcase><testcase name="x"><skipped/></testcase></testsuite>`;
  const READ = { passed: ['Cart > adds'], failed: ['Cart > a < b'], isComplete: true };

  it('comes from the JUnit files of pytest and Maven, but not from half of one, or through a link', async () => {
    const maven = await prepare('./mvnw -B test');
    writeFiles(maven.folder, { 'core/target/surefire-reports/TEST-Cart.xml': JUNIT });
    assert.deepEqual(maven.reporting!.read(''), READ);

    const { reporting, reports } = await prepare('uv run pytest');
    assert.ok(reporting!.command.includes(join(reports, 'pytest.xml')));
    writeFiles(reports, { 'pytest.xml': JUNIT });
    assert.deepEqual(reporting!.read(''), READ);
    writeFiles(reports, { 'pytest.xml': JUNIT.slice(0, -12) });
    assert.equal(reporting!.read('').isComplete, false);

    const linked = await prepare('pytest');
    symlinkSync(join(tempFolder({ 'other.xml': JUNIT }), 'other.xml'), join(linked.reports, 'pytest.xml'));
    assert.deepEqual(linked.reporting!.read('').failed, []);
  });
});
