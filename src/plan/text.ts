import { Failure } from '../base/failure';
import { plural } from '../base/text';
import { MAX_TITLE_LENGTH, priorityName } from '../linear/issue';
import type { PlannedIssue } from '../linear/project';
import { labelName, parsePriority } from './feature';
import type { Created, Draft } from './planner';

/** What confirming would do, with `count` of the draft's issues ticked. */
export function planHeadline(draft: Draft, count = draft.issues.length - draft.unticked.size): string {
  const { projectName, project, team, basis } = draft;
  const where = team ? ` in ${team.name}` : '';
  if (count === 0 && basis.file && !basis.file.throughline?.unfinished) return `Nothing to add to “${projectName}”`;
  if (!project) return `Create “${projectName}”${where} with ${plural(count, 'issue')}`;
  return count > 0
    ? `Add ${plural(count, 'issue')} to “${projectName}”${where}`
    : `Finish setting up “${projectName}”${where}`;
}

export function issueSummary(
  { priority, category, blockedBy }: PlannedIssue,
  { titles }: Pick<Draft, 'titles'>,
): string {
  const after = blockedBy.length > 0 && `after ${blockedBy.map((key) => titles.get(key) ?? key).join(', ')}`;
  return [priorityName(priority), category, after].filter(Boolean).join(' · ');
}

/** What goes before the summary of an issue that starts out unticked. */
export function untickedNote({ key }: PlannedIssue, { unticked }: Pick<Draft, 'unticked'>): string {
  const reason = unticked.get(key);
  return reason ? `${reason} · ` : '';
}

export function createdSummary({ project, isAddition, issues }: Created): string {
  const count = plural(issues.length, 'issue');
  if (issues.length === 0) return `This folder’s project is “${project.name}”.`;
  return isAddition ? `Added ${count} to “${project.name}”.` : `Created “${project.name}” with ${count}.`;
}

/** An issue as a document for the user to edit. */
export function issueText({ title, priority, category = '', description }: PlannedIssue): string {
  return `# ${title}\n\nPriority: ${priorityName(priority)}\nCategory: ${category}\n\n${description}\n`;
}

/** The issue as that document now has it. A line that was removed clears its field. */
export function withText(issue: PlannedIssue, text: string): PlannedIssue {
  const [heading = '', ...lines] = text.trim().split(/\r?\n/);
  const title = /^#(?:\s+|(?!#))(.*)/.exec(heading)?.[1]?.trim();
  if (!title) throw new Failure('refused', 'The first line must be “# ” and the issue’s title.');
  if (title.length > MAX_TITLE_LENGTH)
    throw new Failure('too_long', `The title is over ${MAX_TITLE_LENGTH} characters.`);

  const fields = new Map<string, string>();
  for (; lines.length > 0; lines.shift()) {
    const [, name = '', value = ''] = /^\s*(priority|category)\s*:(.*)/i.exec(lines[0] ?? '') ?? [];
    if (name ? fields.has(name.toLowerCase()) : lines[0]?.trim()) break;
    if (name) fields.set(name.toLowerCase(), value.trim());
  }
  const priority = parsePriority(fields.get('priority') ?? '');
  if (priority === undefined)
    throw new Failure('refused', 'The priority must be Urgent, High, Medium, Low or No priority.');
  return {
    ...issue,
    title,
    priority,
    category: labelName(fields.get('category') ?? ''),
    description: lines.join('\n'),
  };
}
