import * as vscode from 'vscode';
import { describeFailure, type FailureInfo } from '../base/failure';
import { FIX_LABELS, isSetupFault } from '../protocol/fixes';
import type { Log } from './log';
import { plainText } from './text';

const CONNECT_COMMANDS = { anthropic: 'throughline.setAnthropicKey', linear: 'throughline.connectLinear' };

type Command = [id: string, ...args: unknown[]];

export interface Remedy {
  title: string;
  command: Command;
}

export const CHECK_SETUP: Remedy = { title: 'Check setup', command: ['throughline.checkSetup'] };

export function commandToFix(fix: NonNullable<FailureInfo['fix']>): Command {
  if (fix === 'workspace') return ['throughline.setAnthropicWorkspace'];
  const proxy = ['http.proxy', 'http.noProxy', 'throughline.network.proxy', 'throughline.network.noProxy'];
  const ids = fix === 'proxy' ? proxy : ['throughline.network.certificates'];
  return commandToOpenSettings(`@id:${ids.join(',')}`);
}

export function commandToOpenSettings(query: string): Command {
  // In a remote window, a machine's settings are not among the user's.
  const command = vscode.env.remoteName ? 'workbench.action.openRemoteSettings' : 'workbench.action.openSettings';
  return [command, { query }];
}

/** Says what happened, with the button that fixes it. */
export async function reportFailure(error: unknown, log: Log): Promise<void> {
  log.error(error);
  const failure = describeFailure(error);
  const remedies = [remedyFor(failure) ?? [], isSetupFault(failure) ? CHECK_SETUP : []].flat();
  const chosen = await vscode.window.showErrorMessage(plainText(failure.message), ...remedies);
  if (chosen) await vscode.commands.executeCommand(...chosen.command);
}

export function remedyFor({ kind, service, fix }: FailureInfo): Remedy | undefined {
  if (fix) return { title: FIX_LABELS[fix], command: commandToFix(fix) };
  if (service && kind === 'not_connected') return { title: 'Connect', command: [CONNECT_COMMANDS[service]] };
  if (service && kind === 'unauthorized') return { title: 'Replace key', command: [CONNECT_COMMANDS[service]] };
  return kind === 'unexpected' ? { title: 'Show log', command: ['throughline.showLog'] } : undefined;
}
