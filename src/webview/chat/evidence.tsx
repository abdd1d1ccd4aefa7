import type { VNode } from 'preact';
import type { Evidence, Proved } from '../../protocol/chat';
import { Button } from '../components/button';
import { Checks } from '../components/checks';
import { Icon } from '../components/icon';
import { Notice } from '../components/notice';
import { send, usePanel } from '../host';

const OUTCOMES = {
  passed: { icon: 'pass', label: 'passed' },
  failed: { icon: 'error', label: 'failed' },
  unclear: { icon: 'warning', label: 'no sure pass' },
};

const PROOF_OUTCOMES = { proven: 'passed', pointed_out: 'unclear', waiting: 'unclear', failed: 'failed' } as const;
const PROVE =
  'Check that the test fails without these changes and passes with them, run the project’s checks, and pay for a second reader';

const where = (folder: string): string => (folder ? ` in ${folder}` : '');

/** Which commands passed or failed on the staged changes, and whether those are proven. */
export function EvidenceList(): VNode | null {
  const evidence = usePanel('evidence');
  const proof = usePanel('proof');
  const { running, elsewhere } = usePanel('chat');
  const command = usePanel('usersCommand');
  const isChecking = command !== undefined && command.kind !== 'install';
  if (running && evidence.length === 0 && !proof && !isChecking) return null;
  const stale = evidence.filter(({ isCurrent }) => !isCurrent).length;
  const isSettled = evidence.every(({ isCurrent, outcome }) => isCurrent && outcome === 'passed');
  const isProven = proof?.isCurrent && proof.status !== 'failed' && proof.status !== 'waiting';

  return (
    <div class="evidence" role="group" aria-label="Checks on these changes">
      {evidence.map((it) => (
        <EvidenceRow key={it.folder + it.command} {...it} />
      ))}
      {proof && command?.kind !== 'proof' && <ProofResult key={proof.isCurrent} {...proof} />}
      {isChecking && <Progress lastLine={command.lastLine} />}
      {!isChecking && !running && !(isSettled && isProven) && (
        <p class="evidence-row wrapping">
          {stale > 0 && <span class="muted">Changed since {stale === 1 ? 'it' : 'they'} ran.</span>}
          {!isSettled && (
            <Button kind="link" icon="refresh" disabled={elsewhere} onClick={() => send({ type: 'runChecksAgain' })}>
              Run again
            </Button>
          )}
          {!isProven && (
            <Button
              kind="link"
              icon="beaker"
              title={PROVE}
              disabled={elsewhere}
              onClick={() => send({ type: 'prove' })}
            >
              Prove
            </Button>
          )}
        </p>
      )}
    </div>
  );
}

function ProofResult({ status, headline, reasons, checks, isCurrent }: Proved): VNode {
  const outcome = PROOF_OUTCOMES[status];
  return (
    <details class="proof" open={isCurrent && status !== 'proven'}>
      <summary class={`evidence-row ${isCurrent ? outcome : 'muted'}`}>
        <Icon name={isCurrent ? OUTCOMES[outcome].icon : 'history'} />
        <span>
          {isCurrent ? headline : `${outcome === 'passed' ? 'Proven' : 'Not proven'} before the latest edits`}
        </span>
      </summary>
      {reasons.map((reason) => (
        <p class="small">{reason}</p>
      ))}
      <Checks checks={checks} />
    </details>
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
      <Button kind="link" onClick={() => send({ type: 'stopUsersCommand' })}>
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
