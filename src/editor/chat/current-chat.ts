import * as vscode from 'vscode';
import * as z from 'zod';
import type { Progress } from '../../agent/agent';
import type { Entry, Header } from '../../agent/journal/entries';
import type { JournalStore, OpenJournal } from '../../agent/journal/journal-store';
import { recover } from '../../agent/loop';
import { describeFailure, Failure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import { type Chat, openChat } from '../../chat/chat';
import { chatHeader, type ChatSetup } from '../../chat/setup';
import type { Log } from '../log';
import { reportFailure } from '../notify';

const REMEMBERED = 'chat';
const LOCK_POLL_MS = 1_500;

/** A chat that has no message yet, and so no journal. */
interface Draft {
  issue?: Header['issue'];
  acceptsEdits: boolean;
}

export type ChatChange =
  { type: 'switched' } | { type: 'entry'; entry: Entry } | { type: 'progress'; progress: Progress };

/** The one chat that this window shows. */
export interface CurrentChat {
  /** Resolves once the chat that this workspace last showed is open again. */
  readonly restored: Promise<void>;
  readonly chat: Chat | undefined;
  readonly draft: Draft;
  /** Another window holds the chat, or did until it crashed a moment ago. */
  readonly elsewhere: boolean;
  /** Its turn is over, though the journal could not say so, as on a full disk. The next action tries again. */
  readonly halted: boolean;
  halt(chat: Chat): void;
  /** The chat to act on, started now if it was a draft. Refuses while it is open elsewhere. */
  writable(): Promise<Chat>;
  /** These return false if the user would rather let the agent go on with the present chat. */
  open(id: string): Promise<boolean>;
  startNew(issue?: Header['issue']): Promise<boolean>;
  setAcceptsEdits(on: boolean): Promise<void>;
  readonly onDidChange: vscode.Event<ChatChange>;
  close(): Promise<void>;
}

export function createCurrentChat(
  setup: ChatSetup,
  journals: JournalStore,
  memory: vscode.Memento,
  log: Log,
): CurrentChat {
  const changed = new vscode.EventEmitter<ChatChange>();
  const inTurn = createQueue();
  let shown: { chat: Chat; journal: OpenJournal; halted?: boolean } | undefined;
  let draft: Draft = { acceptsEdits: false };

  async function release(): Promise<void> {
    await shown?.chat.stop().catch((error: unknown) => log.error(error));
    await shown?.chat.area.exclusively(async () => shown?.journal.close());
  }

  function show(journal: OpenJournal | undefined): void {
    let halted = false;
    try {
      if (journal?.writable) recover(journal);
    } catch (error) {
      halted = true;
      void reportFailure(error, log);
    }
    shown = journal && {
      journal,
      halted,
      chat: openChat(journal, setup, {
        onEntry: (entry) => changed.fire({ type: 'entry', entry }),
        onProgress: (progress) => changed.fire({ type: 'progress', progress }),
      }),
    };
    void memory.update(REMEMBERED, journal?.header.id);
    changed.fire({ type: 'switched' });
  }

  async function mayLeave(): Promise<boolean> {
    if (!shown?.journal.writable || shown.chat.transcript.idle) return true;
    const detail = 'Its staged changes are kept, and it stays in the chat history.';
    return (
      (await vscode.window.showWarningMessage(
        'Stop the agent and leave this chat?',
        { modal: true, detail },
        'Stop',
      )) === 'Stop'
    );
  }

  async function open(id: string): Promise<boolean> {
    if (shown?.journal.header.id === id) return true;
    if (!(await mayLeave())) return false;
    const journal = await journals.open(id);
    await release();
    show(journal);
    return true;
  }

  function reportUnlessGone(error: unknown): undefined {
    if (describeFailure(error).kind !== 'not_found') void reportFailure(error, log);
  }

  /** Follows what the other window writes, and takes over once it lets go. */
  async function catchUp(): Promise<void> {
    if (!shown || shown.journal.writable) return;
    const journal = await journals.open(shown.journal.header.id).catch(reportUnlessGone);
    if (journal && !journal.writable && journal.entries.length === shown.journal.entries.length) return;
    await release();
    show(journal);
  }

  const poll = setInterval(() => void inTurn(catchUp), LOCK_POLL_MS);
  const { data: remembered } = z.uuid().safeParse(memory.get(REMEMBERED));
  const restored = inTurn(async () => {
    if (remembered) await open(remembered);
  }).catch(reportUnlessGone);

  const current: CurrentChat = {
    restored,
    get chat() {
      return shown?.chat;
    },
    get draft() {
      return draft;
    },
    get elsewhere() {
      return shown?.journal.writable === false;
    },
    get halted() {
      return shown?.halted ?? false;
    },
    halt(chat) {
      if (shown?.chat !== chat) return;
      shown.halted = true;
      changed.fire({ type: 'switched' });
    },
    writable: () =>
      inTurn(async () => {
        if (!shown) {
          const journal = await journals.create(await chatHeader(setup, draft.issue));
          if (draft.acceptsEdits) journal.append({ type: 'mode', acceptEdits: true });
          draft = { acceptsEdits: false };
          show(journal);
        }
        await catchUp();
        if (!shown?.journal.writable)
          throw new Failure('conflict', 'This chat is open in another window. Go on there, or start a new chat.');
        if (shown.halted) recover(shown.chat.journal);
        shown.halted = false;
        return shown.chat;
      }),
    open: (id) => inTurn(() => open(id)),
    startNew: (issue) =>
      inTurn(async () => {
        if (!(await mayLeave())) return false;
        await release();
        draft = { issue, acceptsEdits: false };
        show(undefined);
        return true;
      }),
    async setAcceptsEdits(on) {
      if (shown) (await current.writable()).setAcceptsEdits(on);
      else draft.acceptsEdits = on;
      changed.fire({ type: 'switched' });
    },
    onDidChange: changed.event,
    async close() {
      clearInterval(poll);
      changed.dispose();
      // The window is going away, so the run is left for the next one to mark as interrupted.
      await shown?.journal.close();
    },
  };
  return current;
}
