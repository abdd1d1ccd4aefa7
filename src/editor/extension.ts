import type * as vscode from 'vscode';
import { dataFolder } from '../adapters/files';
import { createStore } from '../adapters/store';
import { registerCommands } from './commands';
import { startConnections } from './connections/connections';
import { createKeys } from './connections/keys';
import { startIssues } from './issues/issues';
import { createLog } from './log';
import { createPanel } from './panel';

export function activate(context: vscode.ExtensionContext): void {
  const keys = createKeys(context.secrets);
  const log = createLog((text) => keys.seen().reduce((rest, key) => rest.replaceAll(key, '[redacted]'), text));
  const panel = createPanel(context.extensionUri, log);

  const store = createStore(dataFolder());
  const issues = startIssues({ keys, panel, store, log, redact: (text) => Promise.resolve(text) });
  panel.update({ changes: [], chat: { running: false } as never });

  const features = [startConnections(keys, panel), issues];

  context.subscriptions.push(
    keys,
    log,
    panel,
    ...features,
    ...features.flatMap(({ commands }) => registerCommands(commands, log)),
    ...registerCommands({ showLog: () => log.show() }, log),
  );
}
