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

export function registerCommands(commands: Commands, log: Log): vscode.Disposable[] {
  return Object.entries(commands).map(([id, run]) =>
    vscode.commands.registerCommand(`throughline.${id}`, async (...args: unknown[]) => {
      try {
        await run(...args);
      } catch (error) {
        void reportFailure(error, log);
      }
    }),
  );
}
