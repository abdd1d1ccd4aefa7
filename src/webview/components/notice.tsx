import type { ComponentChildren, VNode } from 'preact';
import { FIX_LABELS, isSetupFault } from '../../protocol/fixes';
import type { FailureInfo } from '../../protocol/panel';
import { send } from '../host';
import { Button } from './button';
import { Icon } from './icon';

interface NoticeProps {
  tone: 'info' | 'warning' | 'error';
  children: ComponentChildren;
  actions?: ComponentChildren;
}

export function Notice({ tone, children, actions }: NoticeProps): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <div class="notice-body">
        <p>{children}</p>
        {actions && <div class="actions">{actions}</div>}
      </div>
    </div>
  );
}

/** What happened, and the button that fixes it. */
export function FailureNotice({ failure, onRetry }: { failure: FailureInfo; onRetry?: () => void }): VNode {
  const { kind, service, fix } = failure;
  const actions = [
    service && (fix || kind === 'unauthorized' || kind === 'not_connected') && (
      <Button kind="primary" onClick={() => send({ type: 'connect', service, fix })}>
        {fix ? FIX_LABELS[fix] : kind === 'unauthorized' ? 'Replace key' : 'Connect'}
      </Button>
    ),
    service === 'anthropic' && kind === 'not_found' && (
      <Button kind="primary" onClick={() => send({ type: 'selectModel' })}>
        Select model
      </Button>
    ),
    onRetry && <Button onClick={onRetry}>Retry</Button>,
    kind === 'unexpected' && <Button onClick={() => send({ type: 'showLog' })}>Show log</Button>,
    isSetupFault(failure) && <CheckSetupLink />,
  ].filter(Boolean);
  return (
    <Notice tone="error" actions={actions.length > 0 && actions}>
      {failure.message}
    </Notice>
  );
}

export function CheckSetupLink(): VNode {
  return (
    <Button kind="link" onClick={() => send({ type: 'checkSetup' })}>
      Check setup
    </Button>
  );
}
