import type { Model } from '../agent/model';
import type { Spend } from '../base/cost';
import type { Store } from '../base/storage/store';
import type { Team } from '../linear/issue';
import type { PlannedIssue, Project } from '../linear/project';
import type { Tracker } from '../linear/tracker';
import type { Secrets } from '../workspace/secrets/secrets';
import type { ProjectFile, ProjectFolder, SpecSource } from './project-file';
import type { Spec } from './spec/spec';

/** All that planning needs, in any host. */
export interface Planner {
  /** These two are called only when they are needed, and throw when there is no key. */
  tracker(): Promise<Tracker>;
  model(): Promise<Model>;
  folder: ProjectFolder;
  store: Store;
  secrets: Secrets;
  limits: { usd: number; tokens: number };
  onProgress: (progress: PlanProgress) => void;
}

export interface PlanProgress {
  text: string;
  done?: number;
  total?: number;
}

export interface PlanRequest {
  spec: SpecSource;
  /** An id, key or name. A folder's project keeps the team that it has. */
  team?: string;
  /** Asked when there are several and none is named. To cancel, throw. */
  pickTeam(teams: (Team & { isMine: boolean })[]): Promise<Team>;
  /** About how many issues the model should make. */
  issueCount?: number;
  /** Asks the model even if it has broken this spec down before. */
  again?: boolean;
  /** Does without Linear, or without a team, rather than fail or ask. */
  dryRun?: boolean;
}

/** What would be created. */
export interface Draft {
  projectName: string;
  /** Undefined only in a dry run. */
  team: Team | undefined;
  /** Undefined until it is in Linear. */
  project: Project | undefined;
  /** Those that are not in the project yet, without the META issue. */
  issues: PlannedIssue[];
  /** The keys of those that start out unticked, each with its reason. */
  unticked: Map<string, string>;
  /** The title for each key that `blockedBy` may hold. */
  titles: Map<string, string>;
  /** What the user should know before confirming. */
  remarks: string[];
  /** Confirming would write nothing, unless the user ticks an issue. */
  isUpToDate: boolean;
  /** The model made the issues, so asking `again` may give others. */
  isByModel: boolean;
  spend: Spend;
  basis: Basis;
}

/** What a draft was made from. */
interface Basis {
  source: SpecSource;
  spec: Spec;
  file: ProjectFile | undefined;
  projectId: string | undefined;
  /** The issues that an interrupted plan did create. Their relations may be missing. */
  landed: PlannedIssue[];
}

export interface Created {
  project: Project;
  isAddition: boolean;
  /** In the order of the plan. */
  issues: (PlannedIssue & { id: string; identifier: string; url: string })[];
  remarks: string[];
}
