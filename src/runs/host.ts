import type { Progress } from '../agent/agent';
import type { Entry } from '../agent/journal/entries';
import type { Model } from '../agent/model';
import type { Answerer } from '../agent/tools/ask-user';
import type { Store } from '../base/storage/store';
import type { PullRequests } from '../github/pull-requests';
import type { IssueName } from '../linear/issue';
import type { Tracker } from '../linear/tracker';
import type { ProjectFolder } from '../plan/project-file';
import type { ProofHost } from '../proof/checker';
import type { Runner } from '../shell/commands/runner';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Toolbox } from '../workspace/tools/toolbox';
import type { Workspace } from '../workspace/workspace';
import type { Attempt, Run } from './records';
import type { RunStore } from './run-store';
import type { ScopeChoice } from './scheduling/scope';

/** All that backlog runs need, in any host. */
export interface BacklogHost extends ProofHost {
  /** The user's own checkout, which a run only reads. */
  folder: ProjectFolder;
  workspace: Workspace;
  secrets: Secrets;
  store: Store;
  runs: RunStore;
  scope: ScopeChoice;
  pullRequests(): Promise<PullRequests>;
  createRepository(paths: string[]): Promise<void>;
  /** The tools of an attempt, on its checkout's commands and browser. */
  toolbox(runner: Runner, browser: Toolbox, answerer: Answerer): Toolbox;
  maxFetches(): number;
  /** These two are called for each use, so that a new key applies at once. They throw when there is none. */
  tracker(): Promise<Tracker>;
  model(id: string): Promise<Model>;
  /** Gives those to take up, of the issues that something other than a run left in progress. */
  offerResume(issues: IssueName[]): Promise<IssueName[]>;
  /** How long a claim outlives its last heartbeat. */
  leaseMs?: number;
}

export interface RunListener {
  onRun?(run: Run): void;
  onAttempt?(attempt: Attempt): void;
  onEntry?(workId: string, entry: Entry): void;
  /** With no attempt's id, it is about the run's own checks. */
  onProgress?(workId: string | undefined, progress: Progress): void;
}

export interface ActiveRun {
  id: string;
  /** Never rejects: a fault is an ending. */
  ended: Promise<Run>;
  /** Holds the run before its next step or request to the model. */
  pause(): void;
  resume(): void;
  /** Commits what is there, for the next run to resume. */
  stop(): Promise<Run>;
  /** The issue's agent reads it at its next step. */
  note(workId: string, text: string): Promise<void>;
}
