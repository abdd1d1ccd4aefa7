import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { ChatView } from '../../protocol/chat';
import { Button } from '../components/button';
import { Cost } from '../components/cost';
import { EmptyState } from '../components/empty-state';
import { Notice } from '../components/notice';
import { ChatPullRequest } from '../github/offers';
import { draftOf, send, setDraft, usePanel, usePanelEvents } from '../host';
import { ApprovalCard } from './approval-card';
import { ChangedFiles } from './changed-files';
import { Composer, putBack } from './composer';
import { InstallOffer } from './evidence';
import { History } from './history';
import { Switcher } from './status';
import { Transcript } from './transcript';

export function ChatTab(): VNode {
  const chat = usePanel('chat');
  const history = usePanel('history');
  const approval = usePanel('approval');
  const isConnected = usePanel('connected')?.anthropic;

  usePanelEvents((event) => event.type === 'putBack' && putBack(event.chatId, event.text));
  // An earlier version kept one message for all chats.
  useLayoutEffect(() => {
    if (!draftOf('message')) return;
    putBack(chat.id, draftOf('message'));
    setDraft('message', '');
  }, [chat.id]);

  if (history) return <History {...history} />;
  if (!isConnected && chat.isEmpty) return <ConnectPrompt />;
  return (
    <>
      <Header {...chat} />
      {chat.isEmpty ? <Blank key={chat.id} /> : <Transcript key={chat.id} />}
      <div class="chat-dock" key={`dock ${chat.id}`}>
        {approval && <ApprovalCard key={approval.id} chatId={chat.id} {...approval} />}
        <ChangedFiles />
        <InstallOffer />
        <ChatPullRequest />
        <Obstacle />
        <Composer />
      </div>
    </>
  );
}

function Header({ id, title, issue, isEmpty, spend }: ChatView): VNode | null {
  const others = usePanel('activeChats').filter((other) => other.id !== id);
  if (title === undefined && others.length === 0) return null;
  return (
    <header class="chat-header">
      {issue && <span class="muted">{issue.identifier}</span>}
      <h2 class="truncate" title={title}>
        {title ?? 'New chat'}
      </h2>
      {!isEmpty && <Cost spend={spend} />}
      <Switcher others={others} />
    </header>
  );
}

function ConnectPrompt(): VNode {
  return (
    <EmptyState icon="sparkle" title="Chat with Claude about your code">
      <p>It reads the workspace and proposes edits. Nothing changes until you accept.</p>
      <Button kind="primary" onClick={() => send({ type: 'connect', service: 'anthropic' })}>
        Set Anthropic API key
      </Button>
    </EmptyState>
  );
}

function Blank(): VNode {
  const { issue } = usePanel('chat');
  const open = usePanel('openIssue')?.summary;
  // The buttons stay until the message is stored, which can take a moment.
  const [isStarting, setStarting] = useState(false);
  usePanelEvents(({ type }) => type === 'putBack' && setStarting(false));

  function start(plansFirst: boolean): void {
    setStarting(true);
    if (plansFirst) send({ type: 'setPlanFirst', on: true });
    send({ type: 'send', text: plansFirst ? 'Propose a plan for this issue.' : 'Implement this issue.' });
  }

  return (
    <div class="transcript">
      {issue ? (
        <EmptyState icon="comment-discussion" title={`Work on ${issue.identifier}`}>
          <p>The agent knows this issue, its comments and its resources.</p>
          <div class="actions">
            <Button disabled={isStarting} onClick={() => start(false)}>
              Implement it
            </Button>
            <Button disabled={isStarting} onClick={() => start(true)}>
              Plan first
            </Button>
          </div>
        </EmptyState>
      ) : (
        <EmptyState icon="comment-discussion" title="Ask, or describe a change">
          <p>Edits wait for your review. Type @ to mention a file or an issue.</p>
          {open && (
            <Button onClick={() => send({ type: 'chatAboutIssue', id: open.id, isFresh: true })}>
              Chat about {open.identifier}
            </Button>
          )}
        </EmptyState>
      )}
    </div>
  );
}

function Obstacle(): VNode | null {
  const { elsewhere, filesBlocked } = usePanel('chat');
  if (elsewhere) {
    const actions = (
      <>
        <Button onClick={() => send({ type: 'takeOver' })}>Take over</Button>
        <Button onClick={() => send({ type: 'newChat' })}>New chat</Button>
      </>
    );
    return (
      <Notice tone="info" actions={actions}>
        This chat is open in another window. Taking it over stops its agent there.
      </Notice>
    );
  }
  if (!filesBlocked) return null;
  const isUntrusted = filesBlocked === 'untrusted';
  const action = (
    <Button onClick={() => send({ type: 'unblockFiles' })}>{isUntrusted ? 'Manage trust' : 'Open folder'}</Button>
  );
  return (
    <Notice tone="info" actions={action}>
      The agent cannot use files until you {isUntrusted ? 'trust this workspace' : 'open a folder'}.
    </Notice>
  );
}
