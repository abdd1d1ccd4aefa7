import * as vscode from 'vscode';
import { createInterpreter } from '../../adapters/interpreter/interpreter';
import type { Tool } from '../../core/tool';
import { codeInterpreterTool } from '../../tools/code-interpreter';

export function interpreterTools(extensionUri: vscode.Uri): Tool[] {
  const worker = vscode.Uri.joinPath(extensionUri, 'dist', 'interpreter-worker.js').fsPath;
  return [codeInterpreterTool(createInterpreter(worker))];
}
