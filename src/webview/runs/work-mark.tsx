import type { VNode } from 'preact';
import type { AttemptRow } from '../../protocol/runs';
import { Icon } from '../components/icon';

const STATUS_ICONS: Record<AttemptRow['status'], string> = {
  working: 'loading',
  interrupted: 'debug-pause',
  decided: 'circle-slash',
  done: 'pass-filled',
  proven: 'pass',
  waiting: 'eye',
  failed: 'error',
  lost: 'circle-slash',
  elsewhere: 'reply',
};

export function AttemptMark({ status }: Pick<AttemptRow, 'status'>): VNode {
  return (
    <span class={`work-mark ${status}`}>
      <Icon name={STATUS_ICONS[status]} spin={status === 'working'} />
    </span>
  );
}
