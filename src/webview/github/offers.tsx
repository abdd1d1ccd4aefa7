import type { VNode } from 'preact';
import type { PullView } from '../../protocol/github';
import type { LinkedIssue } from '../../protocol/issues';
import { Button } from '../components/button';
import { send, usePanel } from '../host';
import { isOpen, PullCard, usePullRequest } from './pull-request';

function OpenButton({ pull, ...about }: { pull: PullView | undefined; issueId?: string; forChat?: string }): VNode {
  return (
    <Button kind="primary" icon="git-pull-request" onClick={() => send({ type: 'openPullRequest', ...about })}>
      {pull && isOpen(pull) ? 'Update pull request' : 'Open pull request'}
    </Button>
  );
}

/** Whether the issue's next step is its pull request's, so that the ways to begin work can stand back. */
export function useIsUnderReview({ id: issueId, state }: LinkedIssue): boolean {
  const [pull, unpushed] = [usePullRequest(issueId), usePanel('unpushed')];
  return unpushed.issueId === issueId || (pull !== undefined && (isOpen(pull) || state.type === 'completed'));
}

/** Among an issue's buttons, while it has work and no open pull request. */
export function IssueOffer({ issueId }: { issueId: string }): VNode | null {
  const [pull, unpushed] = [usePullRequest(issueId), usePanel('unpushed')];
  return unpushed.issueId === issueId && !(pull && isOpen(pull)) ? <OpenButton pull={pull} issueId={issueId} /> : null;
}

export function IssuePullRequest({ issueId }: { issueId: string }): VNode | null {
  const [pull, unpushed, chats] = [usePullRequest(issueId), usePanel('unpushed'), usePanel('activeChats')];
  if (!pull) return null;
  if (!isOpen(pull)) return <PullCard pull={pull} />;
  const isAtWork = chats.some(({ id, issue }) => id === pull.originId || issue?.id === issueId);
  if (isAtWork && pull.standing.next === 'fix') return <PullCard pull={pull} step={null} />;
  return (
    <PullCard
      pull={pull}
      step={unpushed.issueId === issueId ? <OpenButton pull={pull} issueId={issueId} /> : undefined}
    />
  );
}

/** Above the message box, once the agent is done and its changes are reviewed. */
export function ChatPullRequest(): VNode | null {
  const { id, issue, running, isEmpty } = usePanel('chat');
  const [pull, unpushed, changes] = [usePullRequest(issue?.id, id), usePanel('unpushed'), usePanel('changes')];
  if (running || isEmpty || changes.length > 0) return null;
  const step = unpushed.chatId === id ? <OpenButton pull={pull} forChat={id} /> : undefined;
  if (pull && (isOpen(pull) || !step)) return <PullCard pull={pull} step={step} isBrief />;
  return step ? <div class="actions">{step}</div> : null;
}
