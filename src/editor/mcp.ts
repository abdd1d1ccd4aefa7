import * as vscode from 'vscode';
import { plural } from '../base/text';
import { Declined, type McpUser } from '../mcp/consent';
import type { McpServers } from '../mcp/servers';
import { plainText, withoutIcons } from './text';

/** Asks in the editor for what an MCP server needs. */
export const mcpUser: McpUser = {
  async approve({ title, entry, caution }) {
    const options = { modal: true, detail: plainText(`${entry}\n\n${caution}`) };
    // The first button is the default, and a second Enter from the message box must not allow anything.
    const answer = await vscode.window.showWarningMessage(plainText(title), options, 'Not now', 'Allow', 'Never');
    return answer === 'Allow' || answer === 'Never' ? answer === 'Allow' : undefined;
  },

  async input(server, { id, description = id, options, password, default: value }) {
    const common = { title: withoutIcons(`MCP server ${server}`), ignoreFocusOut: true };
    if (!options) return vscode.window.showInputBox({ ...common, prompt: plainText(description), password, value });
    const items = options.map((option) => ({ label: withoutIcons(option), option }));
    return (await vscode.window.showQuickPick(items, { ...common, placeHolder: description }))?.option;
  },

  async signIn(server, host, task) {
    const question = plainText(`Sign in to the MCP server ${server} at ${host}?`);
    if (!(await vscode.window.showInformationMessage(question, { modal: true }, 'Sign in'))) return false;
    const title = plainText(`Finish signing in to ${server} in your browser`);
    const stop = new AbortController();
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (_, token) => {
        token.onCancellationRequested(() => stop.abort());
        return task({
          signal: stop.signal,
          addressOf: async (local) => (await vscode.env.asExternalUri(vscode.Uri.parse(local))).toString(true),
          async open(url) {
            // A Uri decodes the query, which changes a redirect address or a scope. The editor opens text as it is.
            if (!(await vscode.env.openExternal(url as unknown as vscode.Uri))) stop.abort();
          },
        }).catch((error: unknown) => {
          if (!stop.signal.aborted) throw error;
        });
      },
    );
    return !stop.signal.aborted;
  },
};

/** Lets the user start a server now, or take back what they said about it. */
export async function manageMcpServers(servers: McpServers): Promise<void> {
  const { entries, faults } = await servers.list();
  for (const fault of faults) void vscode.window.showWarningMessage(plainText(fault));
  const items = entries.map(({ name, file = 'your settings' }) => ({
    name,
    label: withoutIcons(name),
    description: withoutIcons(file),
  }));
  const placeHolder =
    items.length > 0 ? 'Pick a server' : 'There are none in your settings, .mcp.json or .vscode/mcp.json';
  const name = (await vscode.window.showQuickPick(items, { title: 'MCP servers', placeHolder }))?.name;
  if (name === undefined) return;
  const start = { label: 'Start', description: 'and count its tools' };
  const forget = { label: 'Forget', description: 'your approval or refusal, its inputs and its sign-in' };
  const action = await vscode.window.showQuickPick([start, forget], { title: withoutIcons(name) });
  const say = (message: string): void => void vscode.window.showInformationMessage(plainText(message));
  if (action === forget) await servers.forget(name).then(() => say(`${name} will ask again for what it needs.`));
  if (action !== start) return;
  try {
    say(`${name} has ${plural((await servers.tools(name)).length, 'tool')}. New chats get them.`);
  } catch (error) {
    if (!(error instanceof Declined)) throw error;
    say(`${name} is not in use. To be asked again, choose Forget.`);
  }
}
