import * as vscode from 'vscode';

const MAX_LISTED = 8;

/** Asks in a modal dialog, which is drawn as a warning if `isRisky`. */
export async function confirm(question: string, detail: string, yes: string, isRisky = false): Promise<boolean> {
  const options = { modal: true, detail };
  const answer = isRisky
    ? vscode.window.showWarningMessage(question, options, yes)
    : vscode.window.showInformationMessage(question, options, yes);
  return (await answer) === yes;
}

/** Shows a notification until the task ends. */
export const busy = <T>(title: string, task: () => Promise<T>): Thenable<T> =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, task);

/** A bulleted list for a dialog. Empty if there are no items. */
export function listed(heading: string, items: string[]): string {
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return items.length > 0 ? [heading, ...items.slice(0, MAX_LISTED).map((it) => `• ${it}`), ...more].join('\n') : '';
}
