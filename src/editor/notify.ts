import * as vscode from 'vscode';
import { describeFailure, type FailureInfo } from '../base/failure';
import { FIX_LABELS } from '../protocol/fixes';
import type { Log } from './log';
import { plainText } from './text';

const CONNECT_COMMANDS = { anthropic: 'throughline.setAnthropicKey', linear: 'throughline.connectLinear' };

type Command = [id: string, ...args: unknown[]];

export function commandToFix(fix: NonNullable<FailureInfo['fix']>): Command {
  if (fix === 'workspace') return ['throughline.setAnthropicWorkspace'];
  const proxy = ['http.proxy', 'http.noProxy', 'throughline.network.proxy', 'throughline.network.noProxy'];
  const ids = fix === 'proxy' ? proxy : ['throughline.network.certificates'];
  // In a remote window, a machine's settings are not among the user's.
  const command = vscode.env.remoteName ? 'workbench.action.openRemoteSettings' : 'workbench.action.openSettings';
  return [command, { query: `@id:${ids.join(',')}` }];
}

/** Says what happened, with the button that fixes it. */
export async function reportFailure(error: unknown, log: Log): Promise<void> {
  log.error(error);
  const failure = describeFailure(error);
  const remedy = remedyFor(failure);
  const chosen = await vscode.window.showErrorMessage(plainText(failure.message), ...(remedy ? [remedy] : []));
  if (chosen) await vscode.commands.executeCommand(...chosen.command);
}

function remedyFor({ kind, service, fix }: FailureInfo): { title: string; command: Command } | undefined {
  if (fix) return { title: FIX_LABELS[fix], command: commandToFix(fix) };
  if (service && kind === 'not_connected') return { title: 'Connect', command: [CONNECT_COMMANDS[service]] };
  if (service && kind === 'unauthorized') return { title: 'Replace key', command: [CONNECT_COMMANDS[service]] };
  return kind === 'unexpected' ? { title: 'Show log', command: ['throughline.showLog'] } : undefined;
}
