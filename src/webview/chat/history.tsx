import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ChatState, ChatSummary } from '../../protocol/chat';
import { IconButton } from '../components/button';
import { Cost } from '../components/cost';
import { EmptyState } from '../components/empty-state';
import { Page } from '../components/page';
import { Ago } from '../components/time';
import { send } from '../host';

const close = (): void => send({ type: 'closeHistory' });

export function History({ query, chats, more }: NonNullable<ChatState['history']>): VNode {
  const search = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => search.current?.focus(), []);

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
      {chats.length === 0 ? (
        <EmptyState icon="history" title={query ? 'No chat matches' : 'No chats yet'}>
          <p>{query ? 'Try fewer or other words.' : 'Chats in this workspace are kept here.'}</p>
        </EmptyState>
      ) : (
        <ul class="history" aria-label="Chats">
          {chats.map((chat) => (
            <Row key={chat.id} {...chat} />
          ))}
          {more > 0 && <li class="muted small">{more} older. Search to find them.</li>}
        </ul>
      )}
    </Page>
  );
}

function Row({ id, title, issue, updatedAt, spend, stagedFiles }: ChatSummary): VNode {
  return (
    <li>
      <button class="history-chat" title={title} onClick={() => send({ type: 'openChat', id })}>
        <span class="truncate">
          {issue && <span class="muted">{issue} </span>}
          {title}
        </span>
        <span class="muted small truncate">
          <Ago at={updatedAt} /> · <Cost spend={spend} />
          {stagedFiles > 0 && ` · ${stagedFiles} to review`}
        </span>
      </button>
      <span class="row-actions">
        <IconButton icon="export" label={`Export ${title}`} onClick={() => send({ type: 'exportChat', id })} />
        <IconButton icon="trash" label={`Delete ${title}`} onClick={() => send({ type: 'deleteChat', id })} />
      </span>
    </li>
  );
}
