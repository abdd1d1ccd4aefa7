import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { createMemoryJournal, newHeader } from '../../src/agent/journal/journal';
import { editorLanguage } from '../../src/editor/language';
import { editorFiles } from '../../src/editor/workspace';
import { accept } from '../../src/workspace/changes/decisions';
import { partsOf } from '../../src/workspace/changes/review';
import { openStagingArea } from '../../src/workspace/changes/staging-area';
import { undoTurn } from '../../src/workspace/changes/undo';
import { createDiskWorkspace } from '../../src/workspace/disk/workspace';
import { createSecrets } from '../../src/workspace/secrets/secrets';
import { fileTools } from '../../src/workspace/tools/file-tools';
import { findSymbolTool } from '../../src/workspace/tools/find-symbol';
import { getDiagnosticsTool } from '../../src/workspace/tools/get-diagnostics';
import { eventually } from '../support/eventually';

const hex = (digits: string) => Buffer.from(digits.replaceAll(' ', ''), 'hex');
const configure = (key, value) =>
  vscode.workspace.getConfiguration().update(key, value, vscode.ConfigurationTarget.Global);

describe('Files, through the real editor', () => {
  let files, workspace, area, tools;
  const pathOf = (name) => join(vscode.workspace.workspaceFolders[0].uri.fsPath, name);
  const create = (name, content) => (writeFileSync(pathOf(name), content), vscode.Uri.file(pathOf(name)));

  async function call(name, input) {
    const tool = tools.find(({ definition }) => definition.name === name);
    return (await (await tool.prepare(input, new AbortController().signal, () => {})).run()).content;
  }
  const edit = (file_path, old_content, new_content) => call('edit_file', { file_path, old_content, new_content });
  async function acceptAll() {
    for (const review of await area.reviews()) await accept(area, review.change.file, partsOf(review), 1);
  }

  before(() => {
    const { extensionPath } = vscode.extensions.getExtension('throughline.throughline');
    files = editorFiles();
    workspace = createDiskWorkspace({ ...files, searchWorker: join(extensionPath, 'dist', 'search-worker.js') });
  });
  after(() => files.dispose());
  beforeEach(() => {
    area = openStagingArea(createMemoryJournal(newHeader({ system: '', tools: [] })), workspace);
    const secrets = createSecrets({ workspace, extraGlobs: () => [], ownKeys: () => [] });
    const scope = { area, secrets, seen: new Map(), acceptAs: () => undefined };
    tools = [...fileTools(scope), getDiagnosticsTool(scope, editorLanguage), findSymbolTool(scope, editorLanguage)];
  });

  // Each file is one line that is not ASCII, then "b". The edit puts "B" in its place.
  const encoded = {
    'UTF-8 with a BOM': [undefined, 'efbbbf c3a9 0d0a 62', 'efbbbf c3a9 0d0a 42'],
    'UTF-16LE': [undefined, 'fffe e900 0a00 6200', 'fffe e900 0a00 4200'],
    'UTF-16BE': [undefined, 'feff 00e9 000a 0062', 'feff 00e9 000a 0042'],
    'UTF-16LE with no BOM': [undefined, 'e900 0a00 6200', 'e900 0a00 4200'],
    'mixed line endings': [undefined, 'c3a9 0d0a 0a 62 0a', 'c3a9 0d0a 0a 42 0a'],
    'Windows-1252': ['windows1252', 'a9 80 0d0a 62', 'a9 80 0d0a 42'],
    'Shift JIS': ['shiftjis', '93fa 967b 0a 62', '93fa 967b 0a 42'],
    'KOI8-R': ['koi8r', 'c4c1 0a 62', 'c4c1 0a 42'],
    'no BOM where the setting asks for one': ['utf8bom', 'c3a9 0a 62', 'c3a9 0a 42'],
  };
  for (const [name, [encoding, before, after]] of Object.entries(encoded)) {
    it(`keep every other byte through edit, delete and undo: ${name}`, async () => {
      create(name, hex(before));
      await configure('files.encoding', encoding);
      try {
        await edit(name, 'b', 'B');
        await acceptAll();
        assert.deepEqual(readFileSync(pathOf(name)), hex(after));
        await call('delete_file', { file_path: name });
        await acceptAll();
        await undoTurn(area, 1);
        assert.deepEqual(readFileSync(pathOf(name)), hex(before));
      } finally {
        await configure('files.encoding', undefined);
      }
    });
  }

  it('are refused, with the cause, until the user opens them in their real encoding', async () => {
    const uri = create('latin.txt', hex('a9 0a 62'));
    await assert.rejects(edit('latin.txt', 'b', 'B'), /not valid utf8 \(line 1\).*files\.encoding/);
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(uri, { encoding: 'windows1252' }));
    await assert.rejects(edit('latin.txt', 'b', '→'), /windows1252, which cannot hold the character U\+2192/);
    await edit('latin.txt', 'b', '€');
    await acceptAll();
    assert.deepEqual(readFileSync(uri.fsPath), hex('a9 0a 80'));
  });

  it('keep their encoding while they hold only ASCII, be it set for all, for a language, or by reopening', async () => {
    async function assertSavedAs1252(name) {
      await edit(name, 'b', '€');
      await acceptAll();
      assert.deepEqual(readFileSync(pathOf(name)), hex('80'));
    }
    for (const [name, key, value] of [
      ['ascii.txt', 'files.encoding', 'windows1252'],
      ['ascii.md', '[markdown]', { 'files.encoding': 'windows1252' }],
    ] as const) {
      create(name, 'b');
      await configure(key, value);
      await assertSavedAs1252(name).finally(() => configure(key, undefined));
    }
    const reopened = await vscode.workspace.openTextDocument(create('reopened.txt', 'b'), { encoding: 'windows1252' });
    await vscode.window.showTextDocument(reopened);
    await assertSavedAs1252('reopened.txt');
  });

  it('get a clear answer when they are binary', async () => {
    create('program', hex('7f454c46 02010100 00000000 00000000 02003e00'));
    await assert.rejects(call('read_file', { file_path: 'program' }), /binary file/);
  });

  it('are seen with unsaved typing, which survives an accepted edit and stays unsaved', async () => {
    const uri = create('typing.txt', 'one\r\ntwo\r\nthree\r\n');
    const editor = await vscode.window.showTextDocument(uri);
    await editor.edit((builder) => builder.insert(new vscode.Position(0, 3), ' typed'));
    assert.match(await call('read_file', { file_path: 'typing.txt' }), /one typed/);
    assert.equal(await call('search_files', { pattern: 'one typed' }), 'typing.txt:1:one typed');

    await edit('typing.txt', 'three', 'THREE\nFOUR');
    await acceptAll();
    assert.equal(editor.document.getText(), 'one typed\r\ntwo\r\nTHREE\r\nFOUR\r\n');
    assert.equal(readFileSync(uri.fsPath, 'utf8'), 'one\r\ntwo\r\nthree\r\n');

    await undoTurn(area, 1);
    assert.equal(editor.document.getText(), 'one typed\r\ntwo\r\nthree\r\n');
    await call('delete_file', { file_path: 'typing.txt' });
    await assert.rejects(acceptAll(), /unsaved changes/);
    await editor.document.save();
  });

  it('are not formatted on accept, and an open editor shows the result', async () => {
    const uri = create('loose.json', '{"a":1,   \n"b":2}');
    await Promise.all([configure('editor.formatOnSave', true), configure('files.trimTrailingWhitespace', true)]);
    try {
      const { document } = await vscode.window.showTextDocument(uri);
      await edit('loose.json', '2', '3');
      await acceptAll();
      await eventually(() => document.getText().includes('3'));
      assert.equal(readFileSync(uri.fsPath, 'utf8'), '{"a":1,   \n"b":3}');
      assert.equal(document.isDirty, false);
    } finally {
      await Promise.all([
        configure('editor.formatOnSave', undefined),
        configure('files.trimTrailingWhitespace', undefined),
      ]);
    }
  });

  it('have their definitions, references and errors reported by the language server', async () => {
    create('tsconfig.json', '{"compilerOptions": {"noLib": false, "lib": ["es5"], "types": []}}');
    create('greet.ts', 'export function greet(name: string) {\n  return name;\n}\n');
    await vscode.window.showTextDocument(create('use.ts', "import { greet } from './greet';\n\ngreet(42);\n"));
    await eventually(async () => {
      assert.match(
        await call('get_diagnostics', { file_path: 'use.ts' }),
        /^use\.ts:3: error: Argument of type 'number'/,
      );
    }, 120_000);
    assert.match(
      await call('find_symbol', { name: 'greet', file_path: 'use.ts' }),
      /^Function defined at greet\.ts:1:export function greet[^]*References:[^]*use\.ts:3:greet\(42\);/,
    );
  });
});
