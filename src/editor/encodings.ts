import { isUtf8 } from 'node:buffer';
import * as vscode from 'vscode';
import { type Encodings, hasBom, unicodeEncodings } from '../workspace/disk/encodings';
import { fromSettings } from './settings';

/** Longer than a step, and far shorter than a model takes to answer. */
const QUIET_MS = 50;

/** Whether the editor could only take these bytes for UTF-8: no open document, setting or guess may say otherwise. */
function isSureToBeUtf8(uri: vscode.Uri, bytes: Uint8Array): boolean {
  if (!isUtf8(bytes) || hasBom(bytes) || bytes.includes(0)) return false;
  const folder = vscode.workspace.getWorkspaceFolder(uri)?.uri;
  const isOnlyUtf8 = fromSettings(`encodings in ${folder?.path ?? ''}`, () => {
    const settings = vscode.workspace.getConfiguration('files', folder);
    const isAlways = (name: string, value: unknown): boolean =>
      settings.get(name) === value && !settings.inspect(name)?.languageIds?.length;
    return isAlways('encoding', 'utf8') && isAlways('autoGuessEncoding', false);
  });
  const path = uri.path.toLowerCase();
  return (
    isOnlyUtf8 &&
    !vscode.workspace.textDocuments.some((it) => it.encoding !== 'utf8' && it.uri.path.toLowerCase() === path)
  );
}

/** Each question to the editor goes to the window and back, which takes longer than all the rest of a step. */
export function editorEncodings(uriOf: (file: string) => vscode.Uri): Encodings {
  const unopened = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  /** Many languages report problems only in open documents. These open while the model works. */
  function openLater(file: string): void {
    unopened.add(file);
    clearTimeout(timer);
    timer = setTimeout(() => {
      for (const it of unopened) vscode.workspace.openTextDocument(uriOf(it)).then(undefined, () => undefined);
      unopened.clear();
    }, QUIET_MS);
  }

  return {
    async of(file, bytes) {
      const uri = uriOf(file);
      if (!bytes) return vscode.workspace.getConfiguration('files', uri).get('encoding', 'utf8');
      // Only a document tells what the settings, a BOM, guessing and "Reopen with Encoding" come to.
      if (!isSureToBeUtf8(uri, bytes)) return (await vscode.workspace.openTextDocument(uri)).encoding;
      openLater(file);
      return 'utf8';
    },
    decode: async (bytes, encoding) =>
      encoding === 'utf8' && !hasBom(bytes)
        ? unicodeEncodings.decode(bytes, encoding)
        : vscode.workspace.decode(bytes, { encoding }),
    encode: async (text, encoding) =>
      encoding === 'utf8' ? unicodeEncodings.encode(text, encoding) : vscode.workspace.encode(text, { encoding }),
  };
}
