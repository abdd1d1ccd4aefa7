import * as vscode from 'vscode';
import type { App } from '../../app/app';
import { runOptionsOf } from '../../app/options';
import { Failure } from '../../base/failure';
import { dollars, plural } from '../../base/text';
import type { ActiveRun, BacklogHost } from '../../runs/host';
import type { RunEnding, RunOptions } from '../../runs/records';
import { startRun } from '../../runs/run';
import { listReady } from '../../runs/scheduling/pick';
import type { Keys } from '../connections/keys';
import type { GitHubFeature } from '../github/github';
import type { Issues } from '../issues/issues';
import type { Log } from '../log';
import { reportFailure } from '../notify';
import type { Panel } from '../panel';
import { plainText } from '../text';
import { type Board, createBoard } from './board';
import { runText, showChanges } from './changes';
import { createDecisions, type Decisions } from './decisions';
import { busy, confirm } from './dialogs';
import { type Following, startFollowing } from './following';
import { backlogHosts } from './hosts';
import { commandsIn, editProjectCommands } from './project-commands';

const MAX_NAMED = 8;

export interface RunsNeeds extends App {
  keys: Keys;
  issues: Pick<Issues, 'pick'>;
  github: () => Promise<Pick<GitHubFeature, 'propose' | 'refresh'>>;
  panel: Panel;
  log: Log;
}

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
  const onNewKey = keys.onDidChange(() => (board.resumeUnauthorized(), following.retry()));

  async function follow(run: ActiveRun): Promise<void> {
    board.adopt(run);
    await Promise.all([board.open(undefined), panel.reveal('runs')]);
  }

  async function start(host: BacklogHost, options: RunOptions): Promise<void> {
    const run = startRun(host, options, board.listener);
    await follow(run);
    run.ended
      .then(({ ending }) => afterRun(host, options, ending))
      .catch((error: unknown) => reportFailure(error, log));
  }

  async function afterRun(host: BacklogHost, options: RunOptions, ending: RunEnding | undefined): Promise<void> {
    const message = ending?.message ?? '';
    log.info(`A run ended: ${message}`);
    if (ending?.failure?.code === 'no_check_command') {
      await editProjectCommands(host);
      const { checks, problem } = await commandsIn(host);
      if (checks.length > 0 && !problem) await start(host, options);
    } else if (!panel.visible && (await vscode.window.showInformationMessage(plainText(message), 'Show run'))) {
      await panel.reveal('runs');
    }
  }

  return {
    board,
    following,
    async workOnBacklog() {
      const host = await hosts.choose();
      if (!host) return;
      const options = runOptionsOf(needs);
      const ready = await busy('Looking at the backlog', () => listReady(host, options, new AbortController().signal));
      const named = ready.slice(0, MAX_NAMED).map(({ identifier, title }) => `${identifier} ${title}`);
      const detail = [
        ready.length > 0
          ? [`${plural(ready.length, 'issue')} ready now:`, ...named].join('\n')
          : 'No issue is ready, but a run also looks for regressions.',
        `It works on branches of its own, updates Linear, and spends at most ${dollars(options.caps.issueUsd)} an issue and ${dollars(options.caps.runUsd)} in all.`,
      ];
      if (await confirm('Work on the backlog?', detail.join('\n\n'), 'Start')) await start(host, options);
    },
    async editCommands() {
      const host = await hosts.choose();
      if (host) await editProjectCommands(host);
    },
    async handToAgent(issue) {
      const host = await hosts.choose();
      if (host) await start(host, { ...runOptionsOf(needs), issue });
    },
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
