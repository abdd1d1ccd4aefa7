import type { VNode } from 'preact';
import { Button } from '../components/button';
import { Icon, Spinner } from '../components/icon';
import { Ago, Countdown } from '../components/time';
import { send, usePanel } from '../host';

/** How old the list is, and what keeps it from being newer. */
export function SyncLine(): VNode | null {
  const { syncing, syncedAt, failure, waitingUntil } = usePanel('issueSync');
  const until = waitingUntil ?? failure?.retryAt;
  if (until) {
    return (
      <footer class="sync-line">
        <Icon name="watch" />
        <span class="truncate">
          <span role="status">Rate limited.</span> Resuming in <Countdown until={until} />
        </span>
      </footer>
    );
  }
  if (!syncedAt) return null;
  const isOffline = failure?.kind === 'offline';
  return (
    <footer class="sync-line">
      {isOffline && <Icon name="debug-disconnect" />}
      <span class="truncate">
        <span role="status">{isOffline && 'Offline. '}</span>
        Synced <Ago at={syncedAt} />
      </span>
      {syncing && <Spinner />}
      {isOffline && (
        <Button kind="link" onClick={() => send({ type: 'refreshIssues' })}>
          Retry
        </Button>
      )}
    </footer>
  );
}
