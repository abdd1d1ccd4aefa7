import fc from 'fast-check';
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readChecks } from '../../../src/browser/checks/check-files';
import { formatCheck, parseCheck } from '../../../src/browser/checks/check-format';
import { tempFolder } from '../../support/temp';

const head = 'version: 1\nserve: npm start\n';
const withSteps = (...steps) => `${head}steps:\n${steps.map((step) => `  - ${step}\n`).join('')}`;
const source = withSteps(
  'open: /',
  'type: 007\n    into: textbox "Café"',
  'expect: 1.50 # the total',
  'expect_no: null',
);
const check = {
  serve: 'npm start',
  port: undefined,
  origins: [],
  steps: [{ open: '/' }, { type: '007', into: 'textbox "Café"' }, { expect: '1.50' }, { expect_no: 'null' }],
};
const read = (files) =>
  readChecks(
    tempFolder(
      Object.fromEntries(Object.entries(files).map(([name, content]) => [`.throughline/checks/${name}`, content])),
    ),
  );

describe('check files', () => {
  it('reads values as they were typed, however the file was saved', async () => {
    const saved = await read({
      'plain.yaml': source,
      'windows.YML': `\ufeff${source.replaceAll('\n', '\r\n')}`,
      'wide.yaml': Buffer.from(`\ufeff${source}`, 'utf16le'),
      'marked.yaml': `---\n# Adds a task\n\n${source.trimEnd()}  `,
      'pasted.yaml': `\`\`\`yaml\r${source.replaceAll(' ', '\u00a0').replaceAll('\n', '\r')}\`\`\``,
      'README.md': 'Not a check',
    });
    assert.deepEqual(
      saved.map((it) => it.check ?? it.problem),
      Array(5).fill(check),
    );
  });

  it('reads back whatever text it wrote', () => {
    const awkward = fc.constantFrom(
      '#',
      ' #',
      ': ',
      '- ',
      '"',
      "'",
      '\n',
      '\t',
      '\\',
      '*',
      '&',
      '!',
      'null',
      '1e3',
      'é',
      ' ',
      '{',
      '|',
    );
    const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: 'grapheme', maxLength: 2 })) });
    fc.assert(
      fc.property(
        text,
        text.filter((it) => it.trim() !== ''),
        (typed, shown) => {
          const steps = [{ open: '/' }, { type: typed, into: 'textbox' }, { expect: shown.trim() }];
          const written = { serve: 'npm start', port: 3000, origins: ['https://cdn.example.com'], steps };
          assert.deepEqual(parseCheck(formatCheck(written)), written);
        },
      ),
      { seed: 5, numRuns: 300 },
    );
  });

  const mistakes: [string, string, RegExp][] = [
    ['an empty file', '', /A check has version, serve and steps/],
    ['no expectation', withSteps('open: /', 'click: Add'), /cannot fail/],
    ['only the absence of text', withSteps('open: /', 'expect_no: Error'), /cannot fail/],
    ['an empty expectation', withSteps('open: /', 'expect: " "'), /Line 5: .*(empty|text)/],
    ['no page', withSteps('expect: Hello'), /first step must open/],
    ['no command', source.replace('serve: npm start\n', ''), /serve is missing.*npm start/],
    ['a newer version', source.replace('version: 1', 'version: 2\nviewport: phone'), /Line 1: .*newer Throughline/],
    ['a misspelt step', withSteps('open: /', 'expcet: Hello'), /Line 5: a step must be one of/],
    ['a misspelt field', `prot: 3000\n${source}`, /"prot"/],
    ['a forgotten dash', withSteps('open: /\n    expect: Hello'), /Line 4: a step must be one of/],
    ['text that YAML takes for a comment', withSteps('open: /', 'expect: Order #12'), /Line 5: a # starts a comment/],
    ['text with a colon', withSteps('open: /', 'expect: Total: 3'), /Line 5: .*[Qq]uote/],
    ['text that YAML takes for a tag', withSteps('open: /', 'expect: !important note'), /Line 5: /],
    ['text that YAML takes for an anchor', withSteps('open: /', 'expect: &more here'), /Line 5: .*[Qq]uote/],
    ['text that YAML takes for an alias', withSteps('open: /', 'expect: *required'), /Line 5: .*[Qq]uote/],
    ['tabs', source.replaceAll('  - ', '\t- '), /Line 4: .*Tabs/],
    ['a bad port', `port: 70000\n${source}`, /Line 1: port must be a number/],
    ['a file', withSteps('open: file:///notes.txt', 'expect: a'), /must be a path in the app/],
    ['another host as a path', withSteps('open: //example.com', 'expect: a'), /must be a path in the app/],
    [
      'an unlisted origin',
      withSteps('open: https://example.com/a', 'expect: a'),
      /https:\/\/example.com under origins/,
    ],
    ['whichever server has some port', withSteps('open: http://localhost:3000/a', 'expect: a'), /Open \/a instead/],
  ];
  for (const [mistake, text, message] of mistakes) {
    it(`refuses ${mistake}, naming the cause`, () => assert.throws(() => parseCheck(text), message));
  }

  it('lists a broken, huge or linked file as a problem, beside the good ones', async () => {
    const saved = await read({ 'a.yaml': 'steps: [', 'b.yaml': source, 'c.yaml': source + '#'.repeat(100_000) });
    symlinkSync(saved[1].file, join(saved[1].file, '..', 'd.yaml'));
    const [a, b, c, d] = await readChecks(saved[0].root);
    assert.match(a.problem, /not valid YAML/);
    assert.deepEqual(b.check, check);
    assert.match(c.problem, /under 100 KB/);
    assert.match(d.problem, /not a link/);
  });

  it('finds none in a project that has none', async () => assert.deepEqual(await readChecks(tempFolder()), []));
});
