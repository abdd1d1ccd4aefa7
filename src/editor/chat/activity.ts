import { titleOf } from '../../chat/history';
import { proposedPlan } from '../../chat/plan-first';
import type { ActiveChat } from '../../protocol/chat';
import type { ChatStatus } from '../../protocol/chat-status';
import type { OpenChat } from './open-chat';

/** What the lists say of a loaded chat. Undefined when it neither works nor waits for the user. */
export function activityOf(open: OpenChat, isUnread: boolean): ActiveChat | undefined {
  const { id, chat, name } = open;
  const status = statusOf(open, isUnread);
  return (
    chat && status && { id, title: titleOf(chat.journal), issue: name.issue, spend: chat.transcript.spend, status }
  );
}

function statusOf(
  { chat, state, running, elsewhere, isAwaitingReview }: OpenChat,
  isUnread: boolean,
): ChatStatus | undefined {
  if (!chat) return undefined;
  const { idle, items } = chat.transcript;
  if (elsewhere && !idle) return 'elsewhere';
  if (state.approval) return 'asking';
  if (isAwaitingReview && state.changes.length > 0) return 'review';
  if (running || state.usersCommand) return 'working';
  const reason = items.findLast((item) => item.kind === 'end')?.reason ?? 'answered';
  if (idle && (reason === 'question' || proposedPlan(chat.journal.entries) !== undefined)) return 'asking';
  if (!idle || !['answered', 'finished', 'stopped'].includes(reason)) return 'paused';
  if (state.changes.length > 0) return 'review';
  return isUnread ? 'answered' : undefined;
}
