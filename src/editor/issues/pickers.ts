import * as vscode from 'vscode';
import { type Grouping, groupingSchema, priorityName, type State } from '../../linear/issue';
import { withoutIcons } from '../text';
import { stateIcon } from './views';

type Choice<T> = vscode.QuickPickItem & { value: T };

/** A quick pick that opens on the present value. */
export function pickValue<T>(title: string, choices: Choice<T>[], present: T): Promise<T | undefined> {
  const pick = vscode.window.createQuickPick<Choice<T>>();
  pick.placeholder = title;
  pick.items = choices.map((choice) => (choice.value === present ? { ...choice, description: 'current' } : choice));
  pick.activeItems = pick.items.filter(({ value }) => value === present);
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      resolve(pick.selectedItems[0]?.value);
      pick.hide();
    });
    pick.onDidHide(() => {
      resolve(undefined);
      pick.dispose();
    });
    pick.show();
  });
}

export function pickState(title: string, states: State[], present: string): Promise<string | undefined> {
  // Linear takes "duplicate" only together with the issue that it duplicates.
  const choices = states
    .filter(({ type, id }) => type !== 'duplicate' || id === present)
    .map((state) => ({ label: `$(${stateIcon(state)}) ${withoutIcons(state.name)}`, value: state.id }));
  return pickValue(title, choices, present);
}

export function pickPriority(title: string, present: number): Promise<number | undefined> {
  const choices = [1, 2, 3, 4, 0].map((value) => ({ label: priorityName(value), value }));
  return pickValue(title, choices, present);
}

export function pickGrouping(present: Grouping): Promise<Grouping | undefined> {
  const choices = groupingSchema.options.map((value) => ({
    label: value.replace(/^./, (c) => c.toUpperCase()),
    value,
  }));
  return pickValue('Group issues by', choices, present);
}
