import type { VNode } from 'preact';
import { Button } from '../components/button';
import { Cost } from '../components/cost';
import { EmptyState } from '../components/empty-state';
import { Notice } from '../components/notice';
import { send, usePanel } from '../host';
import { ApprovalCard } from './approval-card';
import { ChangedFiles } from './changed-files';
import { Composer } from './composer';
import { InstallOffer } from './evidence';
import { History } from './history';
import { Transcript } from './transcript';

export function ChatTab(): VNode {
  const chat = usePanel('chat');
  const history = usePanel('history');
  const approval = usePanel('approval');
  const isConnected = usePanel('connected')?.anthropic;

  if (history) return <History {...history} />;
  if (!isConnected && !chat.id) return <ConnectPrompt />;
  return (
    <>
      {chat.title !== undefined && (
        <header class="chat-header">
          {chat.issue && <span class="muted">{chat.issue.identifier}</span>}
          <h2 class="truncate" title={chat.title}>
            {chat.title}
          </h2>
          {chat.id && <Cost spend={chat.spend} />}
        </header>
      )}
      {chat.id ? <Transcript key={chat.id} /> : <Blank />}
      <div class="chat-dock">
        {approval && <ApprovalCard key={approval.id} {...approval} />}
        <ChangedFiles />
        <InstallOffer />
        <Obstacle />
        <Composer />
      </div>
    </>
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
  return (
    <div class="transcript">
      {issue ? (
        <EmptyState icon="comment-discussion" title={`Work on ${issue.identifier}`}>
          <p>The agent knows this issue, its comments and its resources.</p>
          <div class="actions">
            <Button onClick={() => send({ type: 'send', text: 'Implement this issue.' })}>Implement it</Button>
            <Button onClick={() => send({ type: 'send', text: 'Propose a plan for this issue. Do not edit yet.' })}>
              Plan it first
            </Button>
          </div>
        </EmptyState>
      ) : (
        <EmptyState icon="comment-discussion" title="Ask, or describe a change">
          <p>Edits wait for your review. Type @ to mention a file or an issue.</p>
          {open && (
            <Button onClick={() => send({ type: 'chatAboutIssue', id: open.id })}>Chat about {open.identifier}</Button>
          )}
        </EmptyState>
      )}
    </div>
  );
}

function Obstacle(): VNode | null {
  const { elsewhere, filesBlocked } = usePanel('chat');
  if (elsewhere) {
    return (
      <Notice tone="info" actions={<Button onClick={() => send({ type: 'newChat' })}>New chat</Button>}>
        This chat is open in another window. It unlocks here when that one closes.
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
