import * as vscode from 'vscode';
import type { JournalStore } from '../../agent/journal/journal-store';
import { createChatSearch, exportChat, titleOf } from '../../chat/history';
import { historyIntentSchema } from '../../protocol/chat';
import type { Log } from '../log';
import { reportFailure } from '../notify';
import type { Panel } from '../panel';
import type { CurrentChat } from './current-chat';

const MAX_LISTED = 200;

export interface History {
  show(): Promise<void>;
  hide(): void;
  chatAbout(issueId: string): Promise<string | undefined>;
}

export function createHistory(journals: JournalStore, current: CurrentChat, panel: Panel, log: Log): History {
  const search = createChatSearch(journals, (error) => void reportFailure(error, log));
  /** Undefined while the list is closed. */
  let shownQuery: string | undefined;

  async function list(query: string): Promise<void> {
    shownQuery = query;
    const found = await search(query);
    const chats = found.slice(0, MAX_LISTED).map((chat) => ({ ...chat, issue: chat.issue?.identifier }));
    if (shownQuery === query) panel.update({ history: { query, chats, more: found.length - chats.length } });
  }

  function hide(): void {
    shownQuery = undefined;
    panel.update({ history: undefined });
  }

  hide();
  panel.handle(historyIntentSchema, {
    searchChats: ({ query }) => list(query),
    closeHistory: hide,
    async openChat({ id }) {
      if (await current.open(id)) hide();
    },
    async deleteChat({ id }) {
      const question = `Delete “${titleOf(await journals.read(id))}”?`;
      const detail = 'Its staged changes and its undo go with it. Your files stay as they are.';
      if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Delete'))) return;
      if (current.chat?.journal.header.id === id && !(await current.startNew())) return;
      await journals.remove(id);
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
    chatAbout: async (issueId) => (await search('')).find(({ issue }) => issue?.id === issueId)?.id,
  };
}
