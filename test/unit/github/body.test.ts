import assert from 'node:assert/strict';
import { describedBody, descriptionIn, newBody, updatedBody } from '../../../src/github/opening/body';
import { inertMarkdown, inertTitle } from '../../../src/github/opening/inert-text';

const own = ['ENG-42'];
const report = { summary: 'Adds a token.', checks: [{ name: 'a | b', passed: true }], costUsd: 1.5 };
const visible = (body: string) =>
  body
    .replace(/<!-- \/?throughline.*\n?/g, '')
    .replace(/\n+/g, '\n')
    .trim();

describe('A pull request’s body', () => {
  it('fills a template under its own headings, and ticks no box', () => {
    const template = [
      ...['<!--', '# Description of this form', '-->', '## Type of change', '- [ ] Fix', '## Description'],
      ...['<!-- Say why -->', 'Fixes # (issue)', '## How has this been tested?', '## Notes'],
    ];
    assert.deepEqual(
      visible(newBody(template.join('\r\n'), report, own))
        .split('\n')
        .slice(3),
      [
        ...['## Type of change', '- [ ] Fix', '## Description', '<!-- Say why -->', 'Adds a token.'],
        ...['## How has this been tested?', '| Check | Result |', '| --- | --- |', '| `a \\| b` | ✅ Passed |'],
        ...['Cost with Throughline: $1.50', 'Closes ENG-42', '## Notes'],
      ],
    );
  });

  it('says that work with a failed check is not proven, and that no check is none', () => {
    assert.match(newBody('', { ...report, checks: [{ name: 'x', passed: false }] }, own), /Not proven[^]*❌ Failed/);
    assert.match(newBody('', { summary: '', checks: [], costUsd: null }, own), /ran no checks[^]*: unknown/);
  });

  it('keeps what a person wrote anywhere in it, and always has the new results', () => {
    const next = { summary: 'Costs $& more.', checks: [{ name: 'lint', passed: true }] };
    const first = newBody('', report, own);
    assert.equal(updatedBody(first, report, own), first);
    assert.equal(updatedBody(first, next, own), newBody('', next, own));

    const edited = first.replace('Adds a token.', 'Adds a CSRF token.').replace('Closes', 'Tried by hand.\nCloses');
    const updated = updatedBody(updatedBody(edited, next, own), next, own);
    assert.match(visible(updated), /^Adds a CSRF token\.\n[^]*lint.*\nCloses ENG-42\nTried by hand\.$/);
    assert.doesNotMatch(updated, /a \\\| b/);
    assert.match(visible(updatedBody('All mine.', next, own)), /^All mine\.\n\| Check/);
  });

  it('gives a description to edit with no marks, and puts the results back under their heading', () => {
    const body = newBody('## Summary\n\n## Testing\n\n## Notes', report, own);
    const description = descriptionIn(body);
    assert.equal(description, '## Summary\n\nAdds a token.\n\n## Testing\n\n## Notes');
    assert.equal(describedBody(description, report, own), body);
    const edited = describedBody(description.replace('a token', 'my token'), report, own);
    assert.match(
      visible(updatedBody(edited, report, own)),
      /Adds my token\.\n## Testing\n\| Check[^]*Closes ENG-42\n## Notes$/,
    );
    assert.match(visible(describedBody('', report, own)), /^\| Check/);
  });

  it('lets no text close, link or notify, load an image, or hide the results', () => {
    const summary = [
      'Fixes ENG-42, OPS-7 and ops-8. See ENG-9, closes #12, fixes https://github.com/a/b/issues/3.',
      'Part of https://linear.app/x/issue/OPS-9/title. Thanks @octocat ![x](https://example.com/x.png) <img src=x>',
      '`<!-- /throughline:summary -->` <!--',
      '```',
    ].join('\n');
    const body = newBody('', { ...report, summary }, own);
    assert.deepEqual(
      body.match(/[a-z]+-\d+/gi)!.filter((it) => /eng|ops/i.test(it)),
      ['ENG-42'],
    );
    assert.doesNotMatch(body, /#12|fixes https|@octocat|!\[|<img| <!--\n|^```/m);
    assert.equal(updatedBody(body, report, own), newBody('', report, own));
    assert.equal(inertTitle('ENG-42: Undo OPS-7\nand eng-3', own), 'ENG-42: Undo OPS‑7 and eng‑3');
  });

  it('leaves code and ordinary words as they are', () => {
    const text = 'Uses **UTF-8** in `Map<string>`, for a@b.com.\n\n```ts\n@Get() a < b // #1\n```';
    assert.equal(inertMarkdown(text, own), text);
  });
});
