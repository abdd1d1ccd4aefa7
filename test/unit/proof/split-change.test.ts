import assert from 'node:assert/strict';
import { splitChange } from '../../../src/proof/rules/change';
import { changeOf, type Edits, PYTHON, RUST, VITEST } from './changes';

const split = (base: Record<string, string>, edits: Edits, named: string[] = []) =>
  splitChange(changeOf(base, edits), named);

type Case = [path: string, before: string | undefined, after: string | null];
const SAME: Record<string, Case> = {
  'a TODO comment': ['a.js', 'run();\n', '// TODO: more\nrun(); /* soon */\n'],
  'a comment after a pattern with a quote': ['a.js', "a(/'/);\nb('');\n", "a(/'/); // it's\nb('');\n"],
  'a comment in Python': ['a.py', 'run()\n', 'run()  # TODO\n'],
  'a docstring': ['a.py', 'def a():\n    run()\n', 'def a():\n    """TODO"""\n    run()\n'],
  'a comment in a script': ['bin/go', '#!/bin/sh\nrun\n', '#!/bin/sh\n# TODO\nrun\n'],
  'a comment in a page': ['a.html', '<p>a</p>\n', '<!-- TODO -->\n<p>a</p>\n'],
  'white space': ['a.ts', 'if (a) { run(a,b); }\n', 'if (a) {\r\n  run(\r\n    a,\r\n    b\r\n  );\r\n}\r\n'],
  docs: ['docs/use.md', 'a\n', 'b\n'],
  'an empty file': ['src/new.js', undefined, '\n'],
  'a new file with only a comment': ['src/new.py', undefined, '# TODO\n'],
  'a test': ['a.test.js', undefined, 'run();\n'],
  'a test inside source': ['src/lib.rs', RUST, RUST.replace('1), 2', '2), 3')],
};
const DIFFERENT: Record<string, Case> = {
  'slashes in a string': ['a.js', "get('http://a');\n", "get('http://b');\n"],
  'white space in a string': ['a.js', 'say(`a b`);\n', 'say(`a  b`);\n'],
  'an attribute in Rust': ['a.rs', 'struct A;\n', '#[derive(Debug)]\nstruct A;\n'],
  'a definition in C': ['a.c', '#define A 1\n', '#define A 2\n'],
  'a build tag': ['a.go', 'package a\n', '//go:build linux\npackage a\n'],
  'a shebang': ['a.sh', '#!/bin/sh\nrun\n', '#!/bin/bash\nrun\n'],
  'indentation in Python': ['a.py', 'if a:\n    b()\nc()\n', 'if a:\n    b()\n    c()\n'],
  'a statement that moves out of a callback': [
    'a.js',
    'f(() => { a(); b(); }, () => { c(); });',
    'f(() => { a(); }, () => { b(); c(); });',
  ],
  'a text file': ['src/a.txt', 'one\n', '# one\n'],
  'a page that the program reads': ['src/prompts/a.md', 'one\n', 'two\n'],
  'a binary file': ['a.png', '\0a', '\0b'],
  'a deleted file': ['a.js', 'run();\n', null],
  'a mode': ['a.sh', 'run\n', 'run\n'],
};

describe('The parts of a change', () => {
  for (const [cases, expected] of [
    [SAME, false],
    [DIFFERENT, true],
  ] as const) {
    for (const [name, [path, before, after]] of Object.entries(cases)) {
      it(`${expected ? 'change' : 'keep'} behaviour with ${name}`, async () => {
        const parts = await split(before === undefined ? {} : { [path]: before }, { [path]: after });
        assert.equal(parts.changesBehaviour, expected);
      });
    }
  }

  it('have tests by place, by contents and by being named, and the other new files as sources', async () => {
    const tests = {
      'src/test/java/Help.java': 'class Help {}',
      'testdata/a.txt': 'a',
      '.throughline/checks/home.yaml': 'steps: []',
      'sums.js': "it('adds', () => { assert(add); });",
      'verify.sh': 'true',
    };
    assert.deepEqual(
      await split({ 'a.test.js': '' }, { ...tests, 'a.test.js': null, 'src/Latest.java': 'class Latest {}' }, [
        'verify.sh',
      ]),
      {
        tests: Object.keys(tests).map((path) => ({ path })),
        newSources: ['src/Latest.java'],
        changesBehaviour: true,
      },
    );
  });

  for (const [path, text] of Object.entries({ 'src/lib.rs': RUST, 'calc.py': PYTHON, 'src/add.ts': VITEST })) {
    it(`put the work’s tests into the base’s ${path}`, async () => {
      const base = text.replace('a + b', 'a - b').replace('add(1, 1)', 'add(2, 0)').replace('add(2, 2)', 'add(4, 0)');
      const { tests, changesBehaviour } = await split({ [path]: base }, { [path]: text }, [path]);
      const linesOf = (it = '') => it.split('\n').filter((line) => line && line !== 'import unittest');

      assert.equal(changesBehaviour, true);
      assert.deepEqual(linesOf(tests[0].text), linesOf(text.replace('a + b', 'a - b')));
    });
  }

  it('declare a new Rust module on the base, which has only its tests', async () => {
    const { tests } = await split({ 'src/lib.rs': '' }, { 'src/lib.rs': 'pub mod add;\n', 'src/add.rs': RUST });
    assert.equal(tests[0].text?.trim(), 'mod add;');
    assert.equal(tests[1].text, RUST.replace(/pub fn[^]*?\n}\n/, ''));
  });
});
