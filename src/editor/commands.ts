import * as vscode from 'vscode';
import type { Log } from './log';
import { reportFailure } from './notify';

/** Handlers by command id, without the `throughline.` prefix. Anyone can call a command, so arguments are unknown. */
export type Commands = Record<string, (...args: unknown[]) => unknown>;

/** One part of the product, as the editor sees it. */
export interface Feature {
  commands: Commands;
  dispose(): void;
}

/** Several tables may name one command, as all that can be stopped do. Each handler then runs. */
export function registerCommands(tables: Commands[], log: Log): vscode.Disposable[] {
  return [...new Set(tables.flatMap((table) => Object.keys(table)))].map((id) =>
    vscode.commands.registerCommand(`throughline.${id}`, async (...args: unknown[]) => {
      try {
        await Promise.all(tables.map((table) => table[id]?.(...args)));
      } catch (error) {
        void reportFailure(error, log);
      }
    }),
  );
}
