import * as z from 'zod';
import type { FailureInfo } from '../base/failure';
import type { Standing } from '../github/following/standing';
import type { Take } from '../github/opening/checkout-work';
import type { Check, Report, Stage } from '../github/records';

export type { Report, Take };

const remedySchema = z.enum([
  'connect',
  'retry',
  'settings',
  'save',
  'other_branch',
  'merge_in',
  'uncommit',
  'resolve',
]);
export type Remedy = z.infer<typeof remedySchema>;

/** A failure, and the button that fixes it. */
export interface Problem {
  failure: FailureInfo;
  remedy?: Remedy;
}

export interface PullView {
  /** Unlike the number, it tells the workspace's repositories apart. */
  url: string;
  number: number;
  title: string;
  branch: string;
  stage: Stage;
  issueIds: string[];
  /** The chat or the run's attempt whose work it is. */
  originId: string | undefined;
  standing: Standing;
  /** The head commit, which the checks are about. */
  commit: string | undefined;
  checks: Pick<Check, 'name' | 'state' | 'url'>[];
  openThreads: number;
  isApproved: boolean;
  /** What is being done about it in this window. */
  busy?: string;
  problem?: Problem;
}

export interface OpeningFile {
  path: string;
  status: 'added' | 'changed' | 'deleted';
  take: Take;
  isChats: boolean;
  /** It has the chat's changes and others. */
  isMixed: boolean;
}

/** What would be committed and pushed. */
export interface OpeningWork {
  branch: string;
  /** Undefined where the branch cannot be changed. */
  branchKind?: 'new' | 'existing';
  remote: string;
  files: OpeningFile[];
  /** How many more have changes, none of them a chat's. */
  moreFiles: number;
  commits: string[];
  message: string;
  report: Report;
}

/** What GitHub would get. */
export interface OpeningRequest {
  repository: string;
  /** The number of the pull request that would be updated. */
  existing: number | undefined;
  title: string;
  description: string;
  base: string;
  bases: string[];
  isDraft: boolean;
  /** Why it must be a draft. */
  unproven: string | undefined;
  closes: string[];
}

export interface OpeningView {
  /** The same for the same work, so that what was typed comes back. */
  key: string;
  tab: 'issues' | 'chat' | 'runs';
  work?: OpeningWork;
  /** `elsewhere` on a forge that is not GitHub. */
  request?: OpeningRequest | 'elsewhere';
  isLoading: boolean;
  /** The step that is under way. */
  busy?: string;
  problem?: Problem;
  /** On another forge, once it is pushed: where to open the request. */
  pushed?: { url: string | undefined };
}

export interface GitHubState {
  /** Newest first. */
  pullRequests: PullView[];
  /** The open issue and the shown chat, each if it has work that no pull request has. */
  unpushed: { issueId?: string; chatId?: string };
  opening: OpeningView | undefined;
}

/** What was typed on the page with this key has been sent. */
export interface GitHubEvent {
  type: 'pullRequestSent';
  key: string;
}

const [id, text] = [z.string(), z.string().optional()];

export const pullIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('refreshPullRequest'), url: id }),
  z.object({ type: z.literal('fixPullRequest'), url: id }),
  z.object({ type: z.literal('catchUpPullRequest'), url: id }),
  z.object({ type: z.literal('readyPullRequest'), url: id }),
  z.object({ type: z.literal('mergePullRequest'), url: id, commit: id }),
  z.object({ type: z.literal('mendPullRequest'), url: id, remedy: remedySchema }),
]);

export const openingChoicesSchema = z.object({
  branch: text,
  base: text,
  draft: z.boolean().optional(),
  takes: z.record(z.string(), z.enum(['all', 'chats', 'none'])).optional(),
});

const typedSchema = z.object({ message: text, title: text, description: text });
/** Each is left out unless the user has changed it. */
export type Typed = z.infer<typeof typedSchema>;

export const openingIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('openPullRequest'), issueId: text, forChat: text }),
  z.object({ type: z.literal('chooseForOpening'), choices: openingChoicesSchema }),
  z.object({ type: z.literal('showOpeningFile'), path: id }),
  z.object({ type: z.literal('submitOpening'), typed: typedSchema }),
  z.object({ type: z.literal('mendOpening'), remedy: remedySchema }),
  z.object({ type: z.literal('closeOpening') }),
]);

export type GitHubIntent = z.infer<typeof pullIntentSchema | typeof openingIntentSchema>;
