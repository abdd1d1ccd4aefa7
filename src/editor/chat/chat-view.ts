import * as vscode from 'vscode';
import { advanceLive, WORKING } from '../../agent/live';
import { NO_SPEND } from '../../base/cost';
import { titleOf } from '../../chat/history';
import type { ChatView, TranscriptWindow } from '../../protocol/chat';
import type { Panel } from '../panel';
import { onSettingChange } from '../settings';
import { diskFolders } from '../workspace';
import type { ChatChange, CurrentChat } from './current-chat';

// The panel holds only the newest items, so a long chat costs it no more than a short one.
const PAGE_ITEMS = 100;
const FRAME_MS = 30;

/** Keeps the panel's picture of the current chat up to date, at most once a frame. */
export function showChat(current: CurrentChat, panel: Panel): { showEarlier(): void; dispose(): void } {
  let sent: TranscriptWindow = { first: 0, items: [] };
  let sentView = '';
  let live = WORKING;
  /** Set once the user has asked for earlier items, which must then stay. */
  let pinnedFirst: number | undefined;
  let timer: NodeJS.Timeout | undefined;

  function sendTranscript(): void {
    const { items = [], waiting = [] } = current.chat?.transcript ?? {};
    // Moving the start a page at a time keeps the text under the reader from shifting with every item.
    const first = pinnedFirst ?? Math.max(0, Math.floor(items.length / PAGE_ITEMS) - 1) * PAGE_ITEMS;
    const window = [...items.slice(first), ...waiting];
    let same = 0;
    while (same < window.length && window[same] === sent.items[first - sent.first + same]) same++;
    if (first === sent.first && same === window.length && same === sent.items.length) return;
    sent = { first, items: window };
    panel.emit({ type: 'transcript', first, from: first + same, items: window.slice(same) }, { transcript: sent });
  }

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    sendTranscript();
    const chat = viewOf(current);
    const isChanged = JSON.stringify(chat) !== sentView;
    sentView = JSON.stringify(chat);
    panel.update({ ...(isChanged && { chat }), live: chat.running ? live : undefined });
  }

  function onChange(change: ChatChange): void {
    if (change.type === 'progress') live = advanceLive(live, change.progress);
    else if (change.type === 'switched' || ['reply', 'result', 'end'].includes(change.entry.type)) live = WORKING;
    if (change.type === 'switched' || (change.type === 'entry' && change.entry.type === 'message'))
      pinnedFirst = undefined;
    timer ??= setTimeout(flush, FRAME_MS);
  }

  const subscriptions = vscode.Disposable.from(
    current.onDidChange(onChange),
    onSettingChange('model', flush),
    vscode.workspace.onDidGrantWorkspaceTrust(flush),
    vscode.workspace.onDidChangeWorkspaceFolders(flush),
  );
  panel.update({ transcript: sent });
  flush();

  return {
    showEarlier() {
      pinnedFirst = Math.max(0, sent.first - PAGE_ITEMS);
      flush();
    },
    dispose() {
      clearTimeout(timer);
      subscriptions.dispose();
    },
  };
}

function viewOf({ chat, draft, elsewhere, halted }: CurrentChat): ChatView {
  const issue = chat ? chat.journal.header.issue : draft.issue;
  return {
    id: chat?.journal.header.id,
    title: chat ? titleOf(chat.journal) : issue?.title,
    issue,
    running: chat !== undefined && !chat.transcript.idle && !elsewhere && !halted,
    elsewhere,
    acceptEdits: chat ? chat.acceptsEdits : draft.acceptsEdits,
    spend: chat?.transcript.spend ?? NO_SPEND,
    model: String(vscode.workspace.getConfiguration('throughline').get('model')),
    filesBlocked: diskFolders().length === 0 ? 'no_folder' : vscode.workspace.isTrusted ? undefined : 'untrusted',
  };
}
