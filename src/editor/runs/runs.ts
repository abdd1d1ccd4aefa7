import * as vscode from 'vscode';
import { needsWatching, type PullRequest } from '../../github/records';
import { runIntentSchema } from '../../protocol/runs';
import type { Feature } from '../commands';
import type { RunsController } from './controller';
import type { RunsNeeds } from './needs';

export interface RunsFeature extends Feature<'runs'> {
  runText(uri: vscode.Uri): Promise<string>;
  /** Looks after those of the pull requests that a run opened. */
  follow(pulls: PullRequest[]): Promise<void>;
  stop(): Promise<void>;
  close(): Promise<void>;
}

/** The Runs tab and its commands. All that they do loads on first use. */
export function startRuns(needs: RunsNeeds): RunsFeature {
  const { panel } = needs;
  let loading: Promise<RunsController> | undefined;
  const load = (): Promise<RunsController> =>
    (loading ??= import('./controller').then(({ createRunsController }) => createRunsController(needs)));

  panel.update({ runs: undefined, attempt: undefined, workTranscript: { items: [], earlier: 0 }, workLive: undefined });
  panel.handle(runIntentSchema, {
    watchRuns: async ({ on }) => (await (on ? load() : loading))?.board.watch(on),
    workOnBacklog: async () => (await load()).workOnBacklog(),
    handToAgent: async ({ id }) => (await load()).handToAgent(id),
    planFromSpec: () => vscode.commands.executeCommand('throughline.planProject'),
    steerRun: async ({ id, action }) => (await load()).board.active(id)?.[action](),
    showWork: async ({ id }) => (await load()).board.open(id),
    showEarlierWork: async () => (await load()).board.showEarlier(),
    showWorkChanges: async ({ id }) => (await load()).showChanges(id),
    noteWork: async ({ id, text }) => (await load()).note(id, text),
    decideWork: async ({ id, action }) => (await load()).decide(id, action),
    deliverProject: async ({ id }) => (await load()).deliverProject(id),
  });

  const stopAll = async (): Promise<void> => (await loading)?.board.stopAll();
  return {
    commands: {
      workOnBacklog: async () => (await load()).workOnBacklog(),
      projectCommands: async () => (await load()).editCommands(),
      async handToAgent() {
        const issue = await needs.issues.pick('Hand to Agent');
        if (issue) await (await load()).handToAgent(issue.id);
      },
    },
    runText: async (uri) => (await load()).runText(uri),
    async follow(pulls) {
      const own = pulls.filter(({ origin }) => origin.kind === 'run');
      (await (own.some(needsWatching) ? load() : loading))?.following.hear(own);
    },
    stop: stopAll,
    async close() {
      (await loading)?.following.dispose();
      await stopAll();
    },
    dispose: () => void loading?.then((controller) => controller.dispose()),
  };
}
