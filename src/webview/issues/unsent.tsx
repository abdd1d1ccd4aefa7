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
  const action = (name: string, onClick: () => void): VNode => (
    <Button kind="link" onClick={onClick}>
      {name}
    </Button>
  );
  const actions = (
    <>
      {failure?.kind === 'unauthorized' &&
        !failure.fix &&
        action('Sign in', () => send({ type: 'connect', service: 'linear' }))}
      {action(failure?.kind === 'conflict' ? 'Send anyway' : 'Send now', () => send({ type: 'retryWrite', id }))}
      {text && action('Copy', () => void navigator.clipboard.writeText(text))}
      {action('Discard', () => send({ type: 'discardWrite', id }))}
    </>
  );
  const outlook =
    failure?.kind === 'offline'
      ? 'will be sent when you are back online.'
      : `${status === 'stuck' ? 'was not sent' : 'will be sent later'}. ${failure?.message ?? ''}`;
  return (
    <div class="unsent">
      <Notice tone={status === 'stuck' ? 'error' : 'info'} actions={actions}>
        {label} {outlook}
        {quote && text && <q class="unsent-text muted">{text}</q>}
      </Notice>
    </div>
  );
}
