import * as vscode from 'vscode';
import type { JournalStore } from '../../agent/journal/journal-store';
import { createChatSearch, exportChat, titleOf } from '../../chat/history';
import { historyIntentSchema } from '../../protocol/chat';
import { confirm } from '../dialogs';
import type { Log } from '../log';
import { reportFailure } from '../notify';
import type { Panel } from '../panel';
import type { OpenChats } from './open-chats';

const MAX_LISTED = 200;

interface Needs {
  journals: JournalStore;
  chats: OpenChats;
  panel: Panel;
  log: Log;
  /** Ends all that the chat has running, and takes it off the lists. */
  end: (id: string) => Promise<void>;
  dropUnsent: (id: string) => Promise<void>;
}

interface History {
  show(): Promise<void>;
  hide(): void;
  /** Newest first, without those that the user has gone back from. */
  chatsAbout(issueId: string): Promise<string[]>;
}

export function createHistory({ journals, chats, panel, log, end, dropUnsent }: Needs): History {
  const search = createChatSearch(journals, (error) => void reportFailure(error, log));
  /** Undefined while the list is closed. */
  let shownQuery: string | undefined;

  async function list(query: string): Promise<void> {
    // The active chats can be chosen at once, while the stored ones are read.
    if (shownQuery === undefined) panel.update({ history: { query, chats: undefined, more: 0 } });
    shownQuery = query;
    const found = await search(query);
    const listed = found.slice(0, MAX_LISTED);
    if (shownQuery === query) panel.update({ history: { query, chats: listed, more: found.length - listed.length } });
  }

  function hide(): void {
    shownQuery = undefined;
    panel.update({ history: undefined });
  }

  hide();
  panel.handle(historyIntentSchema, {
    searchChats: ({ query }) => list(query),
    closeHistory: hide,
    openChat: ({ id }) => chats.show(id).then(hide),
    putChatAway: ({ id }) => end(id),
    async deleteChat({ id }) {
      const question = `Delete “${titleOf(await journals.read(id))}”?`;
      const isWorking = chats.all().some((open) => open.id === id && open.running);
      const detail = `${isWorking ? 'Its agent is stopped. ' : ''}Its staged changes and its undo go with it. Your files stay as they are.`;
      if (!(await confirm(question, detail, 'Delete', true))) return;
      await end(id);
      await journals.remove(id);
      await dropUnsent(id);
      await list(shownQuery ?? '');
    },
    async exportChat({ id }) {
      const content = exportChat(await journals.read(id));
      await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
    },
  });

  return {
    async show() {
      await Promise.all([list(''), panel.reveal('chat')]);
    },
    hide,
    chatsAbout: async (issueId) =>
      (await search('')).filter(({ issue, wasRewound }) => issue?.id === issueId && !wasRewound).map(({ id }) => id),
  };
}
