import * as vscode from 'vscode';

export interface ReadOnlyFiles {
  /** Makes open documents read their text again. */
  refresh(uris: vscode.Uri[]): void;
  dispose(): void;
}

/** Unlike a content provider's documents, these cannot be saved, so Ctrl+S and autosave have nothing to act on. */
export function serveReadOnly(
  schemes: string[],
  reason: string,
  textOf: (uri: vscode.Uri) => string | Promise<string>,
): ReadOnlyFiles {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  let version = Date.now();
  // A BOM overrules the user's settings. It shows in the status bar, so it is left out where they say UTF-8 anyway.
  async function bytesOf(uri: vscode.Uri): Promise<Uint8Array> {
    const files = vscode.workspace.getConfiguration('files', uri);
    const isUtf8 = files.get('encoding') === 'utf8' && !files.get('autoGuessEncoding');
    return Buffer.from((isUtf8 ? '' : '\ufeff') + (await textOf(uri)));
  }
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions();
  };

  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changed.event,
    watch: () => vscode.Disposable.from(),
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: version, size: (await bytesOf(uri)).length }),
    readFile: bytesOf,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  const isReadonly = new vscode.MarkdownString(reason);
  const registrations = schemes.map((scheme) =>
    vscode.workspace.registerFileSystemProvider(scheme, provider, { isCaseSensitive: true, isReadonly }),
  );

  return {
    refresh(uris) {
      version++;
      changed.fire(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
    },
    dispose: () => void vscode.Disposable.from(...registrations, changed).dispose(),
  };
}
