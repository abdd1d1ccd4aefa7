import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { contributes } from '../../package.json';
import { checkSetting } from '../../src/base/settings';
import { repositoryRoot } from '../support/paths';

const read = (path: string) => readFileSync(join(repositoryRoot, path), 'utf8');
const settings = Object.entries(contributes.configuration.properties);

describe('The manifest and the manual', () => {
  const rows = read('docs/settings.md')
    .split('\n')
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );

  it('list the same settings, with the same defaults and meanings', () => {
    assert.deepEqual(
      rows.filter(([name]) => name?.startsWith('`throughline.')),
      settings.map(([name, it]) => [
        `\`${name}\``,
        `\`${JSON.stringify(it.default)}\``,
        it.description ?? it.markdownDescription,
      ]),
    );
  });

  it('list the same commands', () => {
    const listed = rows.filter(([, , id]) => /^`throughline\.\w+`$/.test(id)).map(([, title, id]) => `${title} ${id}`);
    assert.deepEqual(listed.sort(), contributes.commands.map(({ title, command }) => `${title} \`${command}\``).sort());
  });

  it('give every setting a valid default, and let no repository set one', () => {
    assert.ok(settings.length > 0);
    for (const [name, setting] of settings) {
      assert.deepEqual(checkSetting(name.replace('throughline.', ''), setting.default), setting.default);
      assert.match(setting.scope, /^(application|machine)$/, name);
    }
  });

  it('link only to files that exist', () => {
    const pages = [
      'README.md',
      ...readdirSync(join(repositoryRoot, 'docs'))
        .filter((name) => name.endsWith('.md'))
        .map((name) => `docs/${name}`),
    ];
    const linked = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
    );
    const shown = contributes.walkthroughs.flatMap(({ steps }) => steps.map(({ media }) => media.markdown));
    assert.deepEqual(
      [...linked, ...shown].filter((path) => !existsSync(join(repositoryRoot, path))),
      [],
    );
  });
});
