import type { VNode } from 'preact';
import type { RunView, WorkRow } from '../../protocol/runs';
import { Button } from '../components/button';
import { Cost } from '../components/cost';
import { Icon, Spinner } from '../components/icon';
import { FailureNotice, Notice } from '../components/notice';
import { Ago, Countdown } from '../components/time';
import { send } from '../host';
import { Checks } from './checks';

export function RunSection({ run, isLatest }: { run: RunView; isLatest: boolean }): VNode {
  const { title, startedAt, spend, project, ending, remarks, failedChecks, works } = run;
  const isCurrent = isLatest || !ending;
  return (
    <section class="run" aria-label={`Run: ${title}, ${new Date(startedAt).toLocaleString()}`}>
      <header class="run-header">
        <h2 class="truncate">{project ? <a href={project.url}>{title}</a> : title}</h2>
        <span class="muted small">
          <Ago at={startedAt} /> · <Cost spend={spend} />
        </span>
      </header>
      {project && isCurrent && (
        <label class="run-progress muted small">
          <progress value={project.done} max={Math.max(1, project.total)} />
          {project.done} of {project.total} done
        </label>
      )}
      {ending?.failure && isCurrent ? (
        <FailureNotice failure={ending.failure} />
      ) : (
        ending && <p class="muted">{ending.message}</p>
      )}
      {!ending && <Controls run={run} />}
      {isCurrent && remarks.map((remark) => <p class="muted small">{remark}</p>)}
      {isCurrent && failedChecks.length > 0 && <Checks checks={failedChecks} />}
      {works.length > 0 && (
        <div class="works">
          {works.map((work) => (
            <WorkLine key={work.id} {...work} />
          ))}
        </div>
      )}
    </section>
  );
}

function Controls({ run: { id, label, pause, isHere } }: { run: RunView }): VNode {
  const steer = (action: 'pause' | 'resume' | 'stop') => () => send({ type: 'steerRun', id, action });
  return (
    <>
      <p class="step" role="status">
        {pause ? <Icon name="debug-pause" /> : <Spinner />}
        {pause ? 'Paused' : label}
        {!isHere && ', in another window or terminal'}
      </p>
      {pause?.failure &&
        (pause.until === undefined ? (
          <FailureNotice failure={pause.failure} />
        ) : (
          <Notice tone="warning">
            {pause.failure.message} Going on in <Countdown until={pause.until} />.
          </Notice>
        ))}
      {isHere && (
        <div class="actions">
          <Button kind={pause ? 'primary' : 'secondary'} onClick={steer(pause ? 'resume' : 'pause')}>
            {pause ? 'Resume' : 'Pause'}
          </Button>
          <Button onClick={steer('stop')}>Stop</Button>
        </div>
      )}
    </>
  );
}

const STATUS_ICONS: Record<WorkRow['status'], string> = {
  working: 'loading',
  interrupted: 'debug-pause',
  decided: 'circle-slash',
  done: 'pass-filled',
  proven: 'pass',
  waiting: 'eye',
  failed: 'error',
  lost: 'circle-slash',
};

export function WorkMark({ status }: Pick<WorkRow, 'status'>): VNode {
  return (
    <span class={`work-mark ${status}`}>
      <Icon name={STATUS_ICONS[status]} spin={status === 'working'} />
    </span>
  );
}

function WorkLine({ id, identifier, title, status, label, spend }: WorkRow): VNode {
  return (
    <button class="work-line" title={title} onClick={() => send({ type: 'showWork', id })}>
      <WorkMark status={status} />
      <span class="truncate">
        <span class="muted">{identifier}</span> {title}
      </span>{' '}
      <span class="muted small truncate">
        {label} · <Cost spend={spend} />
      </span>
    </button>
  );
}
