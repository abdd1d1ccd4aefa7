import type { VNode } from 'preact';
import type { Evidence } from '../../protocol/chat';
import { Button } from '../components/button';
import { Icon } from '../components/icon';
import { Notice } from '../components/notice';
import { send, usePanel } from '../host';

const OUTCOMES = {
  passed: { icon: 'pass', label: 'passed' },
  failed: { icon: 'error', label: 'failed' },
  unclear: { icon: 'warning', label: 'no sure pass' },
};

const where = (folder: string): string => (folder ? ` in ${folder}` : '');

/** Which commands passed or failed on the staged changes. */
export function EvidenceList(): VNode | null {
  const evidence = usePanel('evidence');
  const { running, elsewhere } = usePanel('chat');
  const command = usePanel('usersCommand');
  if (evidence.length === 0) return null;
  const stale = evidence.filter(({ isCurrent }) => !isCurrent).length;
  const isSettled = evidence.every(({ isCurrent, outcome }) => isCurrent && outcome === 'passed');

  return (
    <div class="evidence" role="group" aria-label="Checks on these changes">
      {evidence.map((it) => (
        <EvidenceRow key={it.folder + it.command} {...it} />
      ))}
      {command?.kind === 'checks' ? (
        <Progress lastLine={command.lastLine} />
      ) : (
        !isSettled &&
        !running && (
          <p class="evidence-row">
            {stale > 0 && <span class="muted">Changed since {stale === 1 ? 'it' : 'they'} ran.</span>}
            <Button kind="link" icon="refresh" disabled={elsewhere} onClick={() => send({ type: 'runChecksAgain' })}>
              Run again
            </Button>
          </p>
        )
      )}
    </div>
  );
}

function EvidenceRow({ command, folder, outcome, isCurrent }: Evidence): VNode {
  const { icon, label } = OUTCOMES[outcome];
  return (
    <p class={`evidence-row ${isCurrent ? outcome : 'muted'}`} title={command + where(folder)}>
      <Icon name={isCurrent ? icon : 'history'} />
      <span class="truncate">
        <code>{command}</code>
        {where(folder)}
      </span>
      <span>{isCurrent ? label : `${label} earlier`}</span>
    </p>
  );
}

function Progress({ lastLine }: { lastLine: string }): VNode {
  return (
    <p class="evidence-row">
      <Icon name="loading" spin />
      <span class="truncate muted">{lastLine || 'Running'}</span>
      {/* It can appear under the second click of a double click on the button that started the command. */}
      <Button kind="link" onClick={({ detail }) => detail < 2 && send({ type: 'stopUsersCommand' })}>
        Stop
      </Button>
    </p>
  );
}

/** Offers the install that accepted changes call for. */
export function InstallOffer(): VNode | null {
  const installs = usePanel('installs');
  const { running, elsewhere } = usePanel('chat');
  const command = usePanel('usersCommand');
  if (command?.kind === 'install') return <Progress lastLine={command.lastLine} />;
  if (installs.length === 0 || running || elsewhere) return null;
  const actions = (
    <>
      <Button kind="primary" onClick={() => send({ type: 'install' })}>
        Install
      </Button>
      <Button onClick={() => send({ type: 'skipInstall' })}>Not now</Button>
    </>
  );
  return (
    <Notice tone="info" actions={actions}>
      The dependencies have changed.
      {installs.map(({ command, folder, isSandboxed }) => (
        <>
          {' '}
          Run <code>{command}</code>
          {where(folder)}
          {isSandboxed ? '' : ', outside the sandbox'}?
        </>
      ))}
    </Notice>
  );
}
