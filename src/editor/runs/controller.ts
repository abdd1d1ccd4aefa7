import * as vscode from 'vscode';
import type { App } from '../../app/app';
import { runOptionsOf } from '../../app/options';
import { Failure } from '../../base/failure';
import { committedCommands } from '../../proof/project-commands';
import type { AttemptAction } from '../../protocol/runs';
import type { ActiveRun, BacklogHost } from '../../runs/host';
import type { Run, RunOptions } from '../../runs/records';
import { startRun } from '../../runs/run';
import { approve, checkOut, discard, sendBack } from '../../runs/working/review';
import type { Keys } from '../connections/keys';
import type { Issues } from '../issues/issues';
import type { Log } from '../log';
import { reportFailure } from '../notify';
import type { Panel } from '../panel';
import { plainText } from '../text';
import { type Board, createBoard } from './board';
import { runText, showChanges } from './changes';
import { backlogHosts } from './hosts';
import { editProjectCommands } from './project-commands';
import { askAboutBacklog, askAboutIssue } from './start';

export interface RunsNeeds extends App {
  keys: Keys;
  issues: Pick<Issues, 'pick'>;
  panel: Panel;
  log: Log;
}

export interface RunsController {
  board: Board;
  workOnBacklog(): Promise<void>;
  editCommands(): Promise<void>;
  handToAgent(issueId: string): Promise<void>;
  showChanges(workId: string): Promise<void>;
  runText(uri: vscode.Uri): Promise<string>;
  note(workId: string, text: string): Promise<void>;
  decide(workId: string, action: AttemptAction): Promise<void>;
  dispose(): void;
}

const confirm = async (question: string, detail: string, yes: string): Promise<boolean> =>
  (await vscode.window.showInformationMessage(question, { modal: true, detail }, yes)) === yes;

const busy = <T>(title: string, active: () => Promise<T>): Thenable<T> =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, active);

export function createRunsController(needs: RunsNeeds): RunsController {
  const { panel, log, keys } = needs;
  const hosts = backlogHosts(needs);
  const board = createBoard(() => hosts.all(), panel, log);
  // A run that paused on an expired key goes on as soon as there is a new one.
  const onNewKey = keys.onDidChange(() => board.resumeUnauthorized());

  async function follow(run: ActiveRun): Promise<void> {
    board.adopt(run);
    await Promise.all([board.open(undefined), panel.reveal('runs')]);
  }

  async function start(host: BacklogHost, options: RunOptions): Promise<void> {
    const run = startRun(host, options, board.listener);
    await follow(run);
    run.ended.then((ended) => afterRun(host, options, ended)).catch((error: unknown) => reportFailure(error, log));
  }

  let isAsking = false;
  /** A second click, while the first is being asked about, starts nothing. */
  async function askAndStart(ask: typeof askAboutBacklog): Promise<void> {
    if (isAsking) return;
    isAsking = true;
    try {
      const host = await hosts.choose();
      const options = host && (await ask(host, runOptionsOf(needs)));
      if (options) await start(host, options);
    } finally {
      isAsking = false;
    }
  }

  async function afterRun(host: BacklogHost, options: RunOptions, { ending, base }: Run): Promise<void> {
    const message = ending?.message ?? '';
    log.info(`A run ended: ${message}`);
    if (ending?.failure?.code === 'no_check_command') {
      await editProjectCommands(host, base?.commit);
      const { checks, problem } = await committedCommands(host, base?.commit);
      if (checks.length > 0 && !problem) await start(host, options);
    } else if (!panel.visible && (await vscode.window.showInformationMessage(plainText(message), 'Show run'))) {
      await panel.reveal('runs');
    }
  }

  const actions: Record<AttemptAction, (found: ReturnType<Board['find']>) => Promise<void>> = {
    async approve({ host, attempt }) {
      const detail = `${attempt.branch} is merged into the branch that you have checked out.`;
      if (!attempt.mergesInto && !(await confirm(`Merge ${attempt.issue.identifier}?`, detail, 'Merge'))) return;
      await busy(`Merging ${attempt.issue.identifier}`, () => approve(host, attempt.id, board.listener));
      if (attempt.mergesInto) await board.open(undefined);
    },
    async check_out({ host, attempt }) {
      await checkOut(host, attempt.id);
      vscode.window.setStatusBarMessage(`$(git-branch) Switched to ${attempt.branch}`, 4_000);
    },
    async send_back({ host, attempt }) {
      const title = `Send ${attempt.issue.identifier} back`;
      const note = await vscode.window.showInputBox({ title, prompt: 'What should change?', ignoreFocusOut: true });
      if (note !== undefined) await follow(await sendBack(host, attempt.id, note, board.listener));
    },
    async discard({ host, attempt }) {
      const detail = `The branch ${attempt.branch} is deleted, and the issue goes back to the backlog.`;
      if (await confirm(`Discard the work on ${attempt.issue.identifier}?`, detail, 'Discard'))
        await discard(host, attempt.id);
    },
  };

  return {
    board,
    workOnBacklog: () => askAndStart(askAboutBacklog),
    async editCommands() {
      const host = await hosts.choose();
      if (host) await editProjectCommands(host);
    },
    handToAgent: (issue) => askAndStart((host, options) => askAboutIssue(host, options, issue)),
    async showChanges(id) {
      const { host, attempt } = board.find(id);
      await showChanges(host, attempt);
    },
    runText: (uri) => runText(hosts.all(), uri),
    async note(id, text) {
      const run = board.active(board.find(id).attempt.runId);
      if (!run) throw new Failure('refused', 'The run has ended. Send the issue back with your note instead.');
      await run.note(id, text);
      panel.emit({ type: 'noteSent', text });
    },
    decide: (id, action) => actions[action](board.find(id)).finally(() => board.refresh()),
    dispose: () => void vscode.Disposable.from(board, onNewKey).dispose(),
  };
}
