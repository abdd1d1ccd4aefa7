import * as vscode from 'vscode';
import { describeFailure, unlessNotFound } from '../../base/failure';
import { sleep } from '../../base/waiting';
import { type Issue, parseIdentifier } from '../../linear/issue';
import { groupIssues } from '../../linear/issues/groups';
import type { IssueSession } from '../../linear/issues/session';
import { fold, hasWord, namesIssue, wordsOf } from '../../protocol/word-search';
import { withoutIcons } from '../text';
import { stateIcon } from './views';

// Linear allows 30 searches a minute, so a search waits for a pause in the typing.
const TYPING_PAUSE_MS = 350;
const RESULTS = 25;

type Item = vscode.QuickPickItem & { issue?: Issue };

function itemFor(issue: Issue): Item {
  return {
    issue,
    label: `$(${stateIcon(issue.state)}) ${issue.identifier} ${withoutIcons(issue.title)}`,
    description: withoutIcons([issue.state.name, issue.assignee?.name].filter(Boolean).join(' · ')),
    alwaysShow: true,
  };
}

/** My issues at once, and the whole workspace as the user types words, an identifier or a URL. */
export function findIssue(session: IssueSession, title: string, text = ''): Promise<Issue | undefined> {
  const mine = groupIssues(session.assigned() ?? [], 'state').flatMap(({ issues }) => issues);
  const pick = vscode.window.createQuickPick<Item>();
  pick.title = title;
  pick.placeholder = 'Search all of Linear, or enter an identifier or a URL';
  pick.value = text;
  let typing = new AbortController();
  let searching = Promise.resolve();

  async function search(query: string, signal: AbortSignal): Promise<void> {
    const identifier = parseIdentifier(query);
    const words = wordsOf(query);
    const rank = (issue: Issue): number => (namesIssue(words, issue.identifier) ? 0 : 1);
    const near = mine.filter((issue) =>
      identifier
        ? issue.identifier === identifier
        : words.every((word) => hasWord(fold(`${issue.identifier} ${issue.title}`), word)),
    );
    pick.items = near.sort((a, b) => rank(a) - rank(b)).map(itemFor);
    pick.busy = query.length > 1 && !(identifier && near.length);
    if (!pick.busy) return;
    let more: Item[];
    try {
      await sleep(TYPING_PAUSE_MS, signal);
      // "utf-8" looks like an identifier too, so one that names no issue is searched for as words.
      const named = identifier && (await unlessNotFound(session.tracker.issue(identifier, signal)));
      const found = named ? [named] : await session.tracker.searchIssues(identifier ?? query, RESULTS, signal);
      more = found.filter(({ id }) => !near.some((issue) => issue.id === id)).map(itemFor);
      if (!near.length && !found.length) more = [{ label: 'No issue matches', alwaysShow: true }];
    } catch (error) {
      more = [{ label: `$(warning) ${withoutIcons(describeFailure(error).message)}`, alwaysShow: true }];
    }
    if (signal.aborted) return;
    const active = pick.activeItems;
    pick.items = [...pick.items, ...more];
    if (active.length && near.length) pick.activeItems = active;
    pick.busy = false;
  }

  function onType(): void {
    typing.abort();
    typing = new AbortController();
    searching = search(pick.value.trim(), typing.signal);
  }

  return new Promise((resolve) => {
    pick.onDidChangeValue(onType);
    pick.onDidAccept(async () => {
      const identifier = parseIdentifier(pick.value);
      let issue = pick.selectedItems[0]?.issue;
      // Paste and Enter must not open whichever row was there before the answer came.
      if (identifier && (pick.busy || !pick.items.some((item) => item.issue === issue))) {
        await searching;
        const matches = pick.items.flatMap((item) => item.issue ?? []);
        issue = matches.length === 1 ? matches[0] : undefined;
      }
      if (!issue) return;
      resolve(issue);
      pick.hide();
    });
    pick.onDidHide(() => {
      typing.abort();
      resolve(undefined);
      pick.dispose();
    });
    onType();
    pick.show();
  });
}
