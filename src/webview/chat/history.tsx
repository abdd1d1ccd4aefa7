import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ActiveChat, ChatState, ChatSummary } from '../../protocol/chat';
import { CHAT_STATUSES } from '../../protocol/chat-status';
import { Button, IconButton } from '../components/button';
import { Cost } from '../components/cost';
import { EmptyState } from '../components/empty-state';
import { Page } from '../components/page';
import { Ago } from '../components/time';
import { send, usePanel } from '../host';
import { byUrgency, StatusMark } from './status';

const close = (): void => send({ type: 'closeHistory' });

/** The chats that work or wait for the user, and then the stored ones. */
export function History({ query, chats, more }: NonNullable<ChatState['history']>): VNode {
  const search = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => search.current?.focus(), []);
  const { issue, isEmpty } = usePanel('chat');
  const active = byUrgency(usePanel('activeChats')).filter(({ id }) => !query || chats?.some((it) => it.id === id));
  const rows = [...active, ...(chats ?? []).filter(({ id }) => !active.some((it) => it.id === id))];

  return (
    <Page onClose={close}>
      <div class="history-search">
        <IconButton icon="arrow-left" label="Back to the chat" onClick={close} />
        <input
          ref={search}
          class="field"
          aria-label="Search chats"
          placeholder="Search chats"
          onInput={(event) => send({ type: 'searchChats', query: event.currentTarget.value })}
          data-focus-home
        />
      </div>
      {issue && !isEmpty && !query && (
        <div class="history-fresh">
          <Button kind="link" icon="add" onClick={() => send({ type: 'chatAboutIssue', id: issue.id, isFresh: true })}>
            New chat about {issue.identifier}
          </Button>
        </div>
      )}
      {chats && rows.length === 0 ? (
        <EmptyState icon="history" title={query ? 'No chat matches' : 'No chats yet'}>
          <p>{query ? 'Try fewer or other words.' : 'Chats in this workspace are kept here.'}</p>
        </EmptyState>
      ) : (
        <ul class="history" aria-label="Chats">
          {rows.map((chat) => (
            <Row key={chat.id} chat={chat} />
          ))}
          {more > 0 && <li class="muted small">{more} older. Search to find them.</li>}
        </ul>
      )}
    </Page>
  );
}

function Row({ chat }: { chat: ActiveChat | ChatSummary }): VNode {
  const { id, title, issue, spend } = chat;
  return (
    <li>
      <button class="history-chat" title={title} onClick={() => send({ type: 'openChat', id })}>
        <span class="truncate">
          {issue && <span class="muted">{issue.identifier} </span>}
          {title}
        </span>
        {'status' in chat ? (
          <span class="muted small truncate">
            <StatusMark status={chat.status} /> {CHAT_STATUSES[chat.status].label} · <Cost spend={spend} />
          </span>
        ) : (
          <span class="muted small truncate">
            <Ago at={chat.updatedAt} /> · <Cost spend={spend} />
            {chat.wasRewound ? ' · before going back' : chat.stagedFiles > 0 && ` · ${chat.stagedFiles} to review`}
          </span>
        )}
      </button>
      <span class="row-actions">
        {'status' in chat && (
          <IconButton
            icon="archive"
            label={`Stop and put away ${title}`}
            onClick={() => send({ type: 'putChatAway', id })}
          />
        )}
        <IconButton icon="export" label={`Export ${title}`} onClick={() => send({ type: 'exportChat', id })} />
        <IconButton icon="trash" label={`Delete ${title}`} onClick={() => send({ type: 'deleteChat', id })} />
      </span>
    </li>
  );
}
