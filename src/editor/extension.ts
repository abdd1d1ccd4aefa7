import * as vscode from 'vscode';
import { SERVICES } from '../base/connections/services';
import { registerCommands } from './commands';
import type { Features } from './features';
import { COMPARE_SCHEME, PANEL_VIEW, PLAN_SCHEME, REVIEW_SCHEME, RUN_SCHEME, secretName } from './names';
import { serveReadOnly } from './read-only-files';

let features: Promise<Features> | undefined;

/** Only says what there is. A window in which Throughline has nothing to do loads no more than this. */
export function activate(context: vscode.ExtensionContext): void {
  const load = (): Promise<Features> =>
    (features ??= import('./features').then(({ createFeatures }) => createFeatures(context, reviewFiles)));
  // A reloaded window asks at once for the reviews and diffs that were open.
  const reviewFiles = serveReadOnly(
    [REVIEW_SCHEME, COMPARE_SCHEME],
    'These changes are only proposed. Accept them to edit the file.',
    async (uri) => (await load()).reviewText(uri),
  );
  const runFiles = serveReadOnly([RUN_SCHEME], 'This is a run’s work. Check it out to edit the file.', async (uri) =>
    (await load()).runText(uri),
  );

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
    vscode.window.registerUriHandler({ handleUri: async (uri) => (await load()).openAddress(uri) }),
    reviewFiles,
    runFiles,
    context.secrets.onDidChange(followLinear),
  );
  void followLinear();
  closeLeftoverPlans();
}

/** A plan's preview ends with its window, but the editor restores its tab. One with unsaved typing is the user's. */
function closeLeftoverPlans(): void {
  const leftover = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(
      ({ input, isDirty }) => !isDirty && input instanceof vscode.TabInputText && input.uri.scheme === PLAN_SCHEME,
    );
  if (leftover.length > 0) void vscode.window.tabGroups.close(leftover);
}

/** The editor waits for this, unlike for subscriptions, so the next window finds the chat unlocked and runs put away. */
export async function deactivate(): Promise<void> {
  await (await features)?.close();
}
