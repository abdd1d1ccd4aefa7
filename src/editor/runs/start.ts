import * as vscode from 'vscode';
import { dollars, plural } from '../../base/text';
import type { Base } from '../../git/bases';
import { priorityName } from '../../linear/issue';
import { committedCommands } from '../../proof/project-commands';
import type { BacklogHost } from '../../runs/host';
import type { RunOptions } from '../../runs/records';
import { openBacklog } from '../../runs/backlog';
import { askingOnce } from '../../runs/context';
import { findBase, integrationTip } from '../../runs/scheduling/branches';
import { type Preview, previewRun } from '../../runs/scheduling/preview';
import { integrationOf } from '../../runs/scheduling/readiness';
import { scopeText } from '../../runs/scheduling/scope';
import { baseText } from '../../runs/text';
import { withoutIcons } from '../text';
import { chooseScope } from './choose-scope';
import { editProjectCommands } from './project-commands';

// What the user sees and decides before a run spends anything. Each gives the run's options, or undefined if they decline.

const CHANGE_SCOPE = 'Change teams, projects or labels';
const CHANGE_COMMANDS = 'Change commands';

/** Shows progress that can be cancelled, and then gives undefined. */
function looking<T>(title: string, look: (signal: AbortSignal) => Promise<T>): Thenable<T | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (_, token) => {
    const cancelled = new AbortController();
    token.onCancellationRequested(() => cancelled.abort());
    return look(cancelled.signal).catch((error: unknown) => {
      if (!cancelled.signal.aborted) throw error;
      return undefined;
    });
  });
}

export async function askAboutBacklog(host: BacklogHost, options: RunOptions): Promise<RunOptions | undefined> {
  let asksScope = !(await host.folder.read()) && !(await host.scope.read());
  for (; ; asksScope = true) {
    if (asksScope) {
      const mine = await looking('Reading your issues', async (signal) =>
        (await host.tracker()).assignedIssues(signal),
      );
      if (!mine || !(await chooseScope(host, mine))) return undefined;
    }
    const preview = await looking('Looking at the backlog', (signal) => previewRun(host, options, signal));
    const ticked = preview && (await tickIssues(preview, options));
    if (ticked === CHANGE_SCOPE) continue;
    if (!preview || !ticked) return undefined;

    const { base, project, scope } = preview;
    const question = ticked.length > 0 ? `Work on ${plural(ticked.length, 'issue')}?` : 'Look for regressions?';
    const lines = [...(ticked.length > 0 ? [] : ['No issue will be taken.']), capsText(options)];
    return (await confirmStart(host, question, base, project?.branch, lines))
      ? { ...options, scope, ticked }
      : undefined;
  }
}

export async function askAboutIssue(
  host: BacklogHost,
  options: RunOptions,
  reference: string,
): Promise<RunOptions | undefined> {
  const found = await looking('Looking at the repository', async (signal) => {
    const linear = askingOnce(host, signal);
    const [issue, backlog, base] = await Promise.all([
      linear((tracker) => tracker.issueDetail(reference, signal)),
      openBacklog(host, options, linear),
      host.git().then((git) => git && findBase(git, options.base, signal)),
    ]);
    return { issue, base, integration: integrationOf(backlog, issue) };
  });
  if (!found) return undefined;
  const { issue, base, integration } = found;
  const cap = `Spends at most ${dollars(Math.min(options.caps.issueUsd, options.caps.runUsd))}.`;
  const isAgreed = await confirmStart(host, `Hand ${issue.identifier} to the agent?`, base, integration, [cap]);
  return isAgreed ? { ...options, issue: issue.id } : undefined;
}

const capsText = ({ caps }: RunOptions): string =>
  `Spends at most ${dollars(caps.issueUsd)} an issue and ${dollars(caps.runUsd)} in all.`;

/** The ids of the ticked issues. A planned project's run may have none, since it also looks for regressions. */
async function tickIssues(preview: Preview, options: RunOptions): Promise<string[] | typeof CHANGE_SCOPE | undefined> {
  const { ready, blocked, base, project, scope } = preview;
  const whose = project?.name ?? (scope ? scopeText(scope) : '');
  const items = [...ready.map((issue) => ({ issue, obstacle: '' })), ...blocked].map(({ issue, obstacle }) => ({
    id: issue.id,
    label: withoutIcons(`${issue.identifier} ${issue.title}`),
    description: obstacle || (issue.priority ? priorityName(issue.priority) : ''),
  }));
  if (items.length === 0) {
    const detail = `A run takes your unstarted issues with ${whose}, once nothing blocks them.`;
    return project
      ? []
      : vscode.window.showInformationMessage('No issue is ready.', { modal: true, detail }, CHANGE_SCOPE);
  }

  const pick = Object.assign(vscode.window.createQuickPick<(typeof items)[number]>(), {
    title: withoutIcons(`Work on the backlog: ${whose}`),
    placeholder: `${base?.commit ? `From ${base.name}. ` : ''}${capsText(options)}`,
    buttons: project ? [] : [{ iconPath: new vscode.ThemeIcon('filter'), tooltip: CHANGE_SCOPE }],
    canSelectMany: true,
    ignoreFocusOut: true,
    items,
    selectedItems: items,
  });
  return new Promise<string[] | typeof CHANGE_SCOPE | undefined>((resolve) => {
    pick.onDidAccept(() => (project ?? pick.selectedItems[0]) && resolve(pick.selectedItems.map(({ id }) => id)));
    pick.onDidTriggerButton(() => resolve(CHANGE_SCOPE));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  }).finally(() => pick.dispose());
}

/** Shows where the work starts and the commands that will judge it, which can be changed here. */
async function confirmStart(
  host: BacklogHost,
  question: string,
  base: Base | undefined,
  integration: string | undefined,
  more: string[],
): Promise<boolean> {
  const git = await host.git();
  const tip = git && (await integrationTip({ git, push: false }, integration));
  const isMerged = git && tip && base?.commit && (await git.contains(base.commit, tip));
  const commit = isMerged ? base.commit : (tip ?? base?.commit);
  const from = [tip && integration, base?.commit && baseText(base)].filter(Boolean).join(' and ');
  for (;;) {
    const commands = commit ? await committedCommands(host, commit) : undefined;
    const checks = commands?.checks.join('; ') || 'none found';
    const detail = [
      [`Starts from ${from || 'nothing yet'}, on a branch of its own, and updates Linear.`, base?.remark]
        .filter(Boolean)
        .join(' '),
      commands &&
        [`Set-up: ${commands.setUp ?? 'none'}`, `Checks: ${checks}`, commands.problem].filter(Boolean).join('\n'),
      more.join(' '),
    ].filter(Boolean);
    const choices = ['Start', ...(commands ? [CHANGE_COMMANDS] : [])];
    const options = { modal: true, detail: host.secrets.redact(detail.join('\n\n')) };
    const choice = await vscode.window.showInformationMessage(question, options, ...choices);
    if (choice !== CHANGE_COMMANDS) return choice === 'Start';
    await editProjectCommands(host, commit);
  }
}
