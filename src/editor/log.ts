import * as vscode from 'vscode';

export interface Log {
  info(message: string): void;
  error(error: unknown): void;
  show(): void;
  dispose(): void;
}

export function createLog(redact: (text: string) => string): Log {
  const channel = vscode.window.createOutputChannel('Throughline', { log: true });
  return {
    info: (message) => channel.info(redact(message)),
    error: (error) => channel.error(redact(error instanceof Error ? (error.stack ?? error.message) : String(error))),
    show: () => channel.show(),
    dispose: () => channel.dispose(),
  };
}
