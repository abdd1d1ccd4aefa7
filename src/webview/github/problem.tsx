import type { VNode } from 'preact';
import { FIX_LABELS } from '../../protocol/fixes';
import type { Problem, Remedy } from '../../protocol/github';
import { Button } from '../components/button';
import { FailureNotice, Notice } from '../components/notice';

const LABELS: Record<Remedy, string> = {
  connect: 'Connect GitHub',
  retry: 'Try again',
  settings: 'Settings',
  save: 'Save',
  other_branch: 'Use another branch',
  merge_in: 'Merge them in',
  uncommit: 'Undo the commit',
  resolve: 'Open Source Control',
};

export function ProblemNotice({
  problem: { failure, remedy },
  onMend,
}: {
  problem: Problem;
  onMend: (remedy: Remedy) => void;
}): VNode {
  const { kind, message, retryAt, fix, service } = failure;
  if (service) return <FailureNotice failure={failure} onRetry={() => onMend('retry')} />;
  const action = remedy && (
    <Button kind="primary" onClick={() => onMend(remedy)}>
      {fix ? FIX_LABELS[fix] : LABELS[remedy]}
    </Button>
  );
  const time = retryAt && new Date(retryAt).toLocaleTimeString([], { timeStyle: 'short' });
  return (
    <Notice tone={kind === 'not_connected' || remedy === 'save' ? 'info' : 'error'} actions={action}>
      <span class="pull-problem">
        {message}
        {time && ` It ends at ${time}.`}
      </span>
    </Notice>
  );
}
