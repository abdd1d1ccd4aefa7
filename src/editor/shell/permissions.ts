import * as vscode from 'vscode';
import type { Grants, Permissions } from '../../shell/commands/permissions';
import { showPrefix } from '../../shell/commands/prefixes';
import { labelOf } from './labels';

interface Item extends vscode.QuickPickItem {
  /** What the grants are without it. */
  without(grants: Grants): Partial<Grants>;
}

function itemsOf({ prefixes, ports = [], paths = [] }: Grants): Item[] {
  return [
    ...prefixes.map((prefix): Item => ({
      label: labelOf(showPrefix(prefix.words)),
      description: prefix.sandboxed ? 'runs on your files without asking' : 'runs without asking, even with no sandbox',
      without: (grants) => ({
        prefixes: grants.prefixes.filter((it) => JSON.stringify(it) !== JSON.stringify(prefix)),
      }),
    })),
    ...ports.map((port): Item => ({
      label: `Reach localhost:${port}`,
      without: (grants) => ({ ports: grants.ports?.filter((it) => it !== port) }),
    })),
    ...paths.map((path): Item => ({
      label: labelOf(`Read ${path}`),
      without: (grants) => ({ paths: grants.paths?.filter((it) => it !== path) }),
    })),
  ].map((item) => ({ ...item, picked: true }));
}

/** Lists what this workspace allows, ticked. Whatever the user unticks asks again from then on. */
export async function managePermissions(permissions: Permissions): Promise<void> {
  const grants = await permissions.read();
  const items = itemsOf(grants);
  const envFiles: vscode.QuickPickItem = {
    label: 'Read .env files',
    description: 'secret values stay redacted in the output',
    picked: grants.envFiles,
  };
  const kept = await vscode.window.showQuickPick([...items, envFiles], {
    title: 'What commands may do in this workspace',
    placeHolder: items.length > 0 ? 'Untick what should ask again' : 'Nothing is allowed yet beyond the draft',
    canPickMany: true,
  });
  if (!kept) return;
  // Only what was unticked goes, since another window may have allowed more while the list was open.
  const revoked = items.filter((item) => !kept.includes(item));
  await permissions.change((current) => ({
    ...revoked.reduce((left, item) => ({ ...left, ...item.without(left) }), current),
    envFiles: kept.includes(envFiles),
  }));
}
