import { defuseAddresses } from '../../base/addresses';
import { withoutTags } from '../../base/quoted';
import { textBlock } from '../model';
import { type Entry, type EntryOf, type Header, JOURNAL_VERSION } from './entries';

const DEFUSED = '(The brackets in these addresses only keep web_fetch from them. The real ones have none.)';

/** One conversation's append-only record. Appending is synchronous, so entries land in the order of their causes. */
export interface Journal {
  readonly header: Header;
  readonly entries: readonly Entry[];
  append(entry: Entry): void;
  /** Stores file text beside the journal and returns its key. Snapshots are exact, so they are never shown or sent. */
  saveSnapshot(text: string): string;
  loadSnapshot(key: string): string | undefined;
}

export function newHeader(fields: Pick<Header, 'system' | 'tools' | 'issue'>): Header {
  return { version: JOURNAL_VERSION, id: crypto.randomUUID(), createdAt: Date.now(), ...fields };
}

/** A journal that is not stored, for work whose result matters but whose conversation does not. */
export function createMemoryJournal(header: Header): Journal {
  const entries: Entry[] = [];
  const snapshots: string[] = [];
  return {
    header,
    entries,
    append: (entry) => void entries.push(entry),
    saveSnapshot: (text) => String(snapshots.push(text) - 1),
    loadSnapshot: (key) => snapshots[Number(key)],
  };
}

/** The journal, calling `listener` after each entry is stored. */
export function observed(journal: Journal, listener: (entry: Entry) => void): Journal {
  return {
    ...journal,
    append(entry) {
      journal.append(entry);
      listener(entry);
    },
  };
}

/** Something that the program, not the user, tells the model. It supplies no address to fetch, since it may quote the model's work. */
export function note(text: string, options: Omit<EntryOf<'note'>, 'type' | 'content'> = {}): EntryOf<'note'> {
  const defused = defuseAddresses(text);
  const said = withoutTags(defused === text ? text : `${defused}\n${DEFUSED}`);
  return { type: 'note', content: [textBlock(`<note>${said}</note>`)], ...options };
}

/** No current model can be forced to call a tool, so a task that ends with a call has to look out for this. */
export function endedInProse({ entries }: Journal): boolean {
  const last = entries.at(-1);
  return last?.type === 'reply' && last.stopReason === 'end_turn';
}

export function entriesSince(entries: readonly Entry[], type: Entry['type']): Entry[] {
  return entries.slice(entries.findLastIndex((entry) => entry.type === type) + 1);
}
