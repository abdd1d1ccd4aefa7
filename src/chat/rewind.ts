import type { Entry, EntryOf } from '../agent/journal/entries';
import { note } from '../agent/journal/journal';
import type { JournalStore } from '../agent/journal/journal-store';
import { turnsOf } from '../agent/journal/turns';
import { Failure } from '../base/failure';
import { commandsOnRealFiles, undoableTurns, undoTurn } from '../workspace/changes/undo';
import type { Chat } from './chat';

export interface Rewound {
  /** The new chat, which ends just before the message. */
  id: string;
  message: EntryOf<'message'>;
}

/**
 * Goes back to just before the message that began `turn`. History is append-only, so the conversation up to there becomes
 * a new chat, with the changes that were staged then. What that turn and later ones wrote is undone.
 */
export async function rewind(chat: Chat, turn: number, journals: JournalStore): Promise<Rewound> {
  await chat.stop();
  const { header, entries } = chat.journal;
  const start = turnsOf(entries).indexOf(turn);
  const message = entries[start];
  if (message?.type !== 'message') throw new Failure('not_found', 'That message is no longer in this chat.');

  const left = new Set<string>();
  for (const later of undoableTurns(entries)
    .filter((it) => it >= turn)
    .reverse())
    for (const name of await undoTurn(chat.area, later)) left.add(name);
  const commands = commandsOnRealFiles(entries, turn, Infinity);
  const label = [
    left.size > 0 && `Going back could not undo the later changes to ${[...left].join(', ')}`,
    commands.length > 0 && `Going back does not take back what ran on your files: ${commands.join(', ')}`,
  ]
    .filter(Boolean)
    .join('. ');

  // An earlier turn's edit that was accepted later is still in the files, so it keeps its Undo.
  const isAboutEarlierWrite = (entry: Entry): boolean =>
    (entry.type === 'writing' || entry.type === 'undone' || (entry.type === 'reviewed' && entry.accepted > 0)) &&
    (entry.turn ?? turn) < turn;
  const carried = entries.slice(start).filter(isAboutEarlierWrite);
  const warning = note('The files may have changed since you read them. Read again before editing.', {
    label: label || undefined,
  });
  const id = crypto.randomUUID();
  await journals.fork({ ...header, id, createdAt: Date.now(), rewoundFrom: header.id }, [
    ...entries.slice(0, start),
    ...carried,
    { type: 'mode', acceptEdits: chat.acceptsEdits, ...(chat.plansFirst && { planFirst: true }) },
    ...(label || carried.length > 0 ? [warning] : []),
  ]);
  return { id, message };
}
