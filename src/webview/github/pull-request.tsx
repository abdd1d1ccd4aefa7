import type { VNode } from 'preact';
import type { PullView } from '../../protocol/github';
import { Button, IconButton } from '../components/button';
import { Icon, Spinner } from '../components/icon';
import { send, usePanel } from '../host';
import { ProblemNotice } from './problem';

const STAGES = {
  draft: { icon: 'git-pull-request-draft', label: 'Draft pull request' },
  open: { icon: 'git-pull-request', label: 'Pull request' },
  merged: { icon: 'git-merge', label: 'Merged pull request' },
  closed: { icon: 'git-pull-request-closed', label: 'Closed pull request' },
};
const CHECKS = {
  failed: { icon: 'close', label: 'Failed' },
  waiting: { icon: 'watch', label: 'Waits for approval' },
  pending: { icon: 'circle-large', label: 'Running' },
  passed: { icon: 'check', label: 'Passed' },
  skipped: { icon: 'circle-slash', label: 'Skipped' },
};
const NAMED_CHECKS = 5;

export const isOpen = ({ stage }: PullView): boolean => stage === 'open' || stage === 'draft';
const threadsOf = ({ openThreads: count }: PullView): string => `${count} open ${count === 1 ? 'thread' : 'threads'}`;

/** The open pull request of an issue, a chat or a run's attempt, or else its latest. */
export function usePullRequest(issueId: string | undefined, originId?: string): PullView | undefined {
  const own = usePanel('pullRequests').filter(
    (it) => it.issueIds.includes(issueId ?? '') || (originId !== undefined && it.originId === originId),
  );
  return own.find(isOpen) ?? own[0];
}

/** For a row of a list. */
export function PullMark({ issueId }: { issueId: string }): VNode | null {
  const pull = usePullRequest(issueId);
  if (!pull) return null;
  const { stage, number, standing, openThreads, checks } = pull;
  const label = [`${STAGES[stage].label} #${number}`, standing.text, openThreads > 0 && threadsOf(pull)]
    .filter(Boolean)
    .join(', ');
  const worst = checks[0]?.state;
  return (
    <span class={`pull-mark small ${stage}`} role="img" aria-label={label} title={label}>
      <Icon name={STAGES[stage].icon} />
      {worst && worst !== 'skipped' && (
        <span class={`pull-check ${worst}`}>
          <Icon name={CHECKS[worst].icon} />
        </span>
      )}
      {openThreads > 0 && (
        <span class="pull-threads">
          <Icon name="comment" />
          {openThreads}
        </span>
      )}
    </span>
  );
}

interface CardProps {
  pull: PullView;
  /** Takes the place of its own next step. Null for none. */
  step?: VNode | null;
  /** Leaves out the checks. */
  isBrief?: boolean;
}

/** How a pull request stands, and its one next step. */
export function PullCard({ pull, step = <NextStep pull={pull} />, isBrief }: CardProps): VNode {
  const { url, number, title, stage, standing, openThreads, isApproved, busy, problem } = pull;
  const facts = [isApproved && 'Approved', openThreads > 0 && threadsOf(pull)].filter(Boolean);
  return (
    <section class="card pull" aria-label={`Pull request #${number}`}>
      <div class={`pull-title ${stage}`}>
        <Icon name={STAGES[stage].icon} label={STAGES[stage].label} />
        <a class="truncate" href={url} title={`${title}\n${url}`}>
          #{number} {title}
        </a>
        {isOpen(pull) && (
          <IconButton
            icon="refresh"
            label="Refresh the pull request"
            onClick={() => send({ type: 'refreshPullRequest', url })}
          />
        )}
      </div>
      <div class="pull-standing">
        <p role="status">
          <span class={standing.tone}>{standing.text}</span>
          {facts.length > 0 && <span class="pull-facts muted small">{facts.join(' · ')}</span>}
        </p>
        {busy ? (
          <p class="pull-busy muted small" role="status">
            <Spinner /> {busy}
          </p>
        ) : (
          !problem?.remedy && step
        )}
      </div>
      {!isBrief && <CheckList checks={pull.checks} />}
      {problem && !busy && (
        <ProblemNotice problem={problem} onMend={(remedy) => send({ type: 'mendPullRequest', url, remedy })} />
      )}
    </section>
  );
}

function NextStep({ pull: { url, standing, commit = '' } }: { pull: PullView }): VNode | null {
  if (!standing.next) return null;
  const { label, title, intent } = {
    fix: {
      label: 'Fix',
      title: 'Bring the failures and comments into the chat',
      intent: { type: 'fixPullRequest', url } as const,
    },
    catch_up: {
      label: 'Update branch',
      title: 'Merge the base into your branch here. Nothing is pushed',
      intent: { type: 'catchUpPullRequest', url } as const,
    },
    ready: {
      label: 'Ready for review',
      title: 'It stops being a draft, and the issue moves to review',
      intent: { type: 'readyPullRequest', url } as const,
    },
    merge: {
      label: 'Merge',
      title: 'Choose a method, and merge on GitHub',
      intent: { type: 'mergePullRequest', url, commit } as const,
    },
  }[standing.next];
  // With no check to go by, a merge is possible, but not advised.
  const isAdvised = standing.next !== 'merge' || standing.tone === 'good';
  return (
    <Button kind={isAdvised ? 'primary' : 'secondary'} title={title} onClick={() => send(intent)}>
      {label}
    </Button>
  );
}

function CheckList({ checks }: Pick<PullView, 'checks'>): VNode | null {
  if (checks.length === 0) return null;
  const rows = (shown: PullView['checks']): VNode => (
    <ul class="pull-checks small" aria-label="Checks">
      {shown.map(({ name, state, url }) => (
        <li class={`pull-check ${state}`}>
          <Icon {...{ name: CHECKS[state].icon, label: CHECKS[state].label }} />
          <a class="truncate" href={url} title={name}>
            {name}
          </a>
        </li>
      ))}
    </ul>
  );
  return (
    <>
      {rows(checks.slice(0, NAMED_CHECKS))}
      {checks.length > NAMED_CHECKS && (
        <details class="small">
          <summary class="muted">More checks</summary>
          {rows(checks.slice(NAMED_CHECKS))}
        </details>
      )}
    </>
  );
}
