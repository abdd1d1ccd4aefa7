import * as vscode from 'vscode';
import { Failure } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import type { Store } from '../../base/storage/store';
import { type Issue, MAX_TITLE_LENGTH, priorityName, type Team, teamCalled } from '../../linear/issue';
import type { IssueSession } from '../../linear/issues/session';
import type { Seed } from '../../linear/issues/todo';
import { anchorAt, todoTags } from '../../linear/issues/todo-tags';
import type { Secrets } from '../../workspace/secrets/secrets';
import { plainText, withoutIcons } from '../text';
import { seedFromCode } from './in-code';
import { pickPriority, pickValue } from './pickers';

interface Form extends Seed {
  team: Team;
  priority: number;
  description: string;
  isMine: boolean;
}

const BUTTONS = {
  description: { iconPath: new vscode.ThemeIcon('note'), tooltip: 'Description' },
  priority: { iconPath: new vscode.ThemeIcon('graph'), tooltip: 'Priority' },
  assignee: { iconPath: new vscode.ThemeIcon('account'), tooltip: 'Assign to me, or to nobody' },
  team: { iconPath: new vscode.ThemeIcon('organization'), tooltip: 'Team' },
};

/**
 * Asks for a title, with all else optional. `beforeSending` gets the id that the issue will have. Undefined if the user
 * gave up or the issue has to wait.
 */
export async function createIssue(
  session: IssueSession,
  seed: Seed,
  beforeSending?: (id: string) => Promise<void>,
): Promise<Issue | undefined> {
  const [teams, viewer] = await Promise.all([session.directory.teams(), session.viewer()]);
  if (!teams.length) throw new Failure('refused', 'You are in no Linear team that could take an issue.');
  const mine = teams.filter(({ isMine }) => isMine);
  const choices = [...mine, ...teams.filter(({ isMine }) => !isMine)].map((value) => ({
    label: withoutIcons(`${value.name} (${value.key})`),
    value,
  }));
  const pickTeam = (present?: Team): Promise<Team | undefined> => pickValue<Team | undefined>('Team', choices, present);
  const named = teamCalled(teams, process.env.LINEAR_TEAM_ID);
  const team = named ?? [teams, mine].find(({ length }) => length === 1)?.[0] ?? (await pickTeam());
  if (!team) return undefined;

  const form: Form = { ...seed, team, priority: 0, description: '', isMine: true };
  for (let next = await askTitle(form); next !== 'create'; next = await askTitle(form)) {
    if (!next) return undefined;
    if (next === BUTTONS.team) form.team = (await pickTeam(form.team)) ?? form.team;
    if (next === BUTTONS.priority) form.priority = (await pickPriority('Priority', form.priority)) ?? form.priority;
    if (next === BUTTONS.assignee) form.isMine = !form.isMine;
    if (next === BUTTONS.description) {
      const box = { title: 'Description', prompt: 'Markdown', value: form.description, ignoreFocusOut: true };
      form.description = (await vscode.window.showInputBox(box)) ?? form.description;
    }
  }

  const id = crypto.randomUUID();
  await beforeSending?.(id);
  const fields = {
    teamId: form.team.id,
    title: form.title.trim(),
    description: paragraphs(form.description.trim(), form.code?.quote),
    priority: form.priority,
    assigneeId: form.isMine ? viewer.id : null,
  };
  const delivery = await session.outbox.createIssue(fields, id);
  if (delivery.status === 'sent') return delivery.result;
  void vscode.window.showWarningMessage(plainText(`${delivery.failure.message} The issue is saved and will be sent.`));
  return undefined;
}

/** The same, quoting code. A TODO gets one issue, and is tagged with it once that exists. */
export async function createIssueFromCode(
  session: IssueSession,
  { uri, range }: vscode.Location,
  { store, secrets }: { store: Store; secrets: Secrets },
): Promise<Issue | undefined> {
  const { todo, ...seed } = await seedFromCode(await vscode.workspace.openTextDocument(uri), range, secrets);
  if (!todo) return createIssue(session, seed);
  const tags = todoTags(store, session);
  if (await tags.has(uri.toString(), todo.lines, todo.line)) {
    void vscode.window.showInformationMessage('This TODO’s issue is saved already. It is tagged once Linear has it.');
    return undefined;
  }
  return createIssue(session, seed, (id) => tags.add(id, uri.toString(), anchorAt(todo.lines, todo.line)));
}

function askTitle(form: Form): Promise<'create' | vscode.QuickInputButton | undefined> {
  const box = vscode.window.createInputBox();
  const facts = [
    priorityName(form.priority),
    form.isMine ? 'assigned to you' : 'unassigned',
    form.description && 'with a description',
    form.code && `quoting ${form.code.place}`,
  ];
  box.title = `New issue in ${form.team.name}`;
  box.placeholder = 'Issue title';
  box.prompt = plainText(facts.filter(Boolean).join(', '));
  box.value = form.title;
  box.buttons = Object.values(BUTTONS);
  box.ignoreFocusOut = true;

  return new Promise((resolve) => {
    function close(next: 'create' | vscode.QuickInputButton | undefined): void {
      form.title = box.value;
      resolve(next);
      box.dispose();
    }
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidAccept(() => {
      const { length } = box.value.trim();
      if (length > MAX_TITLE_LENGTH) box.validationMessage = `A title has at most ${MAX_TITLE_LENGTH} characters.`;
      else if (length === 0) box.validationMessage = 'Give the issue a title.';
      else close('create');
    });
    box.onDidTriggerButton(close);
    box.onDidHide(() => close(undefined));
    box.show();
  });
}
