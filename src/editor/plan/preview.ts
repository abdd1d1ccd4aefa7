import * as vscode from 'vscode';
import { describeFailure } from '../../base/failure';
import { oneLine, plural, shorten } from '../../base/text';
import type { PlannedIssue } from '../../linear/project';
import type { Draft } from '../../plan/planner';
import { issueSummary, issueText, planHeadline, untickedNote, withText } from '../../plan/text';
import { confirm } from '../dialogs';
import { plainText, withoutIcons } from '../text';
import { inEditor } from './scratch';

const MAX_REMARKS_BYTES = 450;
const MAX_EXCERPT_BYTES = 200;

const EDIT = { iconPath: new vscode.ThemeIcon('edit'), tooltip: 'Read and edit' };
const READ_ALL = { iconPath: new vscode.ThemeIcon('book'), tooltip: 'Read the whole plan' };
const AGAIN = { iconPath: new vscode.ThemeIcon('refresh'), tooltip: 'Have the model break it down again' };

interface State {
  issues: PlannedIssue[];
  unticked: Set<string>;
  edited: Set<string>;
  /** Where the user was, so that the list comes back as they left it. */
  filter: string;
  activeKey?: string;
}

type Action = 'accept' | 'cancel' | 'again' | 'read' | { edit: PlannedIssue };

/** The issues that the user has confirmed, as they edited them. Undefined if they left. */
export async function preview(original: Draft, signal: AbortSignal): Promise<PlannedIssue[] | 'again' | undefined> {
  const draft = { ...original, titles: new Map(original.titles) };
  if (draft.issues.length === 0) return (await confirmPlan(draft, 0)) ? [] : undefined;
  const state: State = {
    issues: draft.issues,
    unticked: new Set(draft.unticked.keys()),
    edited: new Set(),
    filter: '',
  };

  while (!signal.aborted) {
    const action = await showList(draft, state, signal);
    const ticked = state.issues.filter(({ key }) => !state.unticked.has(key));
    if (action === 'cancel' || action === 'again') {
      if (await mayDiscard(state, signal)) return action === 'again' ? action : undefined;
    } else if (action === 'accept') {
      if (draft.isUpToDate && ticked.length === 0) return undefined;
      if (await confirmPlan(draft, ticked.length)) return ticked;
    } else if (action === 'read') {
      await inEditor({ name: 'Plan', text: wholePlan(draft, ticked), isReadOnly: true }, signal);
    } else {
      const issue = await edit(action.edit, signal);
      if (issue !== action.edit) state.edited.add(issue.key);
      state.issues = state.issues.map((other) => (other.key === issue.key ? issue : other));
      draft.titles.set(issue.key, issue.title);
    }
  }
  return undefined;
}

function showList(draft: Draft, state: State, signal: AbortSignal): Promise<Action> {
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & { issue: PlannedIssue }>();
  const remarks = draft.remarks.join(' ');
  const shown = shorten(remarks, MAX_REMARKS_BYTES);
  pick.prompt =
    plainText(shown === remarks ? remarks : `${shown} The rest is under “${READ_ALL.tooltip}”.`) || undefined;
  pick.placeholder = 'Filter, untick or edit. Nothing is created yet.';
  pick.canSelectMany = pick.ignoreFocusOut = pick.matchOnDescription = true;
  pick.buttons = draft.isByModel ? [AGAIN, READ_ALL] : [READ_ALL];
  pick.items = state.issues.map((issue) => ({
    issue,
    label: withoutIcons(issue.title),
    description: withoutIcons(
      `${state.edited.has(issue.key) ? 'edited · ' : ''}${untickedNote(issue, draft)}${issueSummary(issue, draft)}`,
    ),
    detail: withoutIcons(shorten(oneLine(issue.description.split(/^## /m, 1)[0] ?? ''), MAX_EXCERPT_BYTES)),
    buttons: [EDIT],
  }));
  pick.selectedItems = pick.items.filter(({ issue }) => !state.unticked.has(issue.key));
  pick.activeItems = pick.items.filter(({ issue }) => issue.key === state.activeKey);
  pick.value = state.filter;
  const showCount = (): void => void (pick.title = planHeadline(draft, pick.selectedItems.length));
  showCount();

  return new Promise((resolve) => {
    const cancel = (): void => leave('cancel');
    function leave(action: Action): void {
      const ticked = new Set(pick.selectedItems);
      state.unticked = new Set(pick.items.filter((item) => !ticked.has(item)).map(({ issue }) => issue.key));
      state.filter = pick.value;
      state.activeKey = typeof action === 'object' ? action.edit.key : pick.activeItems[0]?.issue.key;
      signal.removeEventListener('abort', cancel);
      resolve(action);
      pick.dispose();
    }
    signal.addEventListener('abort', cancel);
    pick.onDidChangeSelection(showCount);
    pick.onDidAccept(() => {
      if (draft.project || pick.selectedItems.length > 0) leave('accept');
      else pick.title = 'Tick at least one issue';
    });
    pick.onDidTriggerItemButton(({ item }) => leave({ edit: item.issue }));
    pick.onDidTriggerButton((button) => leave(button === AGAIN ? 'again' : 'read'));
    pick.onDidHide(cancel);
    pick.show();
  });
}

/** Enter is too easily pressed in a filter box for it alone to create hundreds of issues. */
function confirmPlan(draft: Draft, count: number): Promise<boolean> {
  const left = draft.issues.length - count;
  const detail = [
    ...(draft.issues.length === 0 ? draft.remarks : []),
    left > 0 && `${plural(left, 'unticked issue is', 'unticked issues are')} left out, and will be unticked next time.`,
    !draft.project && 'The project holds the spec, and gets one more issue for hand-offs.',
  ];
  const verb = count === 0 ? 'Finish' : draft.project ? 'Add' : 'Create';
  return confirm(plainText(`${planHeadline(draft, count)}?`), plainText(detail.filter(Boolean).join(' ')), verb);
}

async function mayDiscard({ edited }: State, signal: AbortSignal): Promise<boolean> {
  if (edited.size === 0 || signal.aborted) return true;
  const question = `Discard the plan, and your edits to ${plural(edited.size, 'issue')}?`;
  return (await vscode.window.showWarningMessage(question, { modal: true }, 'Discard')) !== undefined;
}

async function edit(issue: PlannedIssue, signal: AbortSignal): Promise<PlannedIssue> {
  for (let text = issueText(issue); ;) {
    text = await inEditor({ name: issue.title, text, isReadOnly: false }, signal);
    if (text === issueText(issue) || signal.aborted) return issue;
    try {
      return withText(issue, text);
    } catch (error) {
      const choices = [{ title: 'Keep editing', isCloseAffordance: true }, { title: 'Discard edits' }];
      const chosen = await vscode.window.showWarningMessage(
        describeFailure(error).message,
        { modal: true },
        ...choices,
      );
      if (chosen === choices[1]) return issue;
    }
  }
}

function wholePlan(draft: Draft, issues: PlannedIssue[]): string {
  return [
    `# ${planHeadline(draft, issues.length)}`,
    ...draft.remarks.map((remark) => `> ${remark}`),
    ...issues.map(
      (issue, index) => `# ${index + 1}. ${issue.title}\n\n${issueSummary(issue, draft)}\n\n${issue.description}`,
    ),
  ].join('\n\n');
}
