import type { SecretValue } from './secrets/redaction';

/** One program call, with quotes removed. A word that is known only when it runs, such as `$x`, is undefined. */
export type Invocation = (string | undefined)[];

export interface Confinement {
  /** Files that the command cannot read. */
  hidden: string[];
  /** Files that it can read but not change. */
  readOnly: string[];
}

export interface CommandSpec {
  command: string;
  /** A real path inside one of the shell's roots. */
  folder: string;
  env?: Record<string, string>;
  /** Undefined runs the command with all the rights of the user. */
  sandbox: Confinement | undefined;
  /** Makes the ports that the command listens on reachable from the rest of the machine. */
  serves: boolean;
  onEvent(event: CommandEvent): void;
}

export type CommandEvent =
  // Both streams, in the order that they were written, and not yet redacted.
  | { type: 'output'; text: string }
  // Each of these can be reached at localhost by now.
  | { type: 'ports'; ports: number[] }
  | { type: 'blocked'; host: string };

export interface Process {
  /** Resolves with the exit code once the whole process tree is gone. Rejects if the command could not start. */
  exited: Promise<number>;
  /** Ends the process tree, and resolves once its ports are free. */
  stop(): Promise<void>;
}

/** Runs commands in a set of folders. Any number of shells can work side by side in one process. */
export interface Shell {
  readonly language: 'bash' | 'cmd.exe';
  /** Why there is no sandbox here and how to get one, or undefined if there is one. */
  sandboxProblem(): Promise<string | undefined>;
  /** Every program that the command would call. Undefined if it does anything else, or cannot be read with certainty. */
  parse(command: string): Promise<Invocation[] | undefined>;
  /** The credentials in the user's environment and tool settings when the last command started, for redaction. */
  secretValues(): SecretValue[];
  /** Never falls back to running without the sandbox. The command ends with this process at the latest. */
  start(spec: CommandSpec): Process;
  /** Stops every command and removes the temporary folder. */
  close(): Promise<void>;
}
