import type { FileState } from '../base/file-state';
import type { SecretValue } from '../base/redaction/redaction';

/** One program call, with quotes removed. A word that is known only when it runs, such as `$x`, is undefined. */
export type Invocation = (string | undefined)[];

export interface Syntax {
  /** Every call. Undefined if the command does anything else, or cannot be read with certainty. */
  calls: Invocation[] | undefined;
  /** The calls that can be made out, also in a command that cannot be read with certainty. */
  likelyCalls: Invocation[];
}

/** The draft and the real files are both sandboxed. `unsandboxed` is the real files, with all of the user's rights. */
export type Target = 'draft' | 'workspace' | 'unsandboxed';

/** What the user has opened the sandbox to. */
export interface Openings {
  envFiles: boolean;
  ports: number[];
  /** Folders outside the workspace, and secret files in it. */
  paths: string[];
}

export interface CommandSpec {
  command: string;
  /** A real path inside one of the shell's roots. */
  folder: string;
  env?: Record<string, string>;
  target: Target;
  openings: Openings;
  /** Lets it stage and commit. Otherwise it gets a copy of the git directory. */
  changesGit: boolean;
  /** Makes the ports that the command listens on reachable from the rest of the machine. */
  serves: boolean;
  onEvent: (event: CommandEvent) => void;
}

/** Something that a command tried, or seems to have tried, and the sandbox kept from it. */
export interface Denied {
  kind: 'host' | 'port' | 'folder' | 'credential' | 'secret_file' | 'real_path' | 'registry_write' | 'git';
  name: string;
}

export type CommandEvent =
  // Both streams, in the order that they were written, and not yet redacted.
  | { type: 'output'; text: string }
  // Each of these can be reached at localhost by now.
  | { type: 'ports'; ports: number[] }
  | { type: 'hidden'; files: string[]; variables: string[] }
  | { type: 'denied'; denied: Denied };

export interface Exit {
  code: number;
  /** A step failed, which a pipe or a later step may have kept from the exit code. */
  hadFailure: boolean;
}

export interface Process {
  /** Resolves once the whole process tree is gone. Rejects if the command could not start. */
  exited: Promise<Exit>;
  /** Ends the process tree, and resolves once its ports are free. */
  stop(): Promise<void>;
}

/** Files by their real paths. Undefined means no file. */
export type FileStates = Map<string, FileState | undefined>;

/** A file that git does not ignore, and that a command has changed in the draft. */
export type DraftChange =
  | { file: string; before: FileState | undefined; after: FileState | undefined }
  | { file: string; problem: 'too_large' | 'too_many' | 'changed_meanwhile' | 'hidden' };

/** Folders of packages, after the user's install or their rejection of the change that the draft's was for. */
export interface Laid {
  /** Those that are the user's again. */
  reset: string[];
  /** Those that would be, if no command were running. */
  outOfDate: string[];
}

/** One conversation's commands. They share a draft, a home folder, temporary files and a network. */
export interface Session {
  /** False once it has ended, or the workspace has other roots. */
  isUsable(): boolean;
  /** Never falls back to running without the sandbox. The command ends with this process at the latest. */
  start(spec: CommandSpec): Process;
  /** What commands have changed in the draft since it was last laid. */
  collect(): Promise<DraftChange[]>;
  /** Makes the draft the workspace as it is now, with these files over it. Ignored output stays. */
  lay(files: FileStates, openings: Openings): Promise<Laid>;
  /** The values to redact, from the user's settings and from the secret files that commands see or have written. */
  secretValues(target: Target): Promise<SecretValue[]>;
  /** Stops its commands, and removes all that it has stored. */
  close(): Promise<void>;
}

/** Runs commands in a set of folders. Any number of shells can work side by side in one process. */
export interface Shell {
  readonly language: 'bash' | 'cmd.exe';
  /** Why there is no sandbox here and how to get one, or undefined if there is one. */
  sandboxProblem(): Promise<string | undefined>;
  parse(command: string): Promise<Syntax>;
  /** The real path of a file or folder that the user could open the sandbox to. Refuses any other. */
  grantable(path: string, from: string): string;
  open(): Session;
  /** Closes every session. */
  close(): Promise<void>;
}
