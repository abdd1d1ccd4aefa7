import { type Spend, totalTokens } from '../../core/cost';
import type { FailureInfo } from '../../core/failure';
import { priorityName } from '../../core/issue';
import type { Paint, Style } from './screen';

const PRIORITY_STYLES: Style[] = ['dim', 'red', 'yellow', 'reset', 'dim'];

export function priorityCell(priority: number, paint: Paint): string {
  return paint(PRIORITY_STYLES[priority] ?? 'dim', (priority ? priorityName(priority) : '-').padEnd(6));
}

export function lineCounts({ added = 0, removed = 0 }: { added?: number; removed?: number }, paint: Paint): string {
  return [added && paint('green', `+${added}`), removed && paint('red', `-${removed}`)].filter(Boolean).join(' ');
}

export function costText(spend: Spend): string {
  const tokens = `${totalTokens(spend).toLocaleString('en')} tokens`;
  if (spend.usd === null) return `${tokens} · price unknown`;
  return `${tokens} · ${spend.usd > 0 && spend.usd < 0.005 ? '<$0.01' : `$${spend.usd.toFixed(2)}`}`;
}

export const secondsUntil = (time: number): number => Math.max(1, Math.ceil((time - Date.now()) / 1000));

export function retryText({ failure, at }: { failure: Pick<FailureInfo, 'message'>; at: number }): string {
  return `${failure.message} Trying again in ${secondsUntil(at)} s.`;
}
