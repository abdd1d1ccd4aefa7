import type { PlanStep, Proved } from '../../agent/journal/entries';
import { type Spend, totalTokens } from '../../base/cost';
import type { FailureInfo } from '../../base/failure';
import { dollars, withCommas } from '../../base/text';
import { type Issue, type IssueName, priorityName } from '../../linear/issue';
import type { Paint, Style } from './screen';
import { plainLine } from './text';

const PRIORITY_STYLES: Style[] = ['dim', 'red', 'yellow', 'reset', 'dim'];

function priorityCell(priority: number, paint: Paint): string {
  return paint(PRIORITY_STYLES[priority] ?? 'dim', (priority ? priorityName(priority) : '-').padEnd(6));
}

/** The rows of all these issues line up, however they are grouped. */
export function issueRows(all: IssueName[], paint: Paint): (issue: IssueName & Pick<Issue, 'priority'>) => string {
  const width = all.reduce((widest, { identifier }) => Math.max(widest, identifier.length), 0);
  return ({ identifier, priority, title }) =>
    [paint('cyan', plainLine(identifier).padEnd(width)), priorityCell(priority, paint), plainLine(title)].join('  ');
}

export function issueHeading({ identifier, title }: IssueName, paint: Paint): string {
  return `${paint('cyan', plainLine(identifier))} ${paint('bold', plainLine(title))}`;
}

export function lineCounts({ added = 0, removed = 0 }: { added?: number; removed?: number }, paint: Paint): string {
  return [added && paint('green', `+${added}`), removed && paint('red', `-${removed}`)].filter(Boolean).join(' ');
}

export function costText(spend: Spend): string {
  const tokens = `${withCommas(totalTokens(spend))} tokens`;
  if (spend.usd === null) return `${tokens} · price unknown`;
  return `${tokens} · ${dollars(spend.usd, { inCents: true })}`;
}

export const secondsUntil = (time: number): number => Math.max(1, Math.ceil((time - Date.now()) / 1000));

export function retryText({ failure, at }: { failure: Pick<FailureInfo, 'message'>; at: number }): string {
  return `${failure.message} Trying again in ${secondsUntil(at)} s.`;
}

const MARKS = { passed: ['green', '✓'], failed: ['red', '✗'], not_run: ['yellow', '?'] } as const;

export const outcomeMark = (outcome: keyof typeof MARKS, paint: Paint): string =>
  paint(MARKS[outcome][0], MARKS[outcome][1]);

export function checkLine({ title, outcome, message, logFile }: Proved['checks'][number], paint: Paint): string {
  const log = outcome !== 'passed' && logFile && paint('dim', `Log: ${plainLine(logFile)}`);
  const said = paint(outcome === 'passed' ? 'dim' : 'reset', plainLine(message));
  return [outcomeMark(outcome, paint), plainLine(title), said, log].filter(Boolean).join(' ');
}

export function planText(steps: PlanStep[], paint: Paint): string {
  const marks = { done: paint('green', '[x]'), doing: paint('cyan', '[>]'), pending: paint('dim', '[ ]') };
  return ['Plan', ...steps.map(({ text, status }) => `  ${marks[status]} ${plainLine(text)}`)].join('\n');
}
