import type { VNode } from 'preact';
import type { ActiveChat } from '../../protocol/chat';
import { CHAT_STATUSES, type ChatStatus, waitsForUser } from '../../protocol/chat-status';
import { Cost } from '../components/cost';
import { Icon } from '../components/icon';
import { send, usePanel } from '../host';

const ORDER = Object.keys(CHAT_STATUSES);

/** Those that need the user most come first. */
export const byUrgency = (chats: ActiveChat[]): ActiveChat[] =>
  chats.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status) || a.title.localeCompare(b.title));

export function StatusMark({ status, isLabelled }: { status: ChatStatus; isLabelled?: boolean }): VNode {
  const { icon, label } = CHAT_STATUSES[status];
  return (
    <span class={waitsForUser(status) ? 'chat-status waits' : 'chat-status'}>
      <Icon name={icon} label={isLabelled ? label : undefined} spin={status === 'working'} />
    </span>
  );
}

/** On an issue's row, while a chat about it works or waits. */
export function IssueChatMark({ issueId }: { issueId: string }): VNode | null {
  const [chat] = byUrgency(usePanel('activeChats').filter(({ issue }) => issue?.id === issueId));
  if (!chat) return null;
  return (
    <span class="issue-chat small">
      <StatusMark status={chat.status} isLabelled />
      {chat.spend.usd !== null && <Cost spend={chat.spend} />}
    </span>
  );
}

/** Leads to the list of chats, and says how the others stand. */
export function Switcher({ others }: { others: ActiveChat[] }): VNode | null {
  const [first] = byUrgency(others);
  if (!first) return null;
  const waiting = others.filter(({ status }) => waitsForUser(status)).length;
  const counts = [waiting > 0 && `${waiting} waiting`, others.length > waiting && `${others.length - waiting} working`];
  const label = `${others.length} other ${others.length === 1 ? 'chat' : 'chats'}: ${counts.filter(Boolean).join(', ')}`;
  return (
    <button
      class="switcher small"
      aria-label={label}
      title={label}
      onClick={() => send({ type: 'searchChats', query: '' })}
    >
      <StatusMark status={first.status} />
      {others.length}
    </button>
  );
}
