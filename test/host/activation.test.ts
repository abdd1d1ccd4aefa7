import assert from 'node:assert/strict';
import * as vscode from 'vscode';

describe('The extension', () => {
  it('activates and registers its commands', async () => {
    const extension = vscode.extensions.getExtension('throughline.throughline');
    await extension.activate();
    assert.ok((await vscode.commands.getCommands()).includes('throughline.showLog'));
  });
});
