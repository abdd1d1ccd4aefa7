import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { SetupLine } from '../protocol/setup';
import { Button, IconButton } from './components/button';
import { Icon } from './components/icon';
import { Page } from './components/page';
import { send, usePanel } from './host';

const ICONS = { passed: 'check', not_set_up: 'circle-large-outline', skipped: 'circle-slash', failed: 'error' };

/** Check Setup's lines, which fill in as they come. */
export function SetupPage(): VNode {
  const { lines = [], summary } = usePanel('setup') ?? {};
  const tab = usePanel('tab');
  const back = (): void => send({ type: 'showTab', tab });
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => scroller.current?.focus(), []);

  return (
    <Page onClose={back}>
      <header class="work-header setup-header">
        <IconButton icon="arrow-left" label="Back" onClick={back} />
        <h2>Check Setup</h2>
      </header>
      <div class="setup" ref={scroller} tabIndex={0} role="region" aria-label="Check Setup" data-focus-home>
        <ul class="checks">
          {lines.map((line) => (
            <Row key={line.id} {...line} />
          ))}
        </ul>
      </div>
      <footer class="setup-footer">
        <p role="status">{summary ?? 'Checking…'}</p>
        <div class="actions">
          <Button disabled={!summary} onClick={() => send({ type: 'checkSetup' })}>
            Check again
          </Button>
          <Button disabled={!summary} title="It holds no secrets" onClick={() => send({ type: 'copySetupReport' })}>
            Copy report
          </Button>
        </div>
      </footer>
    </Page>
  );
}

function Row({ id, title, result, fix }: SetupLine): VNode {
  const status = result?.status;
  return (
    <li class={status}>
      <Icon name={status ? ICONS[status] : 'loading'} label={result?.label ?? 'Checking'} spin={!status} />
      <div>
        <p>
          {title}{' '}
          {(status === 'not_set_up' || status === 'skipped') && (
            <span class="muted small" aria-hidden="true">
              · {result?.label}
            </span>
          )}
        </p>
        {result && <p class={status === 'failed' ? 'small' : 'muted small'}>{result.message}</p>}
        {fix && (
          <Button
            kind={status === 'failed' ? 'primary' : 'link'}
            title={`${title}: ${fix}`}
            onClick={() => send({ type: 'fixSetup', id })}
          >
            {fix}
          </Button>
        )}
      </div>
    </li>
  );
}
