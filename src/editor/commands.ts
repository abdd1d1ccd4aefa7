import * as vscode from 'vscode';

/** The commands of each feature, without the `throughline.` prefix. Calling one starts its feature. */
const COMMANDS = {
  connections: ['setAnthropicKey', 'setAnthropicWorkspace', 'setGatewayHeaders', 'connectLinear', 'signOut'],
  issues: ['refreshIssues', 'openIssue', 'startWork', 'createIssue'],
  resources: ['findResources'],
  github: ['connectGitHub', 'openPullRequest'],
  chat: [
    'selectModel',
    'goToChat',
    'newChat',
    'chatHistory',
    'addSelectionToChat',
    'reviewChanges',
    'acceptChange',
    'rejectChange',
    'rejectChangeWithNote',
    'nextChange',
    'previousChange',
    'compareChanges',
    'acceptAllChanges',
    'rejectAllChanges',
    'undoChanges',
  ],
  tools: ['manageCommandPermissions', 'manageMcpServers', 'showBackgroundCommands', 'runBrowserChecks'],
  planning: ['planProject', 'newSpec'],
  runs: ['workOnBacklog', 'handToAgent', 'projectCommands'],
  setup: ['checkSetup'],
  general: ['stop', 'showLog'],
} as const;

export type FeatureName = keyof typeof COMMANDS;

/** Anyone can call a command, so its arguments are unknown. */
export type Handler = (...args: unknown[]) => unknown;
export type Commands<Name extends FeatureName> = Record<(typeof COMMANDS)[Name][number], Handler>;

/** One part of the product, as the editor sees it. */
export interface Feature<Name extends FeatureName> {
  commands: Commands<Name>;
  dispose(): void;
}

export function registerCommands(
  run: (feature: FeatureName, id: string, args: unknown[]) => Promise<void>,
): vscode.Disposable[] {
  return Object.entries(COMMANDS).flatMap(([feature, ids]) =>
    ids.map((id) =>
      vscode.commands.registerCommand(`throughline.${id}`, (...args: unknown[]) =>
        run(feature as FeatureName, id, args),
      ),
    ),
  );
}
