import { release } from 'node:os';
import { version } from '../../package.json';
import { addSpend, NO_SPEND } from '../base/cost';
import { dollars, plural } from '../base/text';
import type { Line, Status } from './check';

export const STATUS_LABELS: Record<Status, string> = {
  passed: 'Passed',
  not_set_up: 'Not set up',
  skipped: 'Not tried',
  failed: 'Failed',
};

/** `host` names the editor, or the command line. */
export const versionsOf = (host: string): string =>
  `Throughline ${version}, ${host}, Node ${process.versions.node}, ${process.platform} ${release()} ${process.arch}`;

export const failuresIn = (lines: Line[]): number => lines.filter(({ finding }) => finding?.status === 'failed').length;

/** Null for a model with no known price. */
export const usdOf = (lines: Line[]): number | null =>
  lines.reduce((sum, { finding }) => addSpend(sum, finding?.spend ?? NO_SPEND), NO_SPEND).usd;

export function summaryOf(lines: Line[]): string {
  const [count, usd] = [failuresIn(lines), usdOf(lines)];
  const verdict = count > 0 ? `${plural(count, 'thing needs', 'things need')} mending.` : 'Nothing needs mending.';
  return usd ? `${verdict} This check cost ${dollars(usd)}.` : verdict;
}

/** One line of text, in columns. `paint` may colour its first. */
export function rowOf({ title, finding }: Line, paint = (_: Status, label: string): string => label): string {
  const status = finding ? paint(finding.status, STATUS_LABELS[finding.status].padEnd(10)) : 'Checking  ';
  return `${status}  ${title.padEnd(16)}  ${finding?.message ?? ''}`.trimEnd();
}

export const reportOf = (host: string, lines: Line[]): string =>
  [versionsOf(host), '', ...lines.map((line) => rowOf(line)), '', summaryOf(lines)].join('\n');
