import type { Env } from '../environment';
import type { CommandEvent, CommandSpec, FileStates, Openings, Target } from '../types';

/**
 * `overlay` keeps only what differs from the workspace. `copy` is a whole one, mounted at the workspace's path.
 * `distant_copy` is used where it lies, as it must be where nothing can be mounted.
 */
export type DraftKind = 'overlay' | 'copy' | 'distant_copy';

/** Installed packages that a checkout sees as its own, and cannot change for anyone else. */
export interface Lent {
  folder: string;
  /** The files and folders in it. Each belongs at the same path below the checkout's top. */
  paths: string[];
}

/** What is special where the one root is a checkout of the program's own. */
export interface CheckoutSetup {
  /** The top of the user's own, whose place it takes. */
  standsFor: string;
  lent?: Lent;
  /** A folder outside it, to which commands can write their reports. */
  reports?: string;
}

/** What holds for the whole of a session. It is the worker's first message. */
export interface SessionSetup {
  roots: readonly string[];
  checkout: CheckoutSetup | undefined;
  /** The best kind to try. */
  draftKind: DraftKind;
}

/** What can change from one request to the next. */
export interface Rules {
  /** The user's, without our keys. */
  env: Env;
  /** What a registry's settings may name as its login, besides `env`. Commands get only placeholders for these. */
  loginVariables: Env;
  hosts: readonly string[];
  secretGlobs: readonly string[];
  /** Where the servers that the agent has started listen, also those of other sessions. */
  agentPorts: readonly number[];
}

export type Command = Omit<CommandSpec, 'onEvent'>;

export type Request =
  | { type: 'run'; command: Command }
  | { type: 'collect' }
  | { type: 'lay'; files: FileStates; openings: Openings }
  | { type: 'secretValues'; target: Target };

export type ToWorker = { id: number; request: Request; rules: Rules } | { id: number; stop: true };

export type FromWorker = { id: number } & ({ event: CommandEvent } | { result: unknown } | { error: string });

export type Tell = (event: CommandEvent) => void;
