import assert from 'node:assert/strict';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';

// Text that each library has and our own code does not. It survives minifying.
const libraries = {
  Puppeteer: 'Target.getBrowserContexts',
  'the MCP SDK': 'notifications/tools/list_changed',
  QuickJS: 'QTS_NewRuntime',
  YAML: 'Nested mappings are not allowed',
  'the sandbox runtime': 'SRT_DEBUG',
  'tree-sitter': 'ts_parser_parse',
};

describe('Activation', () => {
  it('loads none of the libraries for commands, JavaScript, the browser or MCP', async () => {
    const extension = vscode.extensions.getExtension('throughline.throughline');
    await extension.activate();
    const dist = realpathSync(join(extension.extensionPath, 'dist'));
    const chunks = readdirSync(dist)
      .filter((name) => name.endsWith('.js'))
      .map((name) => ({
        name,
        isLoaded: join(dist, name) in require.cache,
        code: readFileSync(join(dist, name), 'utf8'),
      }));
    assert.ok(chunks.some(({ name, isLoaded }) => name === 'extension.js' && isLoaded));

    for (const [library, mark] of Object.entries(libraries)) {
      const holders = chunks.filter(({ code }) => code.includes(mark));
      assert.ok(holders.length > 0, `${library} is no longer recognised by "${mark}"`);
      assert.ok(!holders.some(({ isLoaded }) => isLoaded), `${library} was loaded`);
    }
  });
});
