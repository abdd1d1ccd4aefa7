import type { CommandEvent, Confinement } from '../../core/shell';
import type { Env } from './environment';

export interface SandboxOrder extends Confinement {
  roots: readonly string[];
  /** The temporary folder that the shell's commands share. */
  temp: string;
  hosts: readonly string[];
  git: 'writable' | 'read-only';
  serves: boolean;
}

/** What the shell asks of a command worker. To stop the command, it sends `'stop'` or goes away. */
export interface Order {
  command: string;
  folder: string;
  env: Env;
  /** Variables that the caller set, which are never filtered. */
  extraEnv: Env;
  sandbox: SandboxOrder | undefined;
}

/** The command's output goes to the worker's own stdout. */
export type WorkerMessage =
  Exclude<CommandEvent, { type: 'output' }> | { type: 'exited'; code: number } | { type: 'failed'; message: string };
