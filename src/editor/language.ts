import * as vscode from 'vscode';
import type { Language, Position, Problem } from '../base/language';
import { uriOf } from './workspace';

const MAX_DEFINITIONS = 5;

const SEVERITIES: Partial<Record<vscode.DiagnosticSeverity, Problem['severity']>> = {
  [vscode.DiagnosticSeverity.Error]: 'error',
  [vscode.DiagnosticSeverity.Warning]: 'warning',
};

const isOnDisk = ({ uri }: { uri: vscode.Uri }): boolean => uri.scheme === 'file';
const positionOf = ({ uri, range }: Pick<vscode.Location, 'uri' | 'range'>): Position => ({
  path: uri.fsPath,
  line: range.start.line + 1,
});

export const editorLanguage: Language = {
  problems: () =>
    vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) =>
      diagnostics.flatMap(({ range, severity: level, message }) => {
        const severity = SEVERITIES[level];
        return severity && isOnDisk({ uri }) ? [{ ...positionOf({ uri, range }), severity, message }] : [];
      }),
    ),

  async findSymbol(name, nearFile) {
    if (nearFile) {
      // This request waits for the file's language server to start. A workspace search would not.
      const { uri } = await vscode.workspace.openTextDocument(uriOf(nearFile));
      await vscode.commands.executeCommand('vscode.executeDocumentSymbolProvider', uri);
    }
    const found = await vscode.commands.executeCommand<vscode.SymbolInformation[]>(
      'vscode.executeWorkspaceSymbolProvider',
      name,
    );
    const exact = found.filter((symbol) => symbol.name.replace(/\(.*/s, '') === name && isOnDisk(symbol.location));
    return Promise.all(
      exact.slice(0, MAX_DEFINITIONS).map(async ({ kind, location }) => ({
        kind: vscode.SymbolKind[kind],
        definition: positionOf(location),
        references: (await referencesTo(name, location)).filter(isOnDisk).map(positionOf),
      })),
    );
  },
};

/** A symbol's range covers its whole declaration, and references are asked for at the name. */
async function referencesTo(name: string, { uri, range }: vscode.Location): Promise<vscode.Location[]> {
  const document = await vscode.workspace.openTextDocument(uri);
  const word = [...document.getText(range).matchAll(/[\p{L}\p{N}_$]+/gu)].find(([text]) => text === name);
  const position = document.positionAt(document.offsetAt(range.start) + (word?.index ?? 0));
  const all = await vscode.commands.executeCommand<vscode.Location[]>('vscode.executeReferenceProvider', uri, position);
  return all.filter((it) => it.uri.toString() !== uri.toString() || !it.range.contains(position));
}
