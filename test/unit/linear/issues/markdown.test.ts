import fc from 'fast-check';
import assert from 'node:assert/strict';
import { codeSpan, escapeMarkdown, isSameMarkdown } from '../../../../src/base/markdown';
import { openingOf } from '../../../../src/linear/issues/markdown';
import { linearParser } from '../../../../src/webview/components/markdown-parser';
import { asStored } from '../../../stand-ins/linear/markdown';

describe('Linear’s Markdown', () => {
  const html = (text: string) => linearParser.render(text).replaceAll('\n', '');
  const folded = (title: string, body: string) => `<details><summary>${title}</summary>${body}</details>`;

  it('folds a section, however it is spaced, nested or placed', () => {
    for (const text of ['+++ Logs\n\nSome\n\n+++', '+++Logs\r\nSome\r\n+++ ', '>>> Logs\n\nSome\n\n>>>'])
      assert.equal(html(text), folded('Logs', '<p>Some</p>'));
    assert.equal(
      html('Before\n+++ **A**\n- one\n+++ B\ntwo\n+++\n+++\nAfter'),
      `<p>Before</p>${folded('<strong>A</strong>', `<ul><li>one</li></ul>${folded('B', '<p>two</p>')}`)}<p>After</p>`,
    );
    assert.equal(html('- +++ A\n  one\n  +++'), `<ul><li>${folded('A', '<p>one</p>')}</li></ul>`);
  });

  it('takes neither a diff nor a section that never ends for one', () => {
    assert.equal(html('+++ b/a.txt\nmore'), '<p>+++ b/a.txt<br>more</p>');
    assert.equal(html('+++ Diff\n```\n+++ b/a\n+++\n```\n+++'), folded('Diff', '<pre><code>+++ b/a+++</code></pre>'));
  });

  it('keeps line breaks, also in a cell, and reads no other tag', () => {
    assert.equal(html('one\ntwo'), '<p>one<br>two</p>');
    assert.match(html('|A|\n|-|\n|one<br>two<BR />`<br>`<b>|'), /<td>one<br>two<br><code>&lt;br&gt;<\/code>&lt;b&gt;</);
  });

  it('is not raw in a hover', async () => {
    assert.equal(await openingOf('+++ Logs\none<br>two\n+++', 100), 'one two');
  });

  it('gets file names and addresses in code spans, so that none becomes a link', () => {
    const text = 'Node.js: see README.md, `setup.py` (or src/my_app/run.sh), e.g. on example.com/a?b=1.';
    assert.equal(asStored('See README.md.'), 'See [README.md](<http://README.md>).');
    assert.equal(
      escapeMarkdown(text),
      'Node.js: see `README.md`, `setup.py` (or `src/my_app/run.sh`), e.g. on `example.com/a?b=1`.',
    );
    assert.equal(html(codeSpan('`a``b')), '<p><code>`a``b</code></p>');
    const unit = fc.constantFrom(...'[]()\\<>*_`~!#:/-. '.split(''), 'a', 'README.md', 'https://');
    fc.assert(
      fc.property(fc.string({ unit }), (any) => {
        assert.doesNotMatch(html(asStored(`x ${escapeMarkdown(any)}`)), /<(a|em|strong|img|s)\b/);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  it('is the same text after Linear has respelled it, and not after an edit', () => {
    const text = '- Read README.md [1]\n- [Docs](https://a.example)';
    assert.ok(
      isSameMarkdown(text, '* Read [README.md](<http://README.md>) \\[1\\]\n\n* [Docs](<https://a.example>)\n'),
    );
    assert.ok(!isSameMarkdown(text, text.replace('a.example', 'b.example')));
  });
});
