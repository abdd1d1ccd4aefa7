import { describeFailure } from '../../base/failure';
import type { PlannedIssue } from '../../linear/project';
import type { Draft } from '../../plan/planner';
import { issueSummary, issueText, planHeadline, untickedNote, withText } from '../../plan/text';
import { type Choice, choose, type Dialog } from '../terminal/choose';
import { editText } from '../terminal/edit-text';
import type { Paint } from '../terminal/screen';
import { indent, plainLine, spelledOut } from '../terminal/text';

const CHOICES: Choice[] = [
  { key: 'y', label: 'Create' },
  { key: 'n', label: 'Cancel' },
  { key: 't', label: 'Tick or untick (t 2 5-7)', takesText: true },
  { key: 's', label: 'Show (s 2)', takesText: true },
  { key: 'e', label: 'Edit (e 2)', takesText: true },
];

/** `unticked` holds indexes. It is given only where the user can change it. */
export function previewOf(draft: Draft, issues: PlannedIssue[], paint: Paint, unticked?: Set<number>): string {
  const width = String(issues.length).length + 2;
  const rows = issues.map((issue, index) => {
    const isOut = unticked?.has(index) ?? false;
    return [
      paint('dim', String(index + 1).padStart(width)),
      ...(unticked ? [isOut ? paint('dim', '[ ]') : paint('green', '[x]')] : []),
      paint(isOut ? 'dim' : 'reset', plainLine(issue.title)),
      paint('dim', `(${plainLine(untickedNote(issue, draft) + issueSummary(issue, draft))})`),
    ].join(' ');
  });
  const headline = planHeadline(draft, issues.length - (unticked?.size ?? 0));
  return [paint('bold', plainLine(headline)), ...rows].join('\n');
}

/** The issues as the user has ticked and edited them, or undefined if they cancel. */
export async function confirmPlan(
  draft: Draft,
  dialog: Dialog,
  signal: AbortSignal,
): Promise<PlannedIssue[] | undefined> {
  const { screen } = dialog;
  const issues = [...draft.issues];
  const unticked = new Set(issues.flatMap(({ key }, index) => (draft.unticked.has(key) ? [index] : [])));
  const showList = (): void => screen.say(`\n${previewOf(draft, issues, screen.err, unticked)}`);

  showList();
  for (;;) {
    const { key, text } = await choose(dialog, issues.length > 0 ? CHOICES : CHOICES.slice(0, 2), signal);
    if (key === 'n') return undefined;
    if (key === 'y') {
      if (draft.project || unticked.size < issues.length) return issues.filter((_, at) => !unticked.has(at));
      screen.warn('Tick at least one issue, or cancel.');
      continue;
    }
    const named = indexesIn(text, issues.length);
    if (named.size === 0) screen.warn(`After ${key}, give numbers from 1 to ${issues.length}.`);
    for (const [index, issue] of issues.entries()) {
      if (!named.has(index)) continue;
      if (key === 's')
        screen.say(`\n${indent(spelledOut(issueText(issue).trimEnd()), `${screen.err('dim', '│')} `)}\n`);
      if (key === 'e') issues[index] = await editIssue(issue, dialog, signal);
      if (key === 't' && !unticked.delete(index)) unticked.add(index);
    }
    if (named.size > 0 && key !== 's') showList();
  }
}

/** Empty if any of it is not a number or a range in the list. */
function indexesIn(text: string, count: number): Set<number> {
  const indexes = new Set<number>();
  for (const word of text
    .replace(/\s*[-–]\s*/g, '-')
    .split(/[\s,]+/)
    .filter(Boolean)) {
    const [, from = 0, to = from] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
    if (Number(from) < 1 || Number(to) < Number(from) || Number(to) > count) return new Set();
    for (let number = Number(from); number <= Number(to); number++) indexes.add(number - 1);
  }
  return indexes;
}

/** A mistake opens the editor again with what was typed, so that none of it is lost. */
async function editIssue(issue: PlannedIssue, dialog: Dialog, signal: AbortSignal): Promise<PlannedIssue> {
  let text = issueText(issue);
  for (;;) {
    text = await editText(dialog, text, signal);
    try {
      return withText(issue, text);
    } catch (error) {
      dialog.screen.problem(describeFailure(error).message);
    }
    const choices = [
      { key: 'e', label: 'Edit again' },
      { key: 'n', label: 'Drop this edit' },
    ];
    if ((await choose(dialog, choices, signal)).key === 'n') return issue;
  }
}
