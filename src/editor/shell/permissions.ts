import * as vscode from 'vscode';
import type { Grants, Permissions } from '../../core/commands/permissions';
import { showPrefix } from '../../core/commands/prefixes';
import { labelOf } from './labels';

interface Item extends vscode.QuickPickItem {
  /** Undefined for the item that stands for the .env files. */
  prefix?: Grants['prefixes'][number];
}

/** Lists what this workspace allows, ticked. Whatever the user unticks asks again from then on. */
export async function managePermissions(permissions: Permissions): Promise<void> {
  const grants = await permissions.read();
  const prefixes = grants.prefixes.map((prefix): Item => ({
    label: labelOf(showPrefix(prefix.words)),
    description: prefix.sandboxed ? 'runs in the sandbox without asking' : 'runs without asking, even with no sandbox',
    picked: true,
    prefix,
  }));
  const envFiles: Item = {
    label: 'Read .env files',
    description: 'secret values stay redacted in the output',
    picked: grants.envFiles,
  };
  const kept = await vscode.window.showQuickPick([...prefixes, envFiles], {
    title: 'What commands may do in this workspace',
    placeHolder:
      prefixes.length > 0
        ? 'Untick what should ask again'
        : 'Every command asks first, until you choose “Always allow”',
    canPickMany: true,
  });
  if (!kept) return;
  // Only what was unticked goes, since another window may have allowed more while the list was open.
  const revoked = new Set(prefixes.filter((item) => !kept.includes(item)).map(({ prefix }) => JSON.stringify(prefix)));
  await permissions.change((current) => ({
    prefixes: current.prefixes.filter((prefix) => !revoked.has(JSON.stringify(prefix))),
    envFiles: kept.includes(envFiles),
  }));
}
