import assert from 'node:assert/strict';
import { openingOf } from '../../../../src/linear/issues/markdown';
import { findMentions } from '../../../../src/linear/issues/mentions';
import { findTodo, seedFrom } from '../../../../src/linear/issues/todo';
import { openRepository } from '../../resources/setup';

describe('Issues in code', () => {
  it('are the identifiers of my workspace’s teams and nothing that only looks like one', () => {
    const text = 'ENG-42, (P2-7) UTF-8 SHA-256 XENG-1 ENG-4x eng-5 ENG-0 test_ENG-9_fails';
    assert.deepEqual(
      findMentions(text, ['ENG', 'P2']).map(({ identifier, offset }) => `${offset} ${identifier}`),
      ['0 ENG-42', '9 P2-7', '60 ENG-9'],
    );
  });

  const todos = [
    ['// TODO: retry the upload', '// TODO(ENG-1): retry the upload'],
    ['x = 1  # todo retry the upload', 'x = 1  # todo(ENG-1) retry the upload'],
    ['/* FIXME - retry the upload */ run();', '/* FIXME(ENG-1) - retry the upload */ run();'],
    [' * @todo retry the upload', ' * @todo(ENG-1) retry the upload'],
    ['<!-- TODO(web): retry the upload -->', '<!-- TODO(ENG-1, web): retry the upload -->'],
    ['{/* HACK(): retry the upload */}', '{/* HACK(ENG-1): retry the upload */}'],
    ['\t-- TODO:  retry the upload  ', '\t-- TODO(ENG-1):  retry the upload  '],
    ['- [ ] TODO retry the upload', '- [ ] TODO(ENG-1) retry the upload'],
  ];
  for (const [line, tagged] of todos) {
    it(`get a title from, and leave their identifier in, ${line.trim()}`, () => {
      const todo = findTodo(line)!;
      const { column, text } = todo.tag('ENG-1');
      assert.deepEqual([todo.title, line.slice(0, column) + text + line.slice(column)], ['Retry the upload', tagged]);
    });
  }

  it('are not offered for code that only has the word in it', () => {
    const lines = [
      'const todo = 1;',
      '// todos are sorted',
      'add("TODO")',
      '  todo = 1',
      'run(); todo()',
      '#todo-list {',
    ];
    assert.deepEqual(lines.filter(findTodo), []);
  });

  const SECRET = 'canary-4f9a1c7e2b';
  function seed(name: string, code: string) {
    const { secrets } = openRepository({ '.env': `API_TOKEN=${SECRET}\n` }, ['config/production.yml']);
    return seedFrom(
      { file: name, name, language: 'markdown', line: code.split('\n')[0], lineNumber: 1, code },
      secrets,
    );
  }

  it('quote a selection whole, whatever backticks it holds', async () => {
    assert.deepEqual(await seed('a.md', '```js\r\nx\r\n```\r\n'), {
      title: '',
      code: { place: 'a.md:1', quote: 'In `a.md:1`:\n\n````markdown\n```js\nx\n```\n````' },
    });
  });

  it('quote nothing of a secret file', async () => {
    for (const name of ['.env', 'config/production.yml', '/elsewhere/.env.local']) {
      assert.deepEqual(await seed(name, '# TODO: rotate these\nPIN=1234'), { title: 'Rotate these' }, name);
    }
  });

  it('hold no part of a secret that starts the title or lies where the quote is cut', async () => {
    for (const code of [`// TODO: ${SECRET} has leaked`, `${' '.repeat(7_984)}${SECRET}`]) {
      const seeded = JSON.stringify(await seed('a.ts', code));
      assert.match(seeded, /In `a\.ts:1`/);
      assert.doesNotMatch(seeded, /anary-/);
    }
  });

  it('show the first paragraph as plain words in a hover', async () => {
    const text =
      '## Problem\n![shot](https://example.com/a.png)\n\nAny **site** can\n[post](command:x) to `/notes`.\n\nMore.';
    assert.equal(await openingOf(text, 100), 'Any site can post to /notes.');
  });
});
