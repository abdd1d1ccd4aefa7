import { codeBlock, codeSpan, escapeMarkdown } from '../base/markdown';
import { oneLine, plural } from '../base/text';
import { MAX_SUMMARY_LENGTH, META_TITLE, type PlannedIssue } from '../linear/project';
import { truncated } from './feature';
import type { Spec } from './spec/spec';
import { normalised } from './titles';

const MAX_LISTED = 100;

export function projectTexts(
  { text, overview, isTagged }: Spec,
  length = Infinity,
): { summary: string; content: string } {
  const summary = truncated(oneLine(overview.split('\n\n', 1)[0] ?? ''), MAX_SUMMARY_LENGTH);
  const spec = truncated(text.trim(), length);
  // As Markdown, a tagged spec would lose its indentation and perhaps its tags.
  return { summary, content: isTagged ? codeBlock(spec, 'xml') : spec };
}

export function metaIssue(projectName: string): PlannedIssue {
  const description = [
    `Hand-offs for ${projectName}. This is not work to be done, so leave it open.`,
    'Each backlog run comments here with what it completed, what it checked and what the next one should know. Features that are added later are noted here too.',
  ].join('\n\n');
  return { key: normalised(META_TITLE), title: META_TITLE, description, priority: 0, blockedBy: [] };
}

export function additionNote(path: string, issues: { identifier: string; title: string }[]): string {
  const lines = issues.slice(0, MAX_LISTED).map(({ identifier, title }) => `- ${identifier} ${escapeMarkdown(title)}`);
  if (issues.length > MAX_LISTED) lines.push(`- and ${issues.length - MAX_LISTED} more`);
  return `### Added ${plural(issues.length, 'feature')} from ${codeSpan(path)}\n\n${lines.join('\n')}`;
}
