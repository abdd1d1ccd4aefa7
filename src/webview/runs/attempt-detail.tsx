import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { AttemptAction, AttemptView } from '../../protocol/runs';
import { ItemView } from '../chat/item';
import { Items } from '../chat/items';
import { LiveReply } from '../chat/live-reply';
import { Button, IconButton } from '../components/button';
import { Checks } from '../components/checks';
import { Cost } from '../components/cost';
import { useFollowEnd } from '../components/follow-end';
import { Icon } from '../components/icon';
import { Markdown } from '../components/markdown';
import { Notice } from '../components/notice';
import { Page } from '../components/page';
import { PullCard } from '../github/pull-request';
import { send, useDraft, usePanel, usePanelEvents } from '../host';
import { AttemptMark } from './work-mark';

const ACTION_LABELS: Record<AttemptAction, string> = {
  open_pull_request: 'Open pull request',
  approve: 'Approve and merge',
  check_out: 'Check out',
  send_back: 'Send back',
  discard: 'Discard',
};

const back = (): void => send({ type: 'showWork' });

export function AttemptDetail({ attempt }: { attempt: AttemptView }): VNode {
  const { id, identifier, title, status, label, branch, url, spend, summary, reasons, checks, actions } = attempt;
  const { pullUrl, keptNote } = attempt;
  const pull = usePanel('pullRequests').find((it) => it.url === pullUrl);
  const next = status === 'proven' && actions[0] === 'open_pull_request' ? actions[0] : undefined;
  const scroller = useRef<HTMLDivElement>(null);
  useFollowEnd(scroller, status === 'working');
  useLayoutEffect(() => {
    if (document.hasFocus()) scroller.current?.focus();
  }, []);

  return (
    <Page onClose={back}>
      <header class="work-header">
        <IconButton icon="arrow-left" label="Back to runs" onClick={back} />
        <a href={url}>{identifier}</a>
        <Cost spend={spend} />
      </header>
      <div class="transcript" ref={scroller} tabIndex={0} role="region" aria-label={title} data-focus-home>
        <div class="work-page">
          <h2>{title}</h2>
          <p class="step" role="status">
            <AttemptMark status={status} />
            <span>{label}</span>
          </p>
          <p class="step small" title={branch}>
            <Icon name="git-branch" />
            <span class="truncate">{branch}</span>
          </p>
          {reasons.length > 0 && <Notice tone={status === 'failed' ? 'error' : 'warning'}>{reasons.join(' ')}</Notice>}
          {keptNote && <Notice tone="info">Your note is kept, and no new attempt has started: {keptNote}</Notice>}
          {pull ? (
            <PullCard pull={pull} step={status === 'working' ? null : undefined} />
          ) : (
            pullUrl && <a href={pullUrl}>Go to the pull request</a>
          )}
          <div class="actions">
            {attempt.hasChanges && (
              <Button
                kind={next || pull ? 'secondary' : 'primary'}
                onClick={() => send({ type: 'showWorkChanges', id })}
              >
                Show changes
              </Button>
            )}
            {actions.map((action) => (
              <Button
                key={action}
                kind={action === next ? 'primary' : 'secondary'}
                onClick={() => send({ type: 'decideWork', id, action })}
              >
                {ACTION_LABELS[action]}
              </Button>
            ))}
          </div>
          {summary && <h3>The agent’s summary</h3>}
          {summary && <Markdown text={summary} />}
          {checks.length > 0 && <h3>Checks</h3>}
          {checks.length > 0 && <Checks checks={checks} />}
          <Steps />
        </div>
      </div>
      {attempt.takesNotes && <NoteBox id={id} />}
    </Page>
  );
}

function Steps(): VNode | null {
  const { items, earlier } = usePanel('workTranscript');
  if (items.length === 0) return null;
  return (
    <>
      <h3>Transcript</h3>
      <Items
        items={items}
        first={earlier}
        // Its files are in a worktree, so a path here is not the user's file of that name.
        draw={(item) => item.kind !== 'end' && <ItemView item={item} linkFiles={false} />}
        onShowEarlier={() => send({ type: 'showEarlierWork' })}
      >
        <Activity />
      </Items>
    </>
  );
}

function Activity(): VNode | null {
  const live = usePanel('workLive');
  return live ? <LiveReply live={live} /> : null;
}

function NoteBox({ id }: { id: string }): VNode {
  const [text, setText] = useDraft(`note/${id}`);
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (text.trim()) send({ type: 'noteWork', id, text });
  }
  // A note that could not be delivered stays in the box.
  usePanelEvents((event) => event.type === 'noteSent' && event.text === text && setText(''));
  return (
    <div class="chat-dock">
      <div class="composer">
        <textarea
          aria-label="Note to the agent"
          placeholder="Send the agent a note"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </div>
    </div>
  );
}
