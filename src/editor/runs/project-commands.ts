import * as vscode from 'vscode';
import type { ProofHost } from '../../proof/checker';
import { committedCommands, type ProjectCommands } from '../../proof/project-commands';
import { allowPorts, portSchema } from '../../shell/commands/permissions';
import { withoutIcons } from '../text';

type Item = vscode.QuickPickItem & { change?: () => Promise<void> };

const ask = async (title: string, prompt: string, value = ''): Promise<string | undefined> =>
  (await vscode.window.showInputBox({ title, prompt, value, ignoreFocusOut: true }))?.trim();

/** Shows the commands that runs and proofs use in this folder, and lets the user change them. */
export async function editProjectCommands(host: ProofHost, commit?: string): Promise<void> {
  for (;;) {
    const commands = await committedCommands(host, commit);
    const placeHolder = commands.problem ?? 'Runs and proofs use these. Pick one to change it for this folder';
    const options = { title: 'Project commands', placeHolder, ignoreFocusOut: true };
    const picked = await vscode.window.showQuickPick(await itemsFor(host, commands), options);
    if (!picked?.change) return;
    await picked.change();
  }
}

async function itemsFor(host: ProofHost, { setUp, checks }: ProjectCommands): Promise<Item[]> {
  const [chosen, { ports = [] }] = await Promise.all([host.commands.read(), host.permissions.read()]);
  const source = (choice: unknown): string => (choice === undefined ? 'found' : 'yours');

  async function changeSetUp(): Promise<void> {
    const typed = await ask(
      'Set-up command',
      'It installs what a fresh checkout needs. Leave it empty for none.',
      setUp,
    );
    if (typed !== undefined) await host.commands.change({ setUp: typed });
  }

  async function changeCheck(index: number): Promise<void> {
    const prompt = 'Work must add no failure to it. Leave it empty to remove it.';
    const typed = await ask('Check command', prompt, checks[index]);
    const changed = checks.toSpliced(index, 1, typed ?? '').filter(Boolean);
    if (typed !== undefined) await host.commands.change({ checks: changed.length > 0 ? changed : undefined });
  }

  async function allowPort(): Promise<void> {
    const prompt = 'Every command in this workspace can then use that server, and change its data, without asking.';
    const validateInput = (text: string): string | undefined =>
      portSchema.safeParse(text).success ? undefined : 'A port is a number from 1 to 65535.';
    const typed = await vscode.window.showInputBox({ title: 'Port of a local server', prompt, validateInput });
    if (typed !== undefined) await allowPorts(host.permissions, [portSchema.parse(typed)]);
  }

  const reset = (): Promise<void> => host.commands.change({ setUp: undefined, checks: undefined });
  return [
    { label: '$(check) Done' },
    { label: 'Set-up', kind: vscode.QuickPickItemKind.Separator },
    { label: withoutIcons(setUp ?? 'None'), description: source(chosen.setUp), change: changeSetUp },
    { label: 'Checks', kind: vscode.QuickPickItemKind.Separator },
    ...checks.map((check, index) => ({
      label: withoutIcons(check),
      description: source(chosen.checks),
      change: () => changeCheck(index),
    })),
    { label: '$(add) Add a check', change: () => changeCheck(checks.length) },
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    { label: '$(plug) Let commands reach a local port', description: ports.join(', '), change: allowPort },
    ...((chosen.setUp ?? chosen.checks) === undefined
      ? []
      : [{ label: '$(discard) Use what is found', change: reset }]),
  ];
}
