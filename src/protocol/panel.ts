import * as z from 'zod';
import type { FailureInfo, Service } from '../base/failure';
import type { ChatEvent, ChatIntent, ChatState } from './chat';
import type { GitHubEvent, GitHubIntent, GitHubState } from './github';
import type { IssueIntent, IssuesState } from './issues';
import type { ResourceIntent, ResourcesState } from './resources';
import type { RunEvent, RunIntent, RunsState } from './runs';
import type { SetupIntent, SetupState } from './setup';

export type { Spend } from '../base/cost';
export type { FailureInfo, Service };

export const tabSchema = z.enum(['issues', 'chat', 'runs']);
export type Tab = z.infer<typeof tabSchema>;

/** Everything that the panel shows. The host owns it, and replaces one field at a time. */
export interface PanelState extends IssuesState, ResourcesState, ChatState, RunsState, GitHubState, SetupState {
  tab: Tab;
  /** Whether each service has a key. Undefined until the keys have been read. */
  connected: Record<Service, boolean> | undefined;
}

export type PanelEvent = ChatEvent | RunEvent | GitHubEvent;

export type HostMessage =
  | { type: 'snapshot'; state: PanelState }
  // JSON drops undefined, so the fields that became undefined are listed.
  | { type: 'update'; state: Partial<PanelState>; cleared: string[] }
  | { type: 'event'; event: PanelEvent };

export const frameIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('showTab'), tab: tabSchema }),
  z.object({ type: z.literal('showLog') }),
  z.object({ type: z.literal('checkSetup') }),
  z.object({ type: z.literal('openImage'), id: z.string() }),
  z.object({ type: z.literal('openLog'), file: z.string() }),
]);

export const connectionIntentSchema = z.object({
  type: z.literal('connect'),
  service: z.enum(['anthropic', 'linear']),
  /** What to set in place of the key. */
  fix: z.enum(['workspace', 'proxy', 'certificate']).optional(),
});

const QUESTIONS = [
  'connect',
  'selectModel',
  'groupIssues',
  'createIssue',
  'searchIssues',
  'changeState',
  'changePriority',
  'startWork',
  'deleteChat',
  'rewind',
  'workOnBacklog',
  'decideWork',
  'mergePullRequest',
  'catchUpPullRequest',
] satisfies Intent['type'][];

/** An intent that may open a picker or a dialog, from someone who will want the focus back afterwards. */
export const askedByKeyboardSchema = z.object({
  type: z.enum(QUESTIONS),
  // A merge runs the checks again, and by their end the user has moved on.
  action: z
    .string()
    .refine((action) => action !== 'approve')
    .optional(),
  byKeyboard: z.literal(true),
});

export type Intent =
  | z.infer<typeof frameIntentSchema>
  | z.infer<typeof connectionIntentSchema>
  | IssueIntent
  | ResourceIntent
  | SetupIntent
  | ChatIntent
  | RunIntent
  | GitHubIntent;
