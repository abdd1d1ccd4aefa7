import * as vscode from 'vscode';
import { type FailureInfo, isTransient } from '../../base/failure';
import type { Problem, Remedy } from '../../protocol/github';
import { commandToFix } from '../notify';

const REMEDIES: Partial<Record<NonNullable<FailureInfo['code']>, Remedy>> = {
  github_sign_in: 'connect',
  github_read_only: 'connect',
  merge_conflicts: 'resolve',
};

/** `own` are the remedies that only the caller can offer. */
export function problemOf(failure: FailureInfo, own: typeof REMEDIES = {}): Problem {
  const byCode = failure.code && { ...REMEDIES, ...own }[failure.code];
  return { failure, remedy: failure.fix ? 'settings' : (byCode ?? (isTransient(failure) ? 'retry' : undefined)) };
}

/** Carries out a remedy that is the same everywhere. */
export async function mend(remedy: Remedy, problem: Problem | undefined): Promise<void> {
  const { fix } = problem?.failure ?? {};
  if (remedy === 'connect') await vscode.commands.executeCommand('throughline.connectGitHub');
  if (remedy === 'resolve') await vscode.commands.executeCommand('workbench.view.scm');
  if (remedy === 'settings' && fix) await vscode.commands.executeCommand(...commandToFix(fix));
}
