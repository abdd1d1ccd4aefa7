import type { ProcessLock } from '../base/storage/process-lock';
import type { ClaimPort, SavedCheck } from '../browser/checks/check';
import type { LaunchBrowser } from '../browser/chrome';
import type { ProjectGit } from '../git/project-git';
import type { Worktree } from '../git/worktrees';
import type { Permissions } from '../shell/commands/permissions';
import type { CheckoutSetup } from '../shell/session/session-protocol';
import type { Shell } from '../shell/types';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Workspace } from '../workspace/workspace';
import type { Machine } from './commands/find';
import type { EvidenceStore } from './evidence-store';
import type { CommandChoice } from './project-commands';
import type { CheckRecord } from './records';
import type { TestResults } from './results/report';
import type { CommittedTree } from './tree';

/** The means to edit, run and browse in one worktree. Its commands cannot change the git directory. */
export interface CheckoutTools {
  workspace: Workspace;
  /** Those of the user's checkout too. */
  secrets: Secrets;
  shell: Shell;
  launch: LaunchBrowser;
  claimPort: ClaimPort;
  savedChecks: () => Promise<SavedCheck[]>;
}

export interface Locks {
  /** Undefined while a living process holds the run, the attempt or the proof with this id. */
  lock(id: string): Promise<ProcessLock | undefined>;
  isLocked(id: string): Promise<boolean>;
}

/** What checking a project folder's commits needs, in any host. */
export interface ProofHost {
  /** The real path of the user's own folder, which is only read. */
  path: string;
  /** Undefined if the folder is in no repository. */
  git(): Promise<ProjectGit | undefined>;
  sandboxProblem(): Promise<string | undefined>;
  openCheckoutTools(worktree: Worktree, extras: () => Omit<CheckoutSetup, 'standsFor'>): CheckoutTools;
  /** Those of the user's workspace. */
  permissions: Permissions;
  machine(): Machine;
  commands: CommandChoice;
  evidence: EvidenceStore;
  locks: Locks;
  /** Where shared installs are kept. It is on the same disk as the worktrees. */
  installs: string;
}

/** One run of one check. */
export interface Ran extends Omit<CheckRecord, 'kind'> {
  exitCode?: number;
  results?: TestResults;
  /** The ports of the user's own servers that the sandbox kept from it. */
  closedPorts?: string[];
  blockedHosts?: string[];
}

/** What lasts from one check to the next, through a run or through one proof in a chat. */
export interface Checking {
  host: ProofHost;
  git: ProjectGit;
  /** Names its clean checkouts. The owner holds a lock by this id, so that those of a dead one can be removed. */
  ownerId: string;
  /** The machine is disposable and has no sandbox, so commands run without. */
  isBare: boolean;
  /** Commands see each checkout at the path of the user's own, and have a network to themselves. */
  isInPlace: boolean;
  machine: Machine;
  /** The user's own set-up command, in place of the one that each commit's files call for. */
  givenSetUp: string | undefined;
  filesAt(commit: string): Promise<CommittedTree>;
  /** Each run so far, by its subject. A failure may have been the machine's, so it is not kept any longer than this. */
  runs: Map<string, Ran[]>;
  /** Has the tasks with one key wait for each other. */
  inTurn<T>(key: string, task: () => Promise<T>): Promise<T>;
}

/** A `Checking`, as one task uses it. */
export interface Checker extends Checking {
  signal: AbortSignal;
  show(activity: string, output?: string): void;
}
