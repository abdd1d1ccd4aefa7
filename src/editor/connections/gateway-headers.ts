import * as vscode from 'vscode';
import { headersIn, parseHeader } from '../../base/connections/gateway';
import type { Keys } from './keys';

/** Adds a header, or removes one. The values are never shown again. */
export async function editGatewayHeaders(keys: Keys): Promise<void> {
  const title = 'Gateway headers';
  const headers = new Map(Object.entries(headersIn(await keys.gatewayHeaders())));
  const add = { label: '$(add) Add or replace a header', name: undefined };
  const removals = [...headers.keys()].map((name) => ({ label: `$(trash) Remove ${name}`, name }));
  const choice = removals.length > 0 ? await vscode.window.showQuickPick([add, ...removals], { title }) : add;
  if (!choice) return;
  if (choice.name) {
    headers.delete(choice.name);
  } else {
    const line = await vscode.window.showInputBox({
      title,
      prompt: 'A header for each request to the model. It is kept in the editor’s secret storage.',
      placeHolder: 'Name: Value',
      password: true,
      ignoreFocusOut: true,
      validateInput: (text) => (parseHeader(text) ? undefined : 'Write it as "Name: Value", with no accents.'),
    });
    const header = parseHeader(line ?? '');
    if (!header) return;
    headers.set(...header);
  }
  await keys.storeGatewayHeaders([...headers].map(([name, value]) => `${name}: ${value}`).join('\n'));
  vscode.window.setStatusBarMessage('$(check) The gateway headers are saved', 4_000);
}
