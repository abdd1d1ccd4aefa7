import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { openQuestion } from '../../agent/journal/questions';
import { NO_SPEND } from '../../base/cost';
import { titleOf } from '../../chat/history';
import { proposedPlan } from '../../chat/plan-first';
import type { ChatView, TranscriptWindow } from '../../protocol/chat';
import type { Panel } from '../panel';
import { onSettingChange } from '../settings';
import { diskFolders } from '../workspace';
import type { OpenChat } from './open-chat';
import type { OpenChats } from './open-chats';

// The panel holds only the newest items, so a long chat costs it no more than a short one.
const PAGE_ITEMS = 100;
const FRAME_MS = 30;

/** Keeps the panel's picture of the shown chat, and its list of the active ones, up to date, at most once a frame. */
export function showChats(chats: OpenChats, panel: Panel): { showEarlier(): void; dispose(): void } {
  let sent: TranscriptWindow = { first: 0, items: [] };
  let sentChat: OpenChat | undefined;
  let sentState: Record<string, unknown> = {};
  /** Set once the user has asked for earlier items, which must then stay. */
  let pinnedFirst: number | undefined;
  let timer: NodeJS.Timeout | undefined;

  function newestItems(): TranscriptWindow {
    const { items = [], waiting = [] } = chats.shown.chat?.transcript ?? {};
    // Moving the start a page at a time keeps the text under the reader from shifting with every item.
    const first = pinnedFirst ?? Math.max(0, Math.floor(items.length / PAGE_ITEMS) - 1) * PAGE_ITEMS;
    return { first, items: [...items.slice(first), ...waiting] };
  }

  function sendTranscript({ first, items }: TranscriptWindow): void {
    let same = 0;
    while (same < items.length && items[same] === sent.items[first - sent.first + same]) same++;
    if (first === sent.first && same === items.length && same === sent.items.length) return;
    sent = { first, items };
    panel.emit({ type: 'transcript', first, from: first + same, items: items.slice(same) }, { transcript: sent });
  }

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    const { shown } = chats;
    const live = shown.running ? shown.live : undefined;
    const state = { ...shown.state, chat: viewOf(shown), live, activeChats: chats.active() };
    if (shown === sentChat) {
      sendTranscript(newestItems());
      const changed = Object.entries(state).filter(([key, value]) => !isDeepStrictEqual(value, sentState[key]));
      if (changed.length > 0) panel.update(Object.fromEntries(changed));
    } else {
      // All in one message, so that the panel never shows parts of two chats.
      sent = newestItems();
      panel.update({ ...state, transcript: sent });
    }
    [sentChat, sentState] = [shown, state];
  }

  const subscriptions = vscode.Disposable.from(
    chats.onDidChange((change) => {
      const isMessage = change.type === 'entry' && change.entry.type === 'message';
      if (change.open === chats.shown && (change.type === 'shown' || isMessage)) pinnedFirst = undefined;
      if (change.type === 'shown') flush();
      else timer ??= setTimeout(flush, FRAME_MS);
    }),
    onSettingChange('model', flush),
    onSettingChange('effort', flush),
    vscode.workspace.onDidGrantWorkspaceTrust(flush),
    vscode.workspace.onDidChangeWorkspaceFolders(flush),
  );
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

function viewOf({
  id,
  name: { issue, isBlank },
  chat,
  running,
  elsewhere,
  acceptsEdits,
  plansFirst,
}: OpenChat): ChatView {
  const settings = vscode.workspace.getConfiguration('throughline');
  const effort = String(settings.get('effort'));
  const entries = chat && !running && !elsewhere ? chat.journal.entries : [];
  const isEmpty = chat ? chat.transcript.items.length === 0 : isBlank;
  return {
    id,
    isEmpty,
    title: chat && !isEmpty ? titleOf(chat.journal) : issue?.title,
    issue,
    running,
    elsewhere,
    acceptEdits: acceptsEdits,
    planFirst: plansFirst,
    options: openQuestion(entries)?.options,
    plan: proposedPlan(entries),
    spend: chat?.transcript.spend ?? NO_SPEND,
    model: String(settings.get('model')),
    effort: effort === 'default' ? undefined : effort,
    filesBlocked: diskFolders().length === 0 ? 'no_folder' : vscode.workspace.isTrusted ? undefined : 'untrusted',
  };
}
