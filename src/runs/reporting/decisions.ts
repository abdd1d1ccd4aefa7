import { codeSpan, escapeMarkdown, paragraphs } from '../../base/markdown';
import type { Attempt } from '../records';
import { line, section } from './markdown';

// What Linear is told of a person's decisions. The last lines are marks: see `reportedCommit`.

export function approvalReport({ outcome }: Attempt, { target, commit }: { target: string; commit: string }): string {
  const isOverruled = outcome?.status !== 'proven';
  return paragraphs(
    `### Approved and merged into ${codeSpan(target)}`,
    isOverruled && section('A person approved it, although', (outcome?.reasons ?? []).map(line)),
    `Commit \`${commit}\`. The merge is not pushed.`,
    `\`report v1 done ${commit}\``,
  );
}

export const sendBackReport = (note: string): string => paragraphs('### Sent back', escapeMarkdown(note));

export function discardReport(branch: string, tips: (string | undefined)[]): string {
  const commits = [...new Set(tips)].flatMap((tip) => (tip ? `\`${tip}\`` : []));
  return paragraphs(
    '### Discarded',
    `The branch \`${branch}\` was deleted${commits.length > 0 ? ` at commit ${commits.join(' and ')}` : ''}.`,
    '`report v1 discarded`',
  );
}
