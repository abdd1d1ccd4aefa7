import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { Failure } from '../base/failure';
import type { PanelState } from '../protocol/panel';

/** Opens all that a check printed. The page can name only a log that it was shown. */
export async function showCheckLog(file: string, { proof, attempt, runs = [] }: Partial<PanelState>): Promise<void> {
  const checks = [proof?.checks ?? [], attempt?.checks ?? [], ...runs.map(({ failedChecks }) => failedChecks)].flat();
  if (!checks.some(({ logFile }) => logFile === file)) return;
  if (!existsSync(file)) throw new Failure('not_found', 'That log is gone. Logs are kept for 30 days.');
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
