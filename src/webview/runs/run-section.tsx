import type { VNode } from 'preact';
import type { AttemptRow, RunView } from '../../protocol/runs';
import { Button } from '../components/button';
import { Checks } from '../components/checks';
import { Cost } from '../components/cost';
import { Icon, Spinner } from '../components/icon';
import { FailureNotice, Notice } from '../components/notice';
import { Ago, Countdown } from '../components/time';
import { PullCard } from '../github/pull-request';
import { send, usePanel } from '../host';
import { AttemptMark } from './work-mark';

const LIVE_LINES = 8;

interface RunProps {
  run: RunView;
  isLatest: boolean;
  /** The work whose line gets the focus back. */
  lastOpened: string | undefined;
}

export function RunSection({ run, isLatest, lastOpened }: RunProps): VNode {
  const { title, startedAt, spend, project, ending, remarks, failedChecks, attempts } = run;
  const isCurrent = isLatest || !ending;
  return (
    <section class="run" aria-label={`Run: ${title}, ${new Date(startedAt).toLocaleString()}`}>
      <header class="run-header">
        <h2 class="truncate">{project ? <a href={project.url}>{title}</a> : title}</h2>
        <span class="muted small">
          <Ago at={startedAt} /> · <Cost spend={spend} />
        </span>
      </header>
      {run.base && isCurrent && <p class="muted small">From {run.base}</p>}
      {project && isCurrent && (
        <label class="run-progress muted small">
          <progress value={project.done} max={Math.max(1, project.total)} />
          {project.done} of {project.total} done
        </label>
      )}
      <ProjectsNextStep run={run} />
      {ending?.failure && isCurrent ? (
        <FailureNotice failure={ending.failure} />
      ) : (
        ending && !run.isToldByItsIssue && <p class="muted">{ending.message}</p>
      )}
      {!ending && <Controls run={run} />}
      {isCurrent && remarks.map((remark) => <p class="muted small">{remark}</p>)}
      {isCurrent && failedChecks.length > 0 && <Checks checks={failedChecks} />}
      {attempts.length > 0 && (
        <div class="works">
          {attempts.map((attempt) => (
            <AttemptLine key={attempt.id} attempt={attempt} isHome={attempt.id === lastOpened} />
          ))}
        </div>
      )}
    </section>
  );
}

/** Brings a planned project's code to the user. */
function ProjectsNextStep({ run: { id, delivery } }: { run: RunView }): VNode | null {
  const pulls = usePanel('pullRequests');
  if (!delivery) return null;
  if (delivery.step === 'review') {
    const pull = pulls.find(({ url }) => url === delivery.url);
    return pull ? <PullCard pull={pull} /> : null;
  }
  const [icon, label] =
    delivery.step === 'merge' ? ['git-merge', 'Merge into my branch'] : ['git-pull-request', 'Open pull request'];
  return (
    <div class="actions">
      <Button kind="primary" icon={icon} onClick={() => send({ type: 'deliverProject', id })}>
        {label}
      </Button>
    </div>
  );
}

function Controls({ run: { id, label, pause, isHere, attempts } }: { run: RunView }): VNode {
  const baseLive = usePanel('baseLive');
  const live = isHere && !pause && attempts.length === 0 ? baseLive : undefined;
  const steer = (action: 'pause' | 'resume' | 'stop') => () => send({ type: 'steerRun', id, action });
  return (
    <>
      <p class="step status-line" role="status">
        {pause ? <Icon name="debug-pause" /> : <Spinner />}
        {pause ? 'Paused' : (live?.activity ?? label)}
        {!isHere && ', in another window or terminal'}
      </p>
      {live?.output && (
        <pre class="output unwrapped">{live.output.trimEnd().split('\n').slice(-LIVE_LINES).join('\n')}</pre>
      )}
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

function AttemptLine({ attempt, isHome }: { attempt: AttemptRow; isHome: boolean }): VNode {
  const { id, identifier, title, status, label, spend } = attempt;
  return (
    <button
      class="work-line"
      data-focus-home={isHome || undefined}
      title={title}
      onClick={() => send({ type: 'showWork', id })}
    >
      <AttemptMark status={status} />
      <span class="truncate">
        <span class="muted">{identifier}</span> {title}
      </span>{' '}
      <span class="muted small truncate">
        {label} · <Cost spend={spend} />
      </span>
    </button>
  );
}
