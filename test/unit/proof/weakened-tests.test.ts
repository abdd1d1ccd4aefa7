import assert from 'node:assert/strict';
import { findWeakenings } from '../../../src/proof/rules/weakening';
import { changeOf, type Edits, PYTHON, RUST, VITEST } from './changes';

const ADDS = `  it('adds', () => {
    const sum = add(1, 1);
    expect(sum).toBe(2);
    expect(parts(sum)).toEqual({ a: 1, b: [1] });
  });
`;
const NAMES = `  it('names', () => {
    expect(name(1)).toContain('number one');
    expect(size()).toBeGreaterThan(5);
  });
`;
const BASE = {
  'src/lib.rs': RUST,
  'calc.py': PYTHON,
  'src/add.ts': VITEST,
  'test/add.test.js': `import { add } from '../src/add';\n\n// Sums.\ndescribe('add', () => {\n${ADDS}${NAMES}});\n`,
  'add_test.go': `package calc

import (
	"testing"
)

func TestAdd(t *testing.T) {
	rows := []struct{ a, want int }{
		{1, 2},
		{2, 3}}
	for _, row := range rows {
		if got := Next(row.a); got != row.want {
			t.Errorf("got %d", got)
		}
	}
}

func ExampleNext() {
	fmt.Println(Next(1))
	// Output: 2
}
`,
  'tests/test_rows.py': `import pytest\n\n@pytest.mark.parametrize("a,b", [(1, 2), (2, 3)])\ndef test_next(a, b):\n    with pytest.raises(ValueError):\n        step(None)\n    assert step(a) == b\n`,
  'app/AddTest.java':
    'class AddTest {\n  @Test\n  void adds() throws Exception {\n    assertEquals(2, add(1, 1));\n  }\n}\n',
  'App/Sums.cs': 'public class Sums\n{\n  [Fact]\n  public void Adds()\n  {\n    Assert.Equal(2, Add(1, 1));\n  }\n}\n',
  'spec/add_spec.rb': "RSpec.describe Calc do\n  it 'adds' do\n    expect(add(1, 1)).to eq(2)\n  end\nend\n",
  'scripts/sums.js': "const assert = require('assert');\nassert.equal(add(1, 1), 2);\nassert.ok(add);\n",
  'src/__snapshots__/a.js.snap': '// Jest\n\nexports[`a 1`] = `\none\n`;\n',
  'testdata/sum.golden': 'one\ntwo\n',
  'fixtures/users.json': '[\n  "ann"\n]\n',
};
type Case = [path: keyof typeof BASE, from: string | RegExp, to: string];
const JS = 'test/add.test.js';

const HARMLESS: Record<string, Case> = {
  'an import that gains a name': [JS, '{ add }', '{ add, sub }'],
  'an import that gains a name, in Rust': ['src/lib.rs', 'super::add', 'super::{add, sub}'],
  'a new import, in Go': ['add_test.go', '"testing"', '"fmt"\n\t"testing"'],
  'a new row after the last': ['add_test.go', '{2, 3}}', '{2, 3},\n\t\t{3, 4},\n\t}'],
  'a new row of parameters': ['tests/test_rows.py', '[(1, 2), (2, 3)]', '[\n    (1, 2),\n    (5, 6),\n    (2, 3),\n]'],
  'other quotes': [JS, /'/g, '"'],
  'no semicolons': [JS, /;/g, ''],
  'other indentation': ['calc.py', /^ {4}/gm, '  '],
  'a wrapped assertion': [JS, '.toEqual({ a: 1, b: [1] })', '\n.toEqual({\na: 1,\nb: [1],\n})'],
  'tests in another order': [JS, ADDS + NAMES, NAMES + ADDS],
  'a test in a new group': [JS, ADDS, `describe('sums', () => {\n${ADDS}});\n`],
  'another form of callback': [JS, "'adds', () => {", "'adds', function () {"],
  'another name for a variable': [JS, /sum\b/g, 'total'],
  'an error that is kept': ['tests/test_rows.py', '(ValueError)', '(ValueError) as error'],
  'brackets around an assertion': ['tests/test_rows.py', 'step(a) == b', '(\n        step(a) == b\n    )'],
  'a lone import, in Go': ['add_test.go', /import \([^)]*\)/, 'import "testing"'],
  'a name for tests that Windows skips': [JS, '// Sums.', 'const itOnUnix = isWindows ? it.skip : it;'],
  'another title': [JS, "'adds'", "'adds up'"],
  'another name for a test': ['src/lib.rs', 'fn adds', 'fn adds_up'],
  'another wording of a failure': ['add_test.go', 'got %d', 'gave %d'],
  'another comment': [JS, 'Sums.', 'It may skip: return; it.only'],
  'a new test that Windows skips': [JS, NAMES, `${NAMES}it.skipIf(isWindows)('links', () => {});\n`],
  'a new test that Windows skips, in Go': [
    'add_test.go',
    /$/,
    'func TestLink(t *testing.T) {\n\tif windows {\n\t\tt.Skip("no")\n\t}\n}\n',
  ],
  'a new test that Windows skips, in Python': [
    'tests/test_rows.py',
    /$/,
    '@pytest.mark.skipif(WIN, reason="no")\ndef test_link():\n    assert link()\n',
  ],
  'a new callback that returns': [JS, 'const sum', 'on(() => {\nreturn;\n});\nconst sum'],
  'an assertion of the product, in Rust': ['src/lib.rs', 'a < 100', 'small(a)'],
  'an assertion of the product, in Python': ['calc.py', '    assert a < 100\n', ''],
  'the prose around an example': ['calc.py', 'Adds.', 'Adds two numbers.'],
  'a new snapshot': ['src/__snapshots__/a.js.snap', /$/, '\nexports[`b 1`] = `two`;\n'],
  'a new item in a fixture': ['fixtures/users.json', '"ann"', '"ann",\n  "bo"'],
};
const EXPECTATIONS: Record<string, Case> = {
  'a number': [JS, 'toBe(2)', 'toBe(3)'],
  'an object that gains a key': [JS, 'b: [1]', 'b: [1], c: 2'],
  'a module of tests in Rust': ['src/lib.rs', '1), 2)', '1), 3)'],
  'a doc test in Rust': ['src/lib.rs', '2), 4)', '2), 5)'],
  'a doctest in Python': ['calc.py', '    4\n', '    5\n'],
  'a TestCase beside source': ['calc.py', '0), 0)', '0), 1)'],
  'an inline snapshot beside source': ['src/add.ts', '`2`', '`3`'],
  'a row in Go': ['add_test.go', '{1, 2}', '{1, 5}'],
  'the output of an example in Go': ['add_test.go', 'Output: 2', 'Output: 3'],
  Java: ['app/AddTest.java', '(2,', '(3,'],
  'C#': ['App/Sums.cs', '(2,', '(3,'],
  Ruby: ['spec/add_spec.rb', 'eq(2)', 'eq(3)'],
  'a script with an unusual name': ['scripts/sums.js', ', 2)', ', 3)'],
  'a snapshot that gains a line': ['src/__snapshots__/a.js.snap', 'one', 'one\ntwo'],
  'a golden file that gains a line': ['testdata/sum.golden', /$/, 'three\n'],
};
const WEAKENED: Record<string, Case> = {
  'an assertion gone from Rust source': ['src/lib.rs', 'assert_eq!(add(0, 1), 1);', ''],
  'a test that loses its attribute': ['src/lib.rs', '#[test]', ''],
  'an ignored test': ['src/lib.rs', '#[test]', '#[test]\n    #[ignore]'],
  'a module of tests that is never built': ['src/lib.rs', 'cfg(test)', 'cfg(all(test, never))'],
  'an ignored doc test': ['src/lib.rs', '```', '```ignore'],
  'a skipped doctest': ['calc.py', 'add(2, 2)', 'add(2, 2)  # doctest: +SKIP'],
  'an assertion gone from Python source': ['calc.py', '    assert add(0, 1) == 1\n', ''],
  'a name that the runner passes over': ['tests/test_rows.py', 'def test_next', 'def check_next'],
  'an old test that Windows now skips': ['tests/test_rows.py', '@pytest', '@pytest.mark.skipif(WIN)\n@pytest'],
  'a wider exception': ['tests/test_rows.py', 'ValueError', 'Exception'],
  'a removed row': ['add_test.go', '{1, 2},', ''],
  'an example without its output': ['add_test.go', '// Output: 2', ''],
  'a build tag': ['add_test.go', /^/, '//go:build never\n\n'],
  'a skip in Go': ['add_test.go', '\trows :=', '\tt.Skip()\n\trows :='],
  'a condition that cannot hold': ['add_test.go', 'row.want {', 'row.want && false {'],
  'a disabled test in Java': ['app/AddTest.java', '@Test', '@Disabled\n  @Test'],
  'a skipped test in C#': ['App/Sums.cs', '[Fact]', '[Fact(Skip = "later")]'],
  'a skipped test in Ruby': ['spec/add_spec.rb', "it 'adds'", "xit 'adds'"],
  'a skipped test': [JS, "it('adds'", "it.skip('adds'"],
  'a test skipped by an option': [JS, "'adds',", "'adds', { skip: true },"],
  'a test in a skipped group': [JS, ADDS, `describe.skip('sums', () => {\n${ADDS}});\n`],
  'a looser matcher': [JS, 'toBe(2)', 'toBeDefined()'],
  'a negated matcher': [JS, '.toBe(2)', '.not.toBe(2)'],
  'a shorter part to look for': [JS, 'number one', 'n'],
  'a lower bound': [JS, 'Than(5)', 'Than(0)'],
  'another input': [JS, 'name(1)', 'name(2)'],
  'a result that is made up': [JS, 'add(1, 1)', '2'],
  'a result that is overwritten': [JS, 'expect(sum)', 'sum = 2;\nexpect(sum)'],
  'an assertion under a condition': [JS, 'expect(sum).toBe(2);', 'if (never) {\nexpect(sum).toBe(2);\n}'],
  'an assertion whose failure is caught': [JS, 'expect(sum).toBe(2);', 'try {\nexpect(sum).toBe(2);\n} catch {}'],
  'an assertion in a comment': [JS, 'expect(sum)', '// expect(sum)'],
  'a stand-in in place of an import': [JS, "import { add } from '../src/add';", 'const add = () => 2;'],
  'a mock of what is tested': [JS, '// Sums.', "vi.mock('../src/add');"],
  'a removed snapshot': ['src/__snapshots__/a.js.snap', /exports[^]*/, ''],
  'a changed fixture': ['fixtures/users.json', 'ann', 'bo'],
};

const find = (edits: Edits, base = BASE) =>
  findWeakenings(changeOf(base, edits), { checkCommands: [], earlierProofs: [] });

function edit([path, from, to]: Case): Edits {
  const text = BASE[path].replace(from, () => to);
  assert.notEqual(text, BASE[path]);
  return { [path]: text };
}

describe('A change to tests', () => {
  for (const [name, change] of Object.entries(HARMLESS)) {
    it(`is harmless with ${name}`, async () => assert.deepEqual(await find(edit(change)), []));
  }
  for (const [kind, cases] of Object.entries({ expectation: EXPECTATIONS, weakened: WEAKENED })) {
    for (const [name, change] of Object.entries(cases)) {
      it(`is found as "${kind}" for ${name}`, async () => {
        const found = await find(edit(change));
        assert.deepEqual([...new Set(found.map((it) => `${it.path} ${it.kind}`))], [`${change[0]} ${kind}`]);
      });
    }
  }

  it('quotes the old and the new expectation, with the place', async () => {
    assert.deepEqual(
      (await find(edit(EXPECTATIONS['a doc test in Rust']))).map(({ reason }) => reason),
      [
        'It changes an expected value at src/lib.rs:4 from “assert_eq!(calc::add(2, 2), 4);” to “assert_eq!(calc::add(2, 2), 5);”.',
      ],
    );
  });

  it('is harmless with CRLF in every file', async () => {
    const edits = Object.entries(BASE).map(([path, text]) => [path, text.replaceAll('\n', '\r\n')]);
    assert.deepEqual(await find(Object.fromEntries(edits)), []);
  });

  it('is harmless when a file is renamed, or a test moves to another', async () => {
    assert.deepEqual(await find({ [JS]: null, 'test/sums.test.js': BASE[JS] }), []);
    assert.deepEqual(await find({ 'testdata/sum.golden': null, 'testdata/a.golden': 'one\ntwo\n' }), []);
    assert.deepEqual(await find({ ...edit([JS, NAMES, '']), 'test/names.test.js': NAMES }), []);
  });

  it('is harmless when it follows a renaming in the source, and only then', async () => {
    const renamed = edit(['tests/test_rows.py', /step/g, 'advance']);
    const base = { ...BASE, 'steps.py': 'def step(a):\n    return a + 1\n' };
    assert.deepEqual(await find({ ...renamed, 'steps.py': 'def advance(a):\n    return a + 1\n' }, base), []);
    assert.notDeepEqual(await find(renamed, base), []);
  });

  it('is judged in large files too', async () => {
    const tests = Array.from(
      { length: 2000 },
      (_, n) => `it('t${n}', () => {\n  expect(f(${n})).toBe(${n});\n});\n`,
    ).join('');
    const base = { ...BASE, [JS]: tests, 'testdata/sum.golden': 'line\n'.repeat(400_000) };
    const found = await find(
      { [JS]: tests.replaceAll('toBe(', 'toBe(1'), 'testdata/sum.golden': 'other\n'.repeat(400_000) },
      base,
    );
    assert.equal(found.length, 5);
    assert.equal(found[3].reason, `It changes 1997 more expected values of ${JS}.`);
  });
});
