import assert from 'node:assert/strict';
import * as vscode from 'vscode';

describe('The extension', () => {
  it('activates, and registers every command that its manifest offers', async () => {
    const extension = vscode.extensions.getExtension('throughline.throughline');
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const offered = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      offered.filter((command) => !registered.includes(command)),
      [],
    );
  });
});
