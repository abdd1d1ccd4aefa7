import * as vscode from 'vscode';
import { untilAborted } from '../../base/waiting';
import { PLAN_SCHEME } from '../names';

const DONE = 'throughline.backToPlan';

interface Scratch {
  name: string;
  text: string;
  isReadOnly: boolean;
}

/** Opens a Markdown document that lives in memory, and gives its saved text once the user has closed it. */
export async function inEditor({ name, text, isReadOnly }: Scratch, signal: AbortSignal): Promise<string> {
  // The editor remembers a closed document for a while, so each gets an address of its own.
  const file = `${name.replace(/[\\/]/g, ' ').slice(0, 60).toWellFormed()}.md`;
  const uri = vscode.Uri.from({ scheme: PLAN_SCHEME, path: `/${file}`, query: crypto.randomUUID() });
  // The BOM overrules the user's files.encoding.
  let bytes: Uint8Array = Buffer.from(`\ufeff${text}`);
  let mtime = Date.now();
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions();
  };
  const files: vscode.FileSystemProvider = {
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length }),
    readFile: () => bytes,
    writeFile(written, content) {
      if (written.toString() !== uri.toString()) refuse();
      [bytes, mtime] = [content, mtime + 1];
    },
    readDirectory: () => [],
    watch: () => vscode.Disposable.from(),
    onDidChangeFile: () => vscode.Disposable.from(),
    rename: refuse,
    delete: refuse,
    createDirectory: refuse,
  };

  const tabs = (): vscode.Tab[] =>
    vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
  async function saveAndClose(): Promise<void> {
    if (tabs().some(({ isDirty }) => isDirty)) await vscode.workspace.save(uri);
    await vscode.window.tabGroups.close(tabs());
  }
  const title = isReadOnly ? 'Back to the plan' : 'Save and go back to the plan';
  const lens = new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command: DONE });
  const subscriptions = [
    vscode.workspace.registerFileSystemProvider(PLAN_SCHEME, files, { isCaseSensitive: true, isReadonly: isReadOnly }),
    vscode.languages.registerCodeLensProvider({ scheme: PLAN_SCHEME }, { provideCodeLenses: () => [lens] }),
    vscode.commands.registerCommand(DONE, saveAndClose),
    vscode.window.setStatusBarMessage('$(checklist) Close this tab to go back to the plan'),
  ];

  try {
    await vscode.window.showTextDocument(uri, { preview: false });
    const closed = new Promise<void>((resolve) => {
      subscriptions.push(
        vscode.window.tabGroups.onDidChangeTabs(
          (change) => change.closed.length > 0 && tabs().length === 0 && resolve(),
        ),
      );
    });
    await untilAborted(closed, signal).catch(saveAndClose);
    return new TextDecoder().decode(bytes);
  } finally {
    vscode.Disposable.from(...subscriptions).dispose();
  }
}
