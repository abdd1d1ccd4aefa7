import assert from 'node:assert/strict';
import { contributes } from '../../../package.json';
import { parseCall } from '../../../src/cli/arguments';
import { commands } from '../../../src/cli/commands';
import { readSettings } from '../../../src/cli/settings';
import { tempFolder } from '../../support/temp';

describe('The command line’s settings file', () => {
  async function read(user: object, repository: object = {}) {
    const before = process.env.XDG_CONFIG_HOME;
    process.env.XDG_CONFIG_HOME = tempFolder({ 'throughline/settings.json': JSON.stringify(user) });
    try {
      return await readSettings(tempFolder({ '.vscode/settings.json': JSON.stringify(repository) }));
    } finally {
      if (before === undefined) delete process.env.XDG_CONFIG_HOME;
      else process.env.XDG_CONFIG_HOME = before;
    }
  }

  it('may nest names, and hold the settings of other extensions', async () => {
    const mcpServers = { 'my.docs': { url: 'https://docs.example' } };
    const setting = await read(
      { throughline: { limits: { usd: 2 }, mcpServers }, 'throughline.runs': { budget: 3 }, chat: { fontSize: 9 } },
      { throughline: { secretFiles: ['private.txt'], limits: { usd: 99 }, modle: 'x' }, 'editor.tabSize': 2 },
    );
    assert.deepEqual(
      [setting('limits.usd'), setting('runs.budget'), setting('mcpServers'), setting('secretFiles')],
      [2, 3, mcpServers, ['private.txt']],
    );
  });

  const mistakes: [object, RegExp][] = [
    [{ 'throughline.secretfiles': [] }, /no setting throughline.secretfiles. Did you mean throughline.secretFiles\?/],
    [{ throughline: { run: { budget: 1 } } }, /no setting throughline.run\./],
    [{ 'Througline.limits.usd': 1 }, /Did you mean throughline.limits.usd/],
    [{ limits: { usd: 1 } }, /no setting limits.usd. Did you mean throughline.limits.usd/],
    [{ 'throughline.colour': 1 }, /no setting throughline.colour/],
    [{ 'throughline.limits.usd': null }, /throughline.limits.usd is not valid/],
    [{ 'throughline.limits.usd': 1, 'throughline.limits': { usd: 9 } }, /throughline.limits.usd is given twice/],
    [{ 'throughline.prices': { mine: { input: 1, output: 1, cachewrite: 9 } } }, /throughline.prices.*cachewrite/],
    [{ 'throughline.runs.parallel': 500 }, /throughline.runs.parallel is not valid.*16/],
  ];
  for (const [user, message] of mistakes) {
    it(`is refused with ${JSON.stringify(user)}`, () => assert.rejects(read(user), message));
  }

  it('is refused when a repository mistypes its secret files', () =>
    assert.rejects(read({}, { 'throughline.secretFile': ['a'] }), /\.vscode.*Did you mean throughline.secretFiles/));

  it('is held to every bound that the manifest declares', async () => {
    for (const [name, declared] of Object.entries<Record<string, unknown>>(contributes.configuration.properties)) {
      const { minimum, maximum, exclusiveMinimum } = declared as Record<string, number>;
      const outside = [minimum - 1, maximum + 1, exclusiveMinimum, declared.type === 'integer' ? 1.5 : NaN];
      for (const value of [...outside.filter(Number.isFinite), ...(declared.enum ? ['other'] : [])]) {
        await assert.rejects(read({ [name]: value }), new RegExp(name));
      }
      for (const value of [minimum, maximum].filter(Number.isFinite)) await read({ [name]: value });
    }
  });

  it('has flags that are held to bounds too', () => {
    const { maximum } = contributes.configuration.properties['throughline.runs.parallel'];
    assert.equal(parseCall(['run', `--parallel=${maximum}`], commands).kind, 'run');
    assert.throws(() => parseCall(['run', `--parallel=${maximum + 1}`], commands), /--parallel can be at most 16/);
    assert.throws(() => parseCall(['serve', '--port=70000'], commands), /--port can be at most 65535/);
    assert.throws(() => parseCall(['run', `--budget=${'9'.repeat(400)}`], commands), /--budget needs an amount/);
  });
});
