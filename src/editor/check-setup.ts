import * as vscode from 'vscode';
import type { App } from '../app/app';
import type { Finding, Line, Subject } from '../doctor/check';
import { checkSetup } from '../doctor/doctor';
import { reportOf, STATUS_LABELS, summaryOf } from '../doctor/report';
import type { KeyFacts } from '../doctor/services';
import type { Vault } from '../mcp/memory';
import { setupIntentSchema, type SetupLine } from '../protocol/setup';
import type { Feature } from './commands';
import type { Keys } from './connections/keys';
import { trialTracker } from './connections/linear-connect';
import { editorLanguage } from './language';
import { commandToOpenSettings, type Remedy, remedyFor } from './notify';
import type { Panel } from './panel';

const REMEDIES: Record<Subject, Remedy> = {
  settings: { title: 'Open settings', command: commandToOpenSettings('@ext:throughline.throughline') },
  model: { title: 'Select model', command: ['throughline.selectModel'] },
  github: { title: 'Connect GitHub', command: ['throughline.connectGitHub'] },
  browser: { title: 'Browser setting', command: commandToOpenSettings('@id:throughline.browser.path') },
  mcp: { title: 'MCP servers', command: ['throughline.manageMcpServers'] },
  commands: { title: 'Project commands', command: ['throughline.projectCommands'] },
};

function remedyOf(finding: Finding | undefined): Remedy | undefined {
  if (finding?.status !== 'failed' && finding?.status !== 'not_set_up') return undefined;
  const { failure, subject } = finding;
  // An unexpected failure's remedy is "Show log", but a check logs nothing.
  const forFailure = failure && failure.kind !== 'unexpected' ? remedyFor(failure) : undefined;
  return forFailure ?? (subject && REMEDIES[subject]);
}

const viewOf = ({ id, title, finding }: Line): SetupLine => ({
  id,
  title,
  result: finding && { status: finding.status, label: STATUS_LABELS[finding.status], message: finding.message },
  fix: remedyOf(finding)?.title,
});

const keyFactsOf = (keys: Keys): KeyFacts => ({
  async sourceOf(service) {
    const { key, variable = 'your stored key' } = await keys.find(service);
    return key ? variable : undefined;
  },
  async linear() {
    const { credential, url } = await keys.linear();
    return { tracker: trialTracker(credential, { url, fetch: keys.network.fetch }), url };
  },
});

/** Check Setup, as a page of the panel. */
export function startSetupCheck(app: App, keys: Keys, panel: Panel, vault: Vault): Feature<'setup'> {
  const closing = new AbortController();
  let lines: Line[] = [];
  let checking: Promise<void> | undefined;

  function show(latest: Line[], summary?: string): void {
    lines = latest;
    panel.update({ setup: { lines: lines.map(viewOf), summary } });
  }

  async function check(): Promise<void> {
    show([]);
    try {
      const host = { keys: keyFactsOf(keys), language: editorLanguage, vault, onLines: show };
      await checkSetup(app, host, closing.signal);
      show(lines, summaryOf(lines));
    } catch (error) {
      show(lines, 'The check did not finish.');
      if (!closing.signal.aborted) throw error;
    }
  }

  panel.handle(setupIntentSchema, {
    async fixSetup({ id }) {
      const remedy = remedyOf(lines.find((line) => line.id === id)?.finding);
      if (remedy) await vscode.commands.executeCommand(...remedy.command);
    },
    async copySetupReport() {
      const { appName, remoteName, clipboard } = vscode.env;
      // A remote's name can be its address.
      await clipboard.writeText(reportOf(`${appName} ${vscode.version}${remoteName ? ' (remote)' : ''}`, lines));
      vscode.window.setStatusBarMessage('$(check) The report is copied', 4_000);
    },
  });

  return {
    commands: {
      // Asking again while it is at work only shows it, and spends nothing more.
      checkSetup: () =>
        Promise.all([(checking ??= check().finally(() => (checking = undefined))), panel.reveal('setup')]),
    },
    dispose: () => closing.abort(),
  };
}
