import type { Entry } from '../agent/journal/entries';
import type { JournalStore } from '../agent/journal/journal-store-type';
import { type ProcessLock } from '../base/storage/process-lock';
import type { Attempt, Run } from './records';

export interface Records<T> {
  read(id: string): Promise<T | undefined>;
  /** Newest first. */
  list(): Promise<T[]>;
  /** Writes land in the order of the calls. */
  save(record: T): Promise<void>;
  remove(id: string): Promise<void>;
}

/** The runs of one project folder, kept with the user's own data and shared by the editor and the command line. */
export interface RunStore {
  runs: Records<Run>;
  attempts: Records<Attempt>;
  journals: JournalStore;
  /** Each call of the result gives the entries that have been added since the one before, by any process. */
  followJournal(id: string): () => Promise<Entry[]>;
  /** Takes a base64 JPEG, and gives its key. */
  saveScreenshot(jpeg: string): Promise<string>;
  screenshot(key: string): Promise<string | undefined>;
  /** Undefined while a living process holds the run or the work with this id. */
  lock(id: string): Promise<ProcessLock | undefined>;
  isLocked(id: string): Promise<boolean>;
}
