import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Button } from '../components/button';
import { EmptyState } from '../components/notice';
import { send, usePanel } from '../host';
import { RunSection } from './run-section';
import { WorkDetail } from './work-detail';

export function RunsTab(): VNode | null {
  const isShown = usePanel('tab') === 'runs';
  const runs = usePanel('runs');
  const work = usePanel('work');
  useEffect(() => send({ type: 'watchRuns', on: isShown }), [isShown]);

  if (work) return <WorkDetail key={work.id} work={work} />;
  if (!runs) return null;
  const start = (
    <Button kind="primary" icon="play" onClick={() => send({ type: 'workOnBacklog' })}>
      Work on backlog
    </Button>
  );
  if (runs.length === 0) {
    return (
      <EmptyState icon="checklist" title="Let the agent work the backlog">
        <p>
          Each issue gets a branch of its own, and is Done only when its test fails before the change and passes after.
        </p>
        {start}
        <Button kind="link" onClick={() => send({ type: 'planFromSpec' })}>
          Plan a project from a spec
        </Button>
      </EmptyState>
    );
  }
  return (
    <div class="runs">
      {runs.every(({ isHere }) => !isHere) && <div class="actions">{start}</div>}
      {runs.map((run, index) => (
        <RunSection key={run.id} run={run} isLatest={index === 0} />
      ))}
    </div>
  );
}
