import type { VNode } from 'preact';
import type { WorkRow } from '../../protocol/runs';
import { Icon } from '../components/icon';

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
