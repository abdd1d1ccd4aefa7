import * as vscode from 'vscode';
import { SERVICES } from '../core/services';
import { registerCommands } from './commands';
import type { Features } from './features';
import { COMPARE_SCHEME, PANEL_VIEW, REVIEW_SCHEME, secretName } from './names';
import { serveReadOnly } from './read-only-files';

let features: Promise<Features> | undefined;

/** Only says what there is. A window in which Throughline has nothing to do loads no more than this. */
export function activate(context: vscode.ExtensionContext): void {
  const load = (): Promise<Features> =>
    (features ??= import('./features').then(({ createFeatures }) => createFeatures(context, reviewFiles)));
  // A reloaded window asks at once for the reviews that were open.
  const reviewFiles = serveReadOnly([REVIEW_SCHEME, COMPARE_SCHEME], async (uri) => (await load()).reviewText(uri));

  /** The branch's issue, links in code, unsent writes and automatic resources do not wait for the panel. */
  async function followLinear(): Promise<void> {
    const key = (await context.secrets.get(secretName('linear'))) ?? process.env[SERVICES.linear.keyVariable];
    if (key) await (await load()).followLinear();
  }

  context.subscriptions.push(
    ...registerCommands(async (...command) => (await load()).run(...command)),
    vscode.window.registerWebviewViewProvider(
      PANEL_VIEW,
      { resolveWebviewView: async (view) => (await load()).showPanel(view) },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    reviewFiles,
    context.secrets.onDidChange(followLinear),
  );
  void followLinear();
}

/** The editor waits for this, unlike for subscriptions, so the next window finds the chat unlocked and runs put away. */
export async function deactivate(): Promise<void> {
  await (await features)?.close();
}
