import type { VNode } from 'preact';
import type { Live } from '../../protocol/chat';
import { Icon, Spinner } from '../components/icon';
import { Markdown } from '../components/markdown';
import { Notice } from '../components/notice';
import { Countdown } from '../components/time';

const THINKING_TAIL = 240;

export function LiveReply({ live, isAsking }: { live: Live; isAsking?: boolean }): VNode {
  const { text, thinking, activity, output, retry } = live;

  if (retry) {
    return (
      <Notice tone="warning">
        {retry.failure.message} Trying again in <Countdown until={retry.at} />.
      </Notice>
    );
  }
  return (
    <>
      {text && (
        <div class="answer">
          <Markdown text={text} />
        </div>
      )}
      {output && (
        <div class="call-detail output live-output">
          <pre>{output}</pre>
        </div>
      )}
      <p class="step status-line" role="status">
        {isAsking ? <Icon name="bell" /> : <Spinner />}
        <span>{isAsking ? 'Waiting for your answer' : `${activity}…`}</span>
      </p>
      {thinking && !text && (
        <p class="call-detail muted small">
          {thinking.length > THINKING_TAIL ? `…${thinking.slice(-THINKING_TAIL)}` : thinking}
        </p>
      )}
    </>
  );
}
