import { basename } from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../../base/paths';
import { shorten } from '../../base/text';
import { createQueue } from '../../base/waiting';
import type { Repository } from '../../git/repository';
import { findRepositories } from '../../git/repository';
import type { Issue } from '../../linear/issue';
import { issueOfBranch, type Started, type StartQuestions, startWork } from '../../linear/issues/start-work';
import { confirm } from '../dialogs';
import type { Log } from '../log';
import type { Show } from '../show';
import { plainText, withoutIcons } from '../text';
import { realPathOf, trustedFolders } from '../workspace';
import type { Linear, LinearEvent } from './connection';
import { unsavedFiles } from './unsaved-files';
import { stateIcon } from './views';

/** None in an untrusted workspace, where a repository's configuration could make git run a program. */
async function workspaceRepositories(): Promise<Repository[]> {
  return findRepositories(trustedFolders().map(({ uri }) => uri.fsPath));
}

const questions: StartQuestions = {
  whetherToStart: (question, effects) => confirm(plainText(question), effects.join('\n'), 'Start work', true),
  async whichRepository(repositories) {
    const items = repositories.map((it) => ({ label: withoutIcons(basename(it.root)), description: it.root, it }));
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Which repository gets the branch?' }))?.it;
  },
  async whatOfUncommittedWork(branch) {
    const items = [
      { label: 'Bring my changes along', detail: `They stay uncommitted, on ${branch}.`, answer: 'bring' as const },
      { label: 'Stash my changes', detail: 'Get them back with “Git: Pop Stash”.', answer: 'stash' as const },
    ];
    const isTyping = vscode.workspace.textDocuments.some(({ isDirty, isUntitled }) => isDirty && !isUntitled);
    const placeHolder = `You have uncommitted changes${isTyping ? '. Unsaved files are saved first' : ''}`;
    return (await vscode.window.showQuickPick(items, { placeHolder }))?.answer;
  },
};

function report({ issue, state, branch, waiting }: Started): string {
  const from = branch?.base ? ` from ${branch.base}` : '';
  const where = branch?.how === 'created' ? `on a new branch${from}` : 'on its branch';
  const noBranch = vscode.workspace.isTrusted ? 'no git repository is open' : 'the workspace is not trusted';
  return [
    `Started ${issue.identifier} ${branch ? where : `without a branch, since ${noBranch}`}.`,
    branch?.stashed && 'Your changes are stashed.',
    branch?.keptOn && `The commits of the detached HEAD are on the branch ${branch.keptOn}.`,
    waiting && `${waiting.message} The ${state ? `move to ${state.name}` : 'change'} is saved and will be sent.`,
    !state && `It stays in ${issue.state.name}, since its team’s states could not be read.`,
  ]
    .filter(Boolean)
    .join(' ');
}

interface Branch {
  startWork(reference: string): Promise<void>;
  dispose(): void;
}

/** Starting work, and the status bar item for the issue of the checked-out branch. */
export function startBranch(linear: Linear, show: Show, log: Log): Branch {
  const item = vscode.window.createStatusBarItem('throughline.issue', vscode.StatusBarAlignment.Left, 100);
  item.name = 'Linear issue of this branch';
  const inTurn = createQueue();
  const starting = new Set<string>();
  let repositories: Repository[] = [];
  let stopWatching: (() => void)[] = [];
  let found: { branch: string | undefined; issue: Issue | undefined; isListed?: boolean } | undefined;

  const enqueue = (task: () => Promise<void>): void => void inTurn(task).catch((error: unknown) => log.error(error));

  function paint(): void {
    const issue = found?.issue && linear.current?.withUnsentChanges(found.issue);
    show({ branchIssueId: issue?.id });
    if (!issue) return item.hide();
    const label = `${issue.identifier} ${issue.title}, ${issue.state.name}`;
    item.text = `$(${stateIcon(issue.state)}) ${issue.identifier} ${withoutIcons(shorten(issue.title, 24))}`;
    item.tooltip = label;
    item.accessibilityInformation = { label, role: 'button' };
    item.command = { title: 'Open issue', command: 'throughline.openIssue', arguments: [issue.id] };
    item.show();
  }

  async function lookUp(): Promise<void> {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const file = uri && realPathOf(uri);
    const holding = repositories.filter(({ root }) => file && isWithin(root, file));
    const repository = holding.sort((a, b) => b.root.length - a.root.length)[0] ?? repositories[0];
    const session = linear.current;
    const branch = session && (await repository?.currentBranch());
    if (found && found.branch === branch) return;
    found = undefined;
    paint();
    const issue = session && branch ? await issueOfBranch(session, branch) : undefined;
    found = { branch, issue, isListed: issue && session?.listed(issue.id) !== undefined };
    paint();
  }

  async function discover(): Promise<void> {
    repositories = await workspaceRepositories();
    for (const stop of stopWatching) stop();
    stopWatching = repositories.map((repository) => repository.watchBranch(() => enqueue(lookUp)));
    await lookUp();
  }

  function follow(event: LinearEvent): void {
    if (event.type === 'replaced') found = undefined;
    if (found?.issue) {
      const listed = linear.current?.listed(found.issue.id);
      const written = event.type === 'sent' && event.issue?.id === found.issue.id ? event.issue : undefined;
      // An issue that has left the list was closed or reassigned, so the copy here is out of date.
      const hasLeft = found.isListed && !listed && !written;
      found = hasLeft
        ? undefined
        : { ...found, issue: written ?? listed ?? found.issue, isListed: listed !== undefined };
    }
    if (!found && event.type !== 'changed') enqueue(lookUp);
    paint();
  }

  const subscriptions = vscode.Disposable.from(
    item,
    linear.onEvent(follow),
    vscode.workspace.onDidChangeWorkspaceFolders(() => enqueue(discover)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => enqueue(discover)),
    vscode.window.onDidChangeActiveTextEditor((editor) => editor && repositories.length > 1 && enqueue(lookUp)),
  );
  paint();
  enqueue(discover);

  return {
    async startWork(reference) {
      if (starting.has(reference)) return;
      starting.add(reference);
      try {
        const started = await vscode.window.withProgress(
          { location: vscode.ProgressLocation.Window, title: 'Starting work' },
          async () =>
            startWork(await linear.session(), reference, await workspaceRepositories(), questions, unsavedFiles),
        );
        if (started) void vscode.window.showInformationMessage(plainText(report(started)));
      } finally {
        starting.delete(reference);
        enqueue(discover);
      }
    },
    dispose() {
      for (const stop of stopWatching) stop();
      subscriptions.dispose();
    },
  };
}
