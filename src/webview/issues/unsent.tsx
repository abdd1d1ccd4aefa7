import type { VNode } from 'preact';
import type { Unsent } from '../../protocol/issues';
import { Button } from '../components/button';
import { Notice } from '../components/notice';
import { send } from '../host';

export function UnsentWrites({ writes }: { writes: Unsent[] }): VNode {
  return (
    <>
      {writes.map((write) => (
        <UnsentNotice key={write.id} write={write} quote />
      ))}
    </>
  );
}

/** Why a write has not reached Linear, with the ways out. */
export function UnsentNotice({ write, quote }: { write: Unsent; quote?: boolean }): VNode {
  const { id, label, text, status, failure } = write;
  const actions = (
    <>
      {failure?.kind === 'unauthorized' && (
        <Button kind="primary" onClick={() => send({ type: 'connect', service: 'linear' })}>
          Sign in
        </Button>
      )}
      <Button onClick={() => send({ type: 'retryWrite', id })}>
        {failure?.kind === 'conflict' ? 'Send anyway' : 'Send now'}
      </Button>
      {text && <Button onClick={() => void navigator.clipboard.writeText(text)}>Copy</Button>}
      <Button onClick={() => send({ type: 'discardWrite', id })}>Discard</Button>
    </>
  );
  return (
    <Notice tone={status === 'stuck' ? 'error' : 'warning'} actions={actions}>
      {label} {status === 'stuck' ? 'was not sent' : 'is saved and will be sent'}.{' '}
      <span class="muted">{failure?.message}</span>
      {quote && text && <q class="unsent-text">{text}</q>}
    </Notice>
  );
}
