import * as vscode from 'vscode';
import { describeJob, type Job } from '../../shell/commands/jobs';
import type { Runner } from '../../shell/commands/runner';
import { labelOf } from './labels';

const REDRAW_MS = 250;

interface BackgroundView {
  update(job: Job, what: 'output' | 'state'): void;
  pick(): Promise<void>;
  dispose(): void;
}

interface Action extends vscode.QuickPickItem {
  run?: () => unknown;
}

/** A status bar item while background commands run, which leads to their output, their pages and a way to stop them. */
export function showBackgroundCommands(runner: Runner): BackgroundView {
  const status = vscode.window.createStatusBarItem('throughline.background', vscode.StatusBarAlignment.Left);
  status.name = 'Throughline Background Commands';
  status.command = 'throughline.showBackgroundCommands';
  let channel: vscode.OutputChannel | undefined;
  let shown: Job | undefined;
  let redraw: NodeJS.Timeout | undefined;

  function drawStatus(): void {
    const running = runner.background().filter((job) => !job.outcome());
    const [first] = running;
    if (!first) return status.hide();
    const [port] = first.ports();
    const one = labelOf(first.request.command, 30) + (port ? ` :${port}` : '');
    status.text = `$(server-process) ${running.length > 1 ? `${running.length} commands` : one}`;
    const label = `Throughline is running in the background: ${running.map((it) => it.request.command).join(', ')}`;
    status.tooltip = label;
    status.accessibilityInformation = { label, role: 'button' };
    status.show();
  }

  // The whole text is replaced, because it is redacted as a whole: a secret can arrive in two pieces.
  function drawOutput(): void {
    redraw = undefined;
    if (!shown) return;
    const ending = shown.outcome() ? `\n[${describeJob(shown)}]\n` : '';
    channel?.replace(`$ ${shown.request.command}\n${shown.peek()}${ending}`);
  }

  function showOutput(job: Job): void {
    channel ??= vscode.window.createOutputChannel('Throughline Command');
    shown = job;
    drawOutput();
    channel.show(true);
  }

  function actionsFor(job: Job): Action[] {
    const description = [labelOf(job.request.command), job.request.folder.name].filter(Boolean).join(' in ');
    return [
      { label: describeJob(job), kind: vscode.QuickPickItemKind.Separator },
      { label: '$(output) Show output', description, run: () => showOutput(job) },
      ...job.ports().map((port) => ({
        label: `$(globe) Open localhost:${port}`,
        description,
        run: () => vscode.env.openExternal(vscode.Uri.parse(`http://localhost:${port}`)),
      })),
      ...(job.outcome() ? [] : [{ label: '$(debug-stop) Stop', description, run: () => job.stop() }]),
    ];
  }

  return {
    update(job, what) {
      if (what === 'state') drawStatus();
      if (job === shown) redraw ??= setTimeout(drawOutput, REDRAW_MS);
    },
    async pick() {
      const actions = runner.background().toReversed().flatMap(actionsFor);
      if (actions.length === 0) {
        void vscode.window.showInformationMessage('The agent has started no background commands in this window.');
        return;
      }
      const chosen = await vscode.window.showQuickPick(actions, {
        title: 'Background commands',
        matchOnDescription: true,
      });
      await chosen?.run?.();
    },
    dispose() {
      shown = undefined;
      status.dispose();
      channel?.dispose();
    },
  };
}
