import * as vscode from 'vscode';
import type { ApprovalRequest, Consent } from '../../agent/approval';
import { Failure } from '../../base/failure';
import { type CheckResult, CHECKS_FOLDER, type SavedCheck } from '../../browser/checks/check';
import { explainResult, prepareSuite, reportOf, summarise } from '../../browser/checks/suite';
import type { BrowserSetup } from '../../browser/checks/toolbox';
import { CHECK_SETUP, type Remedy } from '../notify';
import { uriOf } from '../workspace';

/** Replays saved checks as the editor's own tests, so a failure is shown on its step in the check's file. */
export function createCheckRuns(setup: BrowserSetup): { runAll(): Promise<void>; dispose(): void } {
  // Made on first use, since it adds the Testing view to the activity bar.
  let controller: vscode.TestController | undefined;

  function createController(): vscode.TestController {
    const created = vscode.tests.createTestController('throughline.browserChecks', 'Browser checks');
    created.createRunProfile('Replay', vscode.TestRunProfileKind.Run, replay, true);
    return created;
  }

  async function replay(request: vscode.TestRunRequest): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Failure('refused', 'Checks start the app, so trust this folder first.');
    const all = await setup.savedChecks();
    if (all.length === 0) {
      controller?.items.replace([]);
      const message = `There are no checks in ${CHECKS_FOLDER}. Ask the agent to try a page and save it as a check.`;
      return void vscode.window.showInformationMessage(message);
    }
    const tests = (controller ??= createController());
    const items = all.map((saved) => ({
      saved,
      item: tests.items.get(saved.file) ?? tests.createTestItem(saved.file, saved.name, uriOf(saved.file)),
    }));
    tests.items.replace(items.map(({ item }) => item));
    const chosen = items.filter(
      ({ item }) => (request.include?.includes(item) ?? true) && !request.exclude?.includes(item),
    );

    const suite = await prepareSuite(
      chosen.map(({ saved }) => saved),
      setup,
    );
    const consent = suite.approval && (await ask(suite.approval));
    if (suite.approval && !consent) return;

    const run = tests.createTestRun(request, 'Browser checks', false);
    const stop = new AbortController();
    run.token.onCancellationRequested(() => stop.abort());
    const results: CheckResult[] = [];
    try {
      for (const { item } of chosen) run.enqueued(item);
      for (const { saved, item } of chosen) {
        run.started(item);
        const began = Date.now();
        const replaying = suite.replay(saved, consent, stop.signal);
        vscode.window.setStatusBarMessage(
          `$(sync~spin) Replaying ${saved.name}`,
          replaying.catch(() => undefined),
        );
        const result = await replaying;
        run.appendOutput(forTerminal(reportOf(saved.name, result, setup.secrets.redact)));
        results.push(result);
        if (result.outcome === 'passed') run.passed(item, Date.now() - began);
        else
          run[result.outcome === 'failed' ? 'failed' : 'errored'](
            item,
            await messageFor(saved, result),
            Date.now() - began,
          );
      }
      announce(results);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      run.end();
    }
  }

  async function messageFor({ file }: SavedCheck, result: CheckResult): Promise<vscode.TestMessage> {
    const { lineOfStep } = await import('../../browser/checks/check-format');
    const source = result.step === undefined ? undefined : await setup.workspace.read(file);
    const line = source && result.step ? lineOfStep(source.text, result.step) : 0;
    const message = new vscode.TestMessage(explainResult(result, setup.secrets.redact));
    message.location = new vscode.Location(uriOf(file), new vscode.Position(line, 0));
    return message;
  }

  return { runAll: () => replay(new vscode.TestRunRequest()), dispose: () => controller?.dispose() };
}

async function ask({ title, fields, choices, caution }: ApprovalRequest): Promise<Consent | undefined> {
  const detail = [...fields.map(({ label, value }) => `${label}: ${value}`), ...(caution ? [caution] : [])].join(
    '\n\n',
  );
  const buttons = choices.map(({ id, label }) => ({ id, title: label }));
  const chosen = await vscode.window.showInformationMessage(title, { modal: true, detail }, ...buttons);
  return chosen && { choice: chosen.id, values: {} };
}

/** Pages and servers wrote some of this, and must not steer the terminal. */
function forTerminal(text: string): string {
  return `${text}\n`.replace(/[^\P{Cc}\n\t]/gu, '').replaceAll('\n', '\r\n');
}

function announce(results: CheckResult[]): void {
  const summary = `Browser checks: ${summarise(results)}.`;
  if (results.every(({ outcome }) => outcome === 'passed')) return void vscode.window.showInformationMessage(summary);
  const show: Remedy = { title: 'Show results', command: ['testing.showMostRecentOutput'] };
  const couldNotRun = results.some(({ outcome }) => outcome === 'not_run');
  void vscode.window
    .showWarningMessage(summary, show, ...(couldNotRun ? [CHECK_SETUP] : []))
    .then((chosen) => chosen && vscode.commands.executeCommand(...chosen.command));
}
