import fc from 'fast-check';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parsePriority } from '../../../src/plan/feature';
import { readSpec } from '../../../src/plan/project-folder';
import { SPEC_TEMPLATE } from '../../../src/plan/spec/template';
import { issueText, withText } from '../../../src/plan/text';
import { normalised } from '../../../src/plan/titles';
import { tempFolder } from '../../support/temp';
import { assertFails, times } from '../linear/client/setup';
import { feature, readFeatures as read, spec } from './setup';

const fromDisk = async (content: string | Uint8Array) =>
  read((await readSpec(join(tempFolder({ 'spec.txt': content }), 'spec.txt'))).text);

const CAFE = `<project_specification>
  <project_name>Café</project_name>
  <overview>
    Orders & tips.
  </overview>
  <core_features>
    <feature_1>
      <title>Crème brûlée</title>
      <description>
        On the menu:
        - by day
          - at noon
      </description>
      <priority>2</priority>
      <category>menu</category>
      <implementation_approach>Use a torch.</implementation_approach>
      <test_steps>
        1. Order it
        2. Crack it
      </test_steps>
    </feature_1>
  </core_features>
  <later><more><feature_tips><title>Tips</title><depends_on>1</depends_on></feature_tips></more></later>
</project_specification>`;

describe('Reading a spec', () => {
  it('takes each tagged feature as written, under any parent', () => {
    const { projectName, overview, issues, remarks } = read(CAFE);
    assert.deepEqual([projectName, overview, remarks], ['Café', 'Orders & tips.', []]);
    assert.deepEqual(issues[0], {
      key: 'creme brulee',
      title: 'Crème brûlée',
      priority: 2,
      category: 'menu',
      blockedBy: [],
      description: [
        'On the menu:\n- by day\n  - at noon',
        '## Implementation approach\n\nUse a torch.',
        '## Test steps\n\n1. Order it\n2. Crack it',
        '## Acceptance criteria\n\n- [ ] Every test step above passes\n- [ ] What worked before still works',
      ].join('\n\n'),
    });
    const { title, priority, category, blockedBy } = issues[1];
    assert.deepEqual(
      [issues.length, title, priority, category, blockedBy],
      [2, 'Tips', 0, undefined, ['creme brulee']],
    );
  });

  it('finds every blocker in a list of numbered features', () => {
    const lists = ['feature_1, feature_2', 'Feature 1 and Feature 2', 'features 1 & 2'];
    for (const list of lists) {
      const { issues, remarks } = read(`<feature_1><title>A</title></feature_1><feature_2><title>B</title></feature_2>
        <feature_3><title>C</title><depends_on>${list}</depends_on></feature_3>`);
      assert.deepEqual([issues[2].blockedBy, remarks], [['a', 'b'], []], list);
    }
  });

  it('keeps a title that mentions its own tag, and numbers steps that hold markup', () => {
    const [{ title, description }] = read(`<feature><title>Set the <title> tag</title>
      <test_steps><step>See <b>Shop</b></step><step>Reload</step></test_steps></feature>`).issues;
    assert.equal(title, 'Set the <title> tag');
    assert.match(description, /^## Test steps\n\n1\. See <b>Shop<\/b>\n2\. Reload\n/);
  });

  it('keeps paragraphs apart, whatever ends the lines', () => {
    for (const end of ['\r', '\r\n', '\r\r\n']) {
      const text = '<feature><title>A</title><description>One\ntwo\n\nThree</description></feature>';
      assert.match(read(text.replaceAll('\n', end)).issues[0].description, /^One\ntwo\n\nThree\n/);
    }
  });

  const variants: Record<string, string | Uint8Array> = {
    CRLF: CAFE.replaceAll('\n', '\r\n'),
    'CR alone': CAFE.replaceAll('\n', '\r'),
    'a BOM': `\ufeff${CAFE}`,
    'UTF-16': Buffer.from(`\ufeff${CAFE}`, 'utf16le'),
    'decomposed accents': CAFE.normalize('NFD'),
    'upper-case tags': CAFE.replace(/<[^>]+>/g, (tag) => tag.toUpperCase()),
    'spaces inside tags': CAFE.replace(/<(\/?)(\w+)>/g, '< $1$2 >'),
    'spaces around values': CAFE.replace(/>(.+)<\/(title|priority|category)/g, '>\n   $1 \t\n</$2'),
    'trailing spaces': CAFE.replaceAll('\n', '  \n'),
    'tabs before tags': CAFE.replace(/^ +</gm, '\t<'),
    'no-break spaces as indentation': CAFE.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length)),
    'hyphens in tags': CAFE.replace(/<[^>]+>/g, (tag) => tag.replaceAll('_', '-')),
    'an XML declaration and escapes': `<?xml version="1.0"?>\n${CAFE.replace('&', '&amp;').replace('û', '&#251;')}`,
    'a code fence around it': `Here it is:\n\`\`\`xml\n${CAFE}\n\`\`\`\n`,
    'a closing tag with the wrong number': CAFE.replace('</feature_1>', '</feature_7>'),
    'a missing closing tag on a feature': CAFE.replace('</feature_1>', ''),
    'missing closing tags on fields': CAFE.replace(/<\/(description|test_steps|title)>/g, ''),
  };
  for (const [name, content] of Object.entries(variants)) {
    it(`gives the same plan with ${name}`, async () => {
      const { projectName, overview, issues, remarks } = await fromDisk(content);
      assert.deepEqual([projectName, overview, issues, remarks], ['Café', 'Orders & tips.', read(CAFE).issues, []]);
    });
  }

  const awkward = [
    'R&D &c. if a < b && c > d, or x <5 and y<z',
    'Returns Array<string> or Map<K, List<V>>',
    'ends in a <b and c',
    '<?php echo "hi"; ?> <!DOCTYPE html> <br> <script>if (a<b) {}',
    'Set <title>Shop</title> in the <head>, and an empty <title> too',
    'Fill the <description> tag of each <feature> element',
    'An HTML comment starts with <!-- and',
    'A stray ` backtick',
    'An open fence\n```js\nlet a',
    'Close it with `</description>`',
    '```xml\n<feature><title>Sample</title><description>a &amp; b</description></feature>\n```',
    '<item><description>RSS</description></item>',
    'Keep <!-- this --> and $& and \\1',
  ];
  for (const text of awkward) {
    it(`loses no text from ${JSON.stringify(text)}`, () => {
      const { issues } = read(
        spec(...['A', 'B'].map((title) => feature(title, { description: text, priority: 3 })), '<!-- end -->'),
      );
      assert.deepEqual(
        issues.map(({ title, priority, description }) => [title, priority, description.split('\n\n## ')[0]]),
        [
          ['A', 3, text],
          ['B', 3, text],
        ],
      );
    });
  }

  it('loses no word, whatever markup is mixed in with it', () => {
    const noise = fc.constantFrom(
      '<',
      '>',
      '&',
      '<b>',
      '</b>',
      '<T',
      '<br/>',
      '`',
      '```',
      '"',
      '<!--',
      '<?',
      '\n',
      '</',
      '<![CDATA[',
    );
    const descriptions = fc.array(fc.array(noise, { maxLength: 6 }), { minLength: 1, maxLength: 4 });
    const property = fc.property(descriptions, (all) => {
      const texts = all.map((marks) => marks.map((mark, index) => `word${index} ${mark}`).join(' '));
      const { issues } = read(spec(...texts.map((description, index) => feature(`F${index}`, { description }))));
      const words = (text: string) => text.match(/word\d/g);
      assert.deepEqual(
        issues.map(({ description }) => words(description)),
        texts.map(words),
      );
    });
    fc.assert(property, { seed: 6, numRuns: 500 });
  });

  it('keeps loose text, repeated tags, CDATA, attributes and lists of steps', () => {
    const [issue] = read(`<feature name="A &amp; B" priority='high'>
      Make it <b>bold</b>.
      <!-- not this -->
      <description><![CDATA[a </description> &lt;]]></description>
      <description>Again</description>
      <test_steps><step>One</step> <step>Two</step></test_steps>
      <acceptance_criteria><criterion>Fast</criterion></acceptance_criteria>
    </feature>`).issues;
    assert.deepEqual([issue.title, issue.priority], ['A & B', 2]);
    assert.equal(
      issue.description,
      'a </description> &lt;\n\nMake it <b>bold</b>.\n\n## Description\n\nAgain\n\n## Test steps\n\n1. One\n2. Two\n\n## Acceptance criteria\n\n- Fast',
    );
  });

  it('names the feature-like tags that it leaves out, with their lines', () => {
    const { titles, remarks } = read(
      [
        `<feature_list>${feature('Kept').replaceAll('\n', '')}</feature_list>`,
        '<feature_tests>- Run them all</feature_tests>',
        '<faeture><title>Typo</title><priority>1</priority></faeture>',
        '<extra_features>- Dark mode</extra_features>',
        `<!-- ${feature('Commented out')} -->`,
      ].join('\n'),
    );
    assert.deepEqual(titles, ['Kept']);
    assert.match(
      remarks.join(),
      /^Left out: <feature_tests> \(line 2\), <faeture> \(line 3\), <extra_features> \(line 4\)\./,
    );
  });

  it('names a feature that has no title after its text or its tag, and says so', () => {
    const { titles, remarks } = read(`<feature_2><description>Sign in.\nBy email.</description></feature_2>
      <feature_dark_mode><description>Easy on the eyes</description><priority>4</priority></feature_dark_mode>`);
    assert.deepEqual(titles, ['Sign in', 'Dark mode']);
    assert.match(remarks[0], /^2 features have no title/);
  });

  it('makes an issue of a feature inside another, and none of a mere heading', () => {
    const inner = feature('Inner');
    const { issues } = read(`<feature><title>Outer</title><description>Own</description>${inner}</feature>
      <feature_group><title>Heading</title>${feature('Grouped')}</feature_group>`);
    assert.deepEqual(
      issues.map(({ title }) => title),
      ['Outer', 'Inner', 'Grouped'],
    );
    assert.doesNotMatch(issues[0].description, /Inner/);
  });

  it('moves a title that is too long for Linear into the description', () => {
    const title = 'long '.repeat(60).trim();
    const [issue] = read(feature(title)).issues;
    assert.equal(issue.title.length, 255);
    assert.ok(issue.description.startsWith(title));
  });

  it('reads priorities as people write them, and does not guess at others', () => {
    const written = [
      '1',
      ' 02 ',
      'P3',
      '4 (low)',
      'High',
      '**urgent**',
      '2.0',
      '',
      '0',
      '5',
      '12',
      '1.5',
      '-1',
      'soon',
      '?',
    ];
    assert.deepEqual(written.map(parsePriority), [1, 2, 3, 4, 2, 1, 2, 0, 0, ...times(6, () => undefined)]);
    const { issues, remarks } = read(feature('A', { priority: 'soon' }));
    assert.match(issues[0].description, /## Priority\n\nsoon/);
    assert.match(remarks[0], /“A” gets no priority/);
  });

  it('finds blockers by title, tag or number, and reports strangers and circles', () => {
    const { issues, remarks } = read(`
      <feature_1><title>Sign up, in and out</title><depends_on>Feature 3</depends_on></feature_1>
      <feature_cart><title>Cart</title><blocked_by>- sign up, in and out\n- Nowhere</blocked_by></feature_cart>
      <feature_3><title>Pay</title><dependencies>stripe, feature_cart and #1</dependencies></feature_3>`);
    assert.deepEqual(
      issues.map(({ blockedBy }) => blockedBy),
      [[], ['sign up in and out'], ['cart', 'sign up in and out']],
    );
    assert.equal(remarks.length, 2);
    assert.match(remarks.join(), /“Cart” waits for “Nowhere”; “Pay” waits for “stripe”.*will not wait for “Pay”/);
  });

  it('tells titles apart by their words and symbols only', () => {
    assert.equal(normalised('  Résumé – UPLOAD. '), normalised('resume: upload'));
    const distinct = ['C', 'C#', 'C++', 'v1.2', 'v12', 'が', 'か', '???', '!!!', '🙂', '🙁'];
    assert.equal(new Set(distinct.map(normalised)).size, distinct.length);
  });

  it('takes the name of a Markdown spec from its heading', () => {
    const { projectName, features } = read('---\nby: team\n---\n# Shop\n\nIt has a <feature> or two.');
    assert.deepEqual([projectName, features], ['Shop', []]);
  });

  it('reads its own template without a remark', () => {
    const { issues, remarks } = read(SPEC_TEMPLATE);
    assert.deepEqual([issues.map(({ blockedBy }) => blockedBy), remarks], [[[], ['add a book']], []]);
    assert.doesNotMatch(JSON.stringify(issues), /<!--/);
  });

  it('names the cause when a spec is empty or unreadable', async () => {
    await assertFails(fromDisk(' \n'), 'refused', /spec.txt is empty\./);
    await assertFails(
      fromDisk('<project_specification><!-- To do --></project_specification>'),
      'refused',
      /empty but for tags/,
    );
    await assertFails(fromDisk(Buffer.from('PK\x03\x04\0\0')), 'refused', /not plain text/);
    await assertFails(fromDisk(Buffer.from(CAFE, 'latin1')), 'refused', /Line 2 .* UTF-8/);
    await assertFails(fromDisk('x'.repeat(4_000_001)), 'too_long', /over 4 MB/);
    await assertFails(fromDisk(feature('A').repeat(2001)), 'too_long', /over 2000 features/);
    await assertFails(readSpec(tempFolder()), 'refused', /is a folder/);
    await assertFails(readSpec(join(tempFolder(), 'none.txt')), 'not_found', /no spec at .*none.txt/);
  });

  it('is not stalled by a flood of unclosed markup', () => {
    for (const mark of ['<a>', '<!--', '<![CDATA[', '</a>', '<a ', '<a b="', '<a b="< ', '` ', '``` ']) {
      assert.deepEqual(read(feature('A', { description: mark.repeat(30_000) })).titles, ['A'], mark);
    }
  });

  it('edits an issue as text, and refuses an edit that it cannot read', () => {
    const [issue] = read(CAFE).issues;
    assert.deepEqual(withText(issue, issueText(issue)), issue);
    const edited = withText(issue, '# Flan\r\npriority: low\r\n\r\nNo torch.\r\nCategory: text');
    assert.deepEqual(edited, {
      ...issue,
      title: 'Flan',
      priority: 4,
      category: undefined,
      description: 'No torch.\nCategory: text',
    });
    assert.throws(() => withText(issue, '## Test steps'), /first line/);
    assert.throws(() => withText(issue, '# Flan\nPriority: soon'), /priority must be/);
  });
});

describe('Real specs', () => {
  const folder = process.env.THROUGHLINE_REFERENCE_DIR;
  const real = async (name: string) => read((await readSpec(join(folder!, 'specs', name))).text);
  before(function () {
    if (!folder) this.skip();
  });

  it('finds 13 numbered features in one that is not well-formed, and keeps every line of them', async () => {
    const { issues, text, remarks } = await real('numbered-french.txt');
    assert.deepEqual([issues.length, remarks], [13, []]);
    assert.match(issues[2].title, /œuvres$/);
    const kept = issues.map(({ description }) => description).join('\n');
    const lines = text
      .slice(text.indexOf('<feature_1>'), text.indexOf('</feature_13>'))
      .replaceAll('&lt;', '<')
      .replaceAll('&gt;', '>')
      .split('\n');
    const prose = lines
      .map((line) => line.trim())
      .filter((line) => !/^<\/?(feature|title|desc|prio|categ|test_)/.test(line));
    assert.deepEqual(
      prose.filter((line) => !kept.includes(line)),
      [],
    );
  });

  it('finds 5 named features, and names the tag that is not one', async () => {
    const { issues, remarks } = await real('named-features.txt');
    assert.equal(issues.length, 5);
    assert.match(remarks.join(), /^Left out: <feature_tests> \(line 356\)\./);
  });

  it('leaves grouped bullets to the model', async () => {
    const { features, remarks } = await real('grouped-bullets.txt');
    assert.deepEqual([features, remarks], [[], []]);
  });
});
