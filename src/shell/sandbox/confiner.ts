import { isWithin } from '../../base/paths';
import type { Env } from '../environment';
import type { Started } from '../session/supervise';

/** A file or folder that commands see. */
export interface Mount {
  source: string;
  target: string;
  isWritable: boolean;
}

/** All that one command sees, besides the system's own programs, its home and its temporary folder. */
export interface View {
  /** The deepest one that holds a path decides, and of two alike the later. */
  mounts: Mount[];
  /** Within the mounts. */
  hidden: string[];
  /** Paths by which the user's tools know these, which may lead through links. */
  aliases: string[];
  cwd: string;
  env: Env;
}

export interface Overlay {
  /** Where the sandbox's programs find it. */
  source: string;
  /** Where this process finds it. */
  path: string;
  upper: string;
  refresh(): Promise<void>;
}

interface Confined extends Started {
  /** The user's ports that are closed to it, where the system cannot tell which of them it tries. */
  closedPorts?: number[];
  /** Call it once the command has ended. */
  release(): Promise<void>;
}

/** An operating system's way to keep a command to its view. */
export interface Confiner {
  /** False where a folder can be seen only at its own path, or through a link in the session's home. */
  canMount: boolean;
  /** The session's home as commands see it, and where this process finds it. */
  home: { seenAt: string; path: string };
  /** Undefined where none can be had. What is written goes to `kept`, or else lasts for the session. */
  overlay(lower: string, kept?: string): Promise<Overlay | undefined>;
  /** Whether a command with this view sees the real file at this path. */
  shows(view: View, path: string): boolean;
  launch(command: string, view: View, onPorts: ((ports: number[]) => void) | undefined): Promise<Confined>;
  close(): Promise<void>;
}

export const readOnly = (source: string, target = source): Mount => ({ source, target, isWritable: false });
export const writable = (source: string, target = source): Mount => ({ source, target, isWritable: true });

export const outermostFirst = (mounts: Mount[]): Mount[] =>
  mounts.toSorted((a, b) => a.target.length - b.target.length);

/** The mount that decides what is at a path. `sorted` is outermost first. */
export const mountAt = (sorted: Mount[], path: string): Mount | undefined =>
  sorted.findLast(({ target }) => isWithin(target, path));
