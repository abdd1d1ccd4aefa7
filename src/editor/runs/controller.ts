import * as vscode from 'vscode';
import { runOptionsOf } from '../../app/options';
import { Failure } from '../../base/failure';
import { committedCommands } from '../../proof/project-commands';
import type { ActiveRun, BacklogHost } from '../../runs/host';
import type { Run, RunOptions } from '../../runs/records';
import { startRun } from '../../runs/run';
import { reportFailure } from '../notify';
import { plainText } from '../text';
import { type Board, createBoard } from './board';
import { runText, showChanges } from './changes';
import { createDecisions, type Decisions } from './decisions';
import { type Following, startFollowing } from './following';
import { backlogHosts } from './hosts';
import type { RunsNeeds } from './needs';
import { editProjectCommands } from './project-commands';
import { askAboutBacklog, askAboutIssue } from './start';

export interface RunsController extends Decisions {
  board: Board;
  following: Following;
  workOnBacklog(): Promise<void>;
  editCommands(): Promise<void>;
  handToAgent(issueId: string): Promise<void>;
  showChanges(workId: string): Promise<void>;
  runText(uri: vscode.Uri): Promise<string>;
  note(workId: string, text: string): Promise<void>;
  dispose(): void;
}

export function createRunsController(needs: RunsNeeds): RunsController {
  const { panel, log, keys } = needs;
  const hosts = backlogHosts(needs);
  const board = createBoard(() => hosts.all(), panel, log);
  const following = startFollowing(needs, () => hosts.all(), board);
  // A run that paused on an expired key goes on as soon as there is a new one.
  const onNewKey = keys.onDidChange(() => {
    board.resumeUnauthorized();
    following.retry();
  });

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

  return {
    board,
    following,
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
    ...createDecisions(needs, board, follow),
    dispose: () => void vscode.Disposable.from(following, board, onNewKey).dispose(),
  };
}
