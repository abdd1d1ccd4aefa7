import * as vscode from 'vscode';
import type { Tool } from '../../agent/tool';
import { codeInterpreterTool } from '../../interpreter/code-interpreter';
import { createInterpreter } from '../../interpreter/interpreter';

export function interpreterTools(extensionUri: vscode.Uri): Tool[] {
  const worker = vscode.Uri.joinPath(extensionUri, 'dist', 'interpreter-worker.js').fsPath;
  return [codeInterpreterTool(createInterpreter(worker))];
}
