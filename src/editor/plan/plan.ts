import * as vscode from 'vscode';
import type { App } from '../../app/app';
import type { Feature } from '../commands';

export function startPlanning(app: App): Feature<'planning'> & { stop(): void } {
  let running: { stop: AbortController; ended: Promise<unknown> } | undefined;
  const stop = (): void => running?.stop.abort();

  /** A new plan takes over from the one under way, whose preview may be out of sight. What that had confirmed is kept. */
  async function planProject(target: unknown): Promise<void> {
    stop();
    const before = running?.ended;
    const controller = new AbortController();
    const work = Promise.all([import('./flow'), before]).then(([{ planFromSpec }]) =>
      planFromSpec(app, target instanceof vscode.Uri ? target : undefined, controller.signal),
    );
    running = { stop: controller, ended: work.catch(() => undefined) };
    await work;
  }

  async function newSpec(): Promise<void> {
    const { SPEC_TEMPLATE } = await import('../../plan/spec/template');
    // Not XML, in which an editor would flag the bare & and < that a spec may hold.
    const document = await vscode.workspace.openTextDocument({ language: 'markdown', content: SPEC_TEMPLATE });
    await vscode.window.showTextDocument(document);
  }

  return { commands: { planProject, newSpec }, stop, dispose: stop };
}
