import * as z from 'zod';
import type { FileState } from '../base/file-state';
import type { SecretValue } from '../base/redaction/redaction';

/** A path that the guard has passed. */
export interface Place {
  /** The real path, after links. It identifies the file. */
  file: string;
  /** The real path as the user and the model write it: relative, and starting with the root's name if there are several. */
  name: string;
  /** The same for the path as it was given, before links. */
  givenName: string;
  isLink: boolean;
  kind: 'file' | 'folder' | 'missing';
}

/** What it takes, besides its text, to bring a deleted file back exactly. */
export const fileFormatSchema = z.object({ encoding: z.string(), bom: z.boolean(), mode: z.number().optional() });
export type FileFormat = z.infer<typeof fileFormatSchema>;

export interface FileText {
  /** With its own line endings, and without a BOM. */
  text: string;
  format: FileFormat;
  /** What is on disk, which an unsaved buffer differs from. */
  saved: SavedFile | undefined;
}

export interface SavedFile {
  bytes: Uint8Array;
  text: string;
  format: FileFormat;
}

interface WriteOptions {
  /** For a file that is created. */
  format?: FileFormat;
  /** Called once nothing stands in the way, before anything is changed. */
  onReady?: () => void;
}

/**
 * Which files to list. `visible` is what ignore rules let through. `searched` is the same, with some perhaps deleted,
 * which is quicker to tell. `all` adds the ignored ones: of an ignored folder, which may be huge, those near its top.
 */
export type Wanted = 'visible' | 'searched' | 'all';

export interface Searched {
  files: string[];
  /** Text to search in place of what is on disk. */
  texts: Map<string, string>;
}

export interface Search {
  glob?: string;
  /** With no pattern, each file that fits the glob is one match. */
  pattern?: RegExp;
  /** How many lines to give on each side of a match. */
  context?: number;
  secrets: SecretValue[];
  /** Nothing is told of these files, not even whether they match. */
  withholds?: (file: string) => boolean;
  limit: number;
}

export interface Match {
  file: string;
  line: number;
  text: string;
  before?: string[];
  after?: string[];
}

export interface Skipped {
  file: string;
  /** A binary file is named only if it matches. */
  why: 'binary' | 'large' | 'unreadable';
}

export interface SearchResult {
  matches: Match[];
  skipped: Skipped[];
  outcome: 'complete' | 'limit' | 'timeout';
}

/** The user's files as they are now, unsaved buffers included. Only `resolve` takes a path from outside. */
export interface Workspace {
  rootNames(): string[];
  /** The real path of each root. */
  rootPaths(): string[];
  /** The path guard. It refuses whatever lies outside the roots or inside `.git`, judged after links. */
  resolve(path: string): Promise<Place>;
  nameOf(file: string): string;
  /** Undefined for a missing file. Refuses a folder, a binary file and one past the size limit. */
  read(file: string): Promise<FileText | undefined>;
  /** Refuses, naming the cause, unless `text` can take the place of `now` with every other byte kept. */
  checkExact(file: string, now: FileText | undefined, text: string | undefined): Promise<void>;
  /** Replaces, creates or deletes, and refuses if the file no longer holds `before`. Undefined means no file. */
  write(file: string, before: string | undefined, after: string | undefined, options?: WriteOptions): Promise<void>;
  /** The bytes that `text` would be saved as. */
  encode(file: string, text: string, format?: FileFormat): Promise<Uint8Array>;
  /** The text that would be saved as exactly these bytes, if there is one. */
  decode(bytes: Uint8Array, format: FileFormat): Promise<string | undefined>;
  /** What is on disk, of any kind, with a link taken for itself. Refuses a folder and a file past the size limit. */
  readState(file: string): Promise<FileState | undefined>;
  /** As `write`, for any kind of file. */
  writeState(
    file: string,
    before: FileState | undefined,
    after: FileState | undefined,
    onReady: () => void,
  ): Promise<void>;
  /** The files whose latest text is in an editor and not on the disk. */
  unsavedFiles(): string[];
  /** Gives a mark for each file that is the same for as long as its text is. Undefined where that cannot be told. */
  signatures(): (file: string) => string | undefined;
  move(file: string, target: string): Promise<void>;
  /** Where two paths differ only in case and the disk takes them for one file, the one that it is listed under. */
  spellingOf(file: string, other: string): string | undefined;
  /** The folders that putting a file here would create, innermost first. */
  missingFolders(file: string): Promise<string[]>;
  removeIfEmpty(folder: string): Promise<void>;
  /** The files under the folder, or under all roots. By default, the `visible` ones. */
  list(folder: string | undefined, signal: AbortSignal, wanted?: Wanted): Promise<string[]>;
  /** A listed file's real path and text, wherever its links lead. Only for learning which values to redact. */
  readSecret(file: string): Promise<{ file: string; text: string } | undefined>;
  /** Whether git tracks the file. */
  isTracked(file: string): Promise<boolean>;
  /** Runs off the main thread, since a pattern can take any time. It gets ready while the files are listed. */
  search(among: Searched | Promise<Searched>, search: Search, signal: AbortSignal): Promise<SearchResult>;
}
