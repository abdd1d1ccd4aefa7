import type { VNode } from 'preact';
import type { AttemptView, ResourcesView } from '../../protocol/resources';
import { Button, IconButton } from '../components/button';
import { Cost } from '../components/cost';
import { Spinner } from '../components/icon';
import { FailureNotice, Notice } from '../components/notice';
import { Ago, Countdown } from '../components/time';
import { send, usePanel } from '../host';
import { Findings } from './findings';
import { PostStatus } from './post-status';

export function ResourcesSection({ issueId }: { issueId: string }): VNode | null {
  const view = usePanel('resources');
  return view?.issueId === issueId ? <Resources key={issueId} view={view} /> : null;
}

function Resources({ view }: { view: ResourcesView }): VNode {
  const { issueId: id, attempt, findings, post, spend } = view;
  const isRunning = attempt?.status === 'running';
  const hasLinks = !!findings?.links.length;
  const find = (): void => send({ type: 'findResources', id });

  return (
    <section class="resources" aria-labelledby="resources-title">
      <div class="resources-header">
        <h3 id="resources-title" tabIndex={-1} data-focus-home>
          Resources
        </h3>
        <span class="muted small truncate">
          {spend.usd !== 0 && <Cost spend={spend} />}
          {hasLinks && !isRunning && (
            <>
              {spend.usd !== 0 && ' · '}
              <Ago at={findings.at} />
            </>
          )}
        </span>
        {isRunning ? (
          <Button onClick={() => send({ type: 'stopResources', id })}>Stop</Button>
        ) : hasLinks ? (
          <IconButton icon="refresh" label="Find resources again" onClick={find} />
        ) : (
          <Button onClick={find}>Find resources</Button>
        )}
      </div>

      {attempt && <Attempt attempt={attempt} onRetry={find} />}
      {!attempt && !findings && !post && (
        <p class="muted small">Search the web for docs and libraries that fit this issue and your versions.</p>
      )}
      {findings?.isStale && !isRunning && (
        <Notice tone="warning" actions={<Button onClick={find}>Refresh</Button>}>
          The issue has changed since these were found.
        </Notice>
      )}
      {findings && <Findings issueId={id} findings={findings} />}

      {hasLinks && (
        <div class="actions">
          {post?.status !== 'teammate' && (
            <Button
              kind={post?.status === 'posted' ? 'secondary' : 'primary'}
              title={post && 'url' in post ? 'Update the comment on this issue' : 'Post these links as one comment'}
              onClick={() => send({ type: 'postResources', id })}
            >
              Post to Linear
            </Button>
          )}
          <Button onClick={() => send({ type: 'addResourcesToChat', id })}>Add to chat</Button>
        </div>
      )}
      {post && <PostStatus post={post} />}
      <span class="visually-hidden" role="status">
        {!attempt && hasLinks && `Links found: ${findings.links.length}`}
      </span>
    </section>
  );
}

function Attempt({ attempt, onRetry }: { attempt: AttemptView; onRetry: () => void }): VNode {
  switch (attempt.status) {
    case 'running':
      return (
        <p class="resources-status" role="status">
          <Spinner />
          {attempt.retry ? (
            <span>
              {attempt.retry.failure.message} Trying again in <Countdown until={attempt.retry.at} />.
            </span>
          ) : (
            `${attempt.text}…`
          )}
        </p>
      );
    case 'failed':
      return <FailureNotice failure={attempt.failure} onRetry={onRetry} />;
    case 'empty':
      return <Notice tone="info">{attempt.message}</Notice>;
    case 'stopped':
      return (
        <p class="muted small" role="status">
          Stopped.
        </p>
      );
  }
}
