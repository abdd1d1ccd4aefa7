import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { RunView } from '../../protocol/runs';
import { Button } from '../components/button';
import { EmptyState } from '../components/empty-state';
import { send, usePanel } from '../host';
import { AttemptDetail } from './attempt-detail';
import { RunSection } from './run-section';

export function RunsTab(): VNode {
  const isShown = usePanel('tab') === 'runs';
  const runs = usePanel('runs');
  const attempt = usePanel('attempt');
  useEffect(() => send({ type: 'watchRuns', on: isShown }), [isShown]);

  return (
    <>
      {runs && <RunList runs={runs} openId={attempt?.id} />}
      {attempt && <AttemptDetail key={attempt.id} attempt={attempt} />}
    </>
  );
}

/** It stays mounted under an issue's work, and so keeps its place. */
function RunList({ runs, openId }: { runs: RunView[]; openId: string | undefined }): VNode {
  const lastOpened = useRef(openId);
  lastOpened.current = openId ?? lastOpened.current;
  const start = (
    <Button
      kind={runs.some(({ delivery }) => delivery) ? 'secondary' : 'primary'}
      icon="play"
      onClick={() => send({ type: 'workOnBacklog' })}
    >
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
    <div class="runs" hidden={openId !== undefined}>
      {runs.every(({ isHere }) => !isHere) && <div class="actions">{start}</div>}
      {runs.map((run, index) => (
        <RunSection key={run.id} run={run} isLatest={index === 0} lastOpened={lastOpened.current} />
      ))}
    </div>
  );
}
