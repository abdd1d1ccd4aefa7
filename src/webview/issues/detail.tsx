import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { IssueBody, IssueSummary, OpenIssue } from '../../protocol/issues';
import { Button, IconButton } from '../components/button';
import { Icon } from '../components/icon';
import { Markdown } from '../components/markdown';
import { FailureNotice, Notice } from '../components/notice';
import { Placeholder } from '../components/placeholder';
import { IssueOffer, IssuePullRequest, useIsUnderReview } from '../github/offers';
import { send, usePanel } from '../host';
import { ResourcesSection } from '../resources/resources-section';
import { Comments } from './comments';
import { Labels, PriorityMark, StateMark } from './marks';
import { UnsentWrites } from './unsent';

export function IssueDetail({ open: { id, summary, body, failure } }: { open: OpenIssue }): VNode {
  const images = usePanel('issueImages');
  const unsent = usePanel('unsent').filter(({ issueId }) => issueId === id);
  const page = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (document.hasFocus()) page.current?.focus();
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || event.isComposing) return;
    if (event.target instanceof HTMLTextAreaElement) page.current?.focus({ preventScroll: true });
    else send({ type: 'closeIssue' });
  }

  return (
    <article
      class="issue-detail"
      aria-label={summary?.identifier ?? 'Issue'}
      onKeyDown={onKeyDown}
      onClickCapture={ignoreSecondClick}
    >
      <div class="issue-toolbar">
        <IconButton icon="arrow-left" label="Back to issues" onClick={() => send({ type: 'closeIssue' })} />
        <span class="identifier truncate">{summary?.identifier}</span>
        {summary && (
          <a class="icon-button" href={summary.url} aria-label="Open in Linear" title="Open in Linear">
            <Icon name="link-external" />
          </a>
        )}
      </div>
      <div
        ref={page}
        class="issue-page"
        role="group"
        aria-label={summary?.title ?? 'Loading'}
        tabIndex={-1}
        data-focus-home
      >
        {summary && <Summary issue={summary} />}
        <IssuePullRequest issueId={id} />
        <UnsentWrites writes={unsent.filter(({ isComment, status }) => !isComment && status !== 'sending')} />
        {failure && !(body && ['offline', 'rate_limited'].includes(failure.kind)) && (
          <FailureNotice failure={failure} onRetry={() => send({ type: 'showIssue', id })} />
        )}
        {!body && !failure && <Placeholder label="Loading the issue" />}
        {body &&
          (body.description.trim() ? (
            <Markdown text={body.description} images={images} isLinear />
          ) : (
            <p class="muted">No description.</p>
          ))}
        {(body ?? failure) && (
          <>
            <ResourcesSection issueId={id} />
            {body && <Related body={body} />}
            <Comments
              issueId={id}
              comments={body?.comments ?? []}
              unsent={unsent.filter(({ isComment }) => isComment)}
            />
          </>
        )}
      </div>
    </article>
  );
}

/** A double click on a row would otherwise press whichever button has taken its place. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

function Summary({ issue }: { issue: IssueSummary }): VNode {
  const { id, title, state, priority, project, cycle, assignee, labels } = issue;
  const isOnBranch = usePanel('branchIssueId') === id;
  const isUnderReview = useIsUnderReview(issue);
  return (
    <div class="issue-summary">
      <h2>{title}</h2>
      <div class="properties">
        <button
          class="property"
          aria-label={`State: ${state.name}`}
          aria-haspopup="listbox"
          title="Change state"
          onClick={() => send({ type: 'changeState', id })}
        >
          <StateMark state={state} />
          <span class="truncate">{state.name}</span>
        </button>
        <button
          class="property"
          aria-label={`Priority: ${priority.name}`}
          aria-haspopup="listbox"
          title="Change priority"
          onClick={() => send({ type: 'changePriority', id })}
        >
          <PriorityMark priority={priority} />
          <span class="truncate">{priority.name}</span>
        </button>
        <Labels labels={labels} />
      </div>
      <div class="properties muted small">
        <Fact icon="account" name="Assignee">
          {assignee ?? 'Unassigned'}
        </Fact>
        {project && (
          <Fact icon="project" name="Project">
            <a href={issue.projectUrl}>{project}</a>
          </Fact>
        )}
        {cycle && (
          <Fact icon="history" name="Cycle">
            {cycle}
          </Fact>
        )}
        {isOnBranch && (
          <Fact icon="git-branch" name="Git">
            Current branch
          </Fact>
        )}
      </div>
      <div class="actions">
        <IssueOffer issueId={id} />
        {!(isUnderReview && isOnBranch) && (
          <Button
            kind={isOnBranch || isUnderReview ? 'secondary' : 'primary'}
            icon="play"
            onClick={() => send({ type: 'startWork', id })}
          >
            Start work
          </Button>
        )}
        <Button
          kind={isOnBranch && !isUnderReview ? 'primary' : 'secondary'}
          icon="comment"
          onClick={() => send({ type: 'chatAboutIssue', id })}
        >
          Chat
        </Button>
        {!isUnderReview && (
          <Button
            icon="agent"
            title="The agent works on a branch of its own, and its work is checked"
            onClick={() => send({ type: 'handToAgent', id })}
          >
            Hand to agent
          </Button>
        )}
      </div>
      {issue.archived && <Notice tone="info">This issue is archived.</Notice>}
    </div>
  );
}

function Fact({ icon, name, children }: { icon: string; name: string; children: ComponentChildren }): VNode {
  return (
    <span class="fact">
      <Icon name={icon} label={name} />
      <span class="truncate">{children}</span>
    </span>
  );
}

function Related({ body: { relatives, attachments } }: { body: IssueBody }): VNode {
  return (
    <>
      {relatives.map(({ heading, issues }) => (
        <section key={heading} class="issue-section" aria-label={heading}>
          <h3>{heading}</h3>
          {issues.map(({ id, identifier, title, state }) => (
            <button
              key={id}
              class="issue-line"
              aria-label={`${identifier} ${title}, ${state.name}`}
              title={title}
              onClick={() => send({ type: 'showIssue', id })}
            >
              <StateMark state={state} />
              <span class="identifier">{identifier}</span> <span class="truncate title">{title}</span>
            </button>
          ))}
        </section>
      ))}
      {attachments.length > 0 && (
        <section class="issue-section" aria-label="Attachments">
          <h3>Attachments</h3>
          {attachments.map(({ id, title, subtitle, url }) => (
            <a key={id} class="issue-line" href={url || undefined} title={url}>
              <Icon name="link" />
              <span class="truncate">
                {title} <span class="muted small">{subtitle}</span>
              </span>
            </a>
          ))}
        </section>
      )}
    </>
  );
}
