import * as vscode from 'vscode';
import type { App } from '../../app/app';
import { plannerOf } from '../../app/options';
import { Failure } from '../../base/failure';
import { untilAborted } from '../../base/waiting';
import type { Project } from '../../linear/project';
import { createPlan } from '../../plan/create';
import { draftPlan } from '../../plan/draft';
import type { Created, Planner, PlanProgress, PlanRequest } from '../../plan/planner';
import { openProjectFolder } from '../../plan/project-folder';
import { createdSummary, planHeadline } from '../../plan/text';
import { plainText } from '../text';
import { checkFolders, chooseFolder, chooseSpec, chooseTeam, loadSpec } from './choose';
import { preview } from './preview';

const OPEN = 'Open in Linear';
const RESUME = 'Plan the same spec again to finish: nothing will be created twice.';

export async function planFromSpec(app: App, given: vscode.Uri | undefined, signal: AbortSignal): Promise<void> {
  try {
    checkFolders();
    const uri = given ?? (await chooseSpec());
    const spec = await loadSpec(uri);
    const planner = plannerOf(app, openProjectFolder(await chooseFolder(uri)));
    const request = {
      spec,
      team: app.credentials.defaultTeam,
      pickTeam: chooseTeam,
      issueCount: app.setting('plan.issueCount'),
    };
    await plan(planner, request, signal);
  } catch (error) {
    if (!signal.aborted && !(error instanceof vscode.CancellationError)) throw error;
  }
}

async function plan(means: Omit<Planner, 'onProgress'>, request: PlanRequest, signal: AbortSignal): Promise<void> {
  const draft = await showingProgress(signal, (onProgress, stop) => draftPlan({ ...means, onProgress }, request, stop));
  const again = (): Promise<void> => plan(means, { ...request, team: draft.team?.id, again: true }, signal);
  if (draft.isUpToDate && draft.issues.length === 0) {
    const offer = draft.isByModel ? ['Look for missing issues'] : [];
    const told = tell([`${planHeadline(draft)}.`, ...draft.remarks], draft.project, offer);
    return (await untilAborted(told, signal)) ? again() : undefined;
  }
  const chosen = await preview(draft, signal);
  if (chosen === 'again') return again();
  if (!chosen || signal.aborted) return;
  try {
    void announce(
      await showingProgress(signal, (onProgress, stop) => createPlan({ ...means, onProgress }, draft, chosen, stop)),
    );
  } catch (error) {
    if (error instanceof vscode.CancellationError) return void vscode.window.showWarningMessage(`Stopped. ${RESUME}`);
    if (!(error instanceof Failure) || !error.info.service) throw error;
    const { kind, message, ...details } = error.info;
    throw new Failure(kind, `${message} ${RESUME}`, details);
  }
}

/** Cancel, like the Stop command, ends the task with a `CancellationError`. */
async function showingProgress<T>(
  signal: AbortSignal,
  task: (onProgress: (progress: PlanProgress) => void, stop: AbortSignal) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: 'Planning', cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    const stop = AbortSignal.any([signal, cancel.signal]);
    let shown = 0;
    try {
      return await task(({ text, done, total }) => {
        const percent = done && total ? (100 * done) / total : shown;
        progress.report({ message: plainText(text), increment: percent - shown || undefined });
        shown = percent;
      }, stop);
    } catch (error) {
      throw stop.aborted ? new vscode.CancellationError() : error;
    }
  });
}

function announce(created: Created): Promise<unknown> {
  return tell([createdSummary(created), ...created.remarks], created.project);
}

/** Says it with a button that opens the project, and gives which of the `other` buttons was pressed. */
async function tell(
  sentences: string[],
  project: Project | undefined,
  other: string[] = [],
): Promise<string | undefined> {
  const url = project?.url ?? '';
  const buttons = [...(/^https?:/.test(url) ? [OPEN] : []), ...other];
  const chosen = await vscode.window.showInformationMessage(plainText(sentences.join(' ')), ...buttons);
  if (chosen !== OPEN) return chosen;
  await vscode.env.openExternal(vscode.Uri.parse(url));
  return undefined;
}
