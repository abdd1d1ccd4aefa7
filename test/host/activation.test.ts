import assert from 'node:assert/strict';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';

// Text that each library has and our own code does not. It survives minifying.
const libraries = {
  zod: '$ZodType',
  'the Anthropic SDK': 'X-Stainless-Retry-Count',
  Puppeteer: 'Target.getBrowserContexts',
  'the MCP SDK': 'notifications/tools/list_changed',
  QuickJS: 'QTS_NewRuntime',
  YAML: 'Nested mappings are not allowed',
  'the sandbox runtime': 'SRT_DEBUG',
  'tree-sitter': 'ts_parser_parse',
};

describe('The extension', () => {
  const extension = vscode.extensions.getExtension('throughline.throughline');
  before(() => extension.activate());

  function loadedLibraries() {
    const dist = realpathSync(join(extension.extensionPath, 'dist'));
    const chunks = readdirSync(dist)
      .filter((name) => name.endsWith('.js'))
      .map((name) => ({ isLoaded: join(dist, name) in require.cache, code: readFileSync(join(dist, name), 'utf8') }));
    return Object.entries(libraries).flatMap(([library, mark]) => {
      const holders = chunks.filter(({ code }) => code.includes(mark));
      assert.ok(holders.length > 0, `${library} is no longer recognised by "${mark}"`);
      return holders.some(({ isLoaded }) => isLoaded) ? [library] : [];
    });
  }

  it('registers every command that its manifest offers', async () => {
    const registered = await vscode.commands.getCommands();
    const offered = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      offered.filter((command) => !registered.includes(command)),
      [],
    );
  });

  it('loads no library until it is used, and no heavy one to open the chat', async () => {
    assert.deepEqual(loadedLibraries(), []);
    await vscode.commands.executeCommand('throughline.newChat');
    assert.deepEqual(loadedLibraries(), ['zod']);
  });
});
