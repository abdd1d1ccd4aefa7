import type { Header } from './entries';
import type { Journal } from './journal';

export interface OpenJournal extends Journal {
  /** False while another window or process is the writer. Appending then throws. */
  readonly writable: boolean;
  close(): Promise<void>;
}

/** The conversations of one workspace. */
export interface JournalStore {
  create(header: Header): Promise<OpenJournal>;
  open(id: string): Promise<OpenJournal>;
  /** Takes no lock. */
  read(id: string): Promise<Pick<Journal, 'header' | 'entries'>>;
  /** Most recently changed first. */
  list(): Promise<{ id: string; updatedAt: number }[]>;
  remove(id: string): Promise<void>;
}
