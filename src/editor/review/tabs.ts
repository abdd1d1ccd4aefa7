import * as vscode from 'vscode';
import { COMPARE_SCHEME, REVIEW_SCHEME } from '../names';

/** The open tabs that show a staged change, inline or side by side. */
export function reviewTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap((tab) => {
      const { input } = tab;
      const uri =
        input instanceof vscode.TabInputText ? input.uri : input instanceof vscode.TabInputTextDiff && input.modified;
      return uri && [REVIEW_SCHEME, COMPARE_SCHEME].includes(uri.scheme) ? [{ tab, uri }] : [];
    });
}
