import type { VNode } from 'preact';
import { Button } from '../components/button';
import { EmptyState } from '../components/empty-state';
import { send, usePanel } from '../host';
import { IssueDetail } from './detail';
import { IssueList } from './list';
import { SyncLine } from './sync-line';

export function IssuesTab(): VNode {
  const isConnected = usePanel('connected')?.linear;
  const open = usePanel('openIssue');
  if (!isConnected) {
    return (
      <EmptyState icon="plug" title="Linear is not connected">
        <p>Connect it to see the issues that are assigned to you.</p>
        <Button kind="primary" onClick={() => send({ type: 'connect', service: 'linear' })}>
          Connect Linear
        </Button>
      </EmptyState>
    );
  }
  return (
    <>
      <IssueList openId={open?.id} />
      {open && <IssueDetail key={open.id} open={open} />}
      <SyncLine />
    </>
  );
}
