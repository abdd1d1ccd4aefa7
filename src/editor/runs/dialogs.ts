import * as vscode from 'vscode';

const MAX_LISTED = 8;

export async function confirm(question: string, detail: string, yes: string, isRisky = false): Promise<boolean> {
  const options = { modal: true, detail };
  const answer = isRisky
    ? vscode.window.showWarningMessage(question, options, yes)
    : vscode.window.showInformationMessage(question, options, yes);
  return (await answer) === yes;
}

export const busy = <T>(title: string, active: () => Promise<T>): Thenable<T> =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, active);

/** For a dialog. Nothing, if there are no items. */
export function listed(heading: string, items: string[]): string {
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return items.length > 0 ? [heading, ...items.slice(0, MAX_LISTED).map((it) => `• ${it}`), ...more].join('\n') : '';
}
