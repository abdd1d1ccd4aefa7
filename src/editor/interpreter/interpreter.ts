import * as vscode from 'vscode';
import { createInterpreter } from '../../adapters/interpreter/interpreter';
import { codeInterpreterTool } from '../../tools/code-interpreter';
import type { Toolbox } from '../../tools/toolbox';

export function interpreterToolbox(extensionUri: vscode.Uri): Toolbox {
  const worker = vscode.Uri.joinPath(extensionUri, 'dist', 'interpreter-worker.js').fsPath;
  return () => [codeInterpreterTool(createInterpreter(worker))];
}
