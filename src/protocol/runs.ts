import * as z from 'zod';
import type { Item } from '../agent/journal/transcript';
import type { Live } from '../agent/live';
import type { Spend } from '../base/cost';
import type { CheckRecord } from '../proof/records';
import type { Delivery, Outcome, Run } from '../runs/records';

const actionSchema = z.enum(['open_pull_request', 'approve', 'check_out', 'send_back', 'discard']);
export type AttemptAction = z.infer<typeof actionSchema>;

export interface CheckView extends Pick<CheckRecord, 'outcome' | 'message' | 'output'> {
  title: string;
  /** A data URI. */
  screenshot?: string;
  logFile?: string;
}

export interface AttemptRow {
  id: string;
  identifier: string;
  title: string;
  status: 'working' | 'interrupted' | 'decided' | Outcome['status'];
  /** The step that it is at, or how it ended, in words. */
  label: string;
  spend: Spend;
}

export interface RunView extends Pick<Run, 'id' | 'startedAt' | 'project' | 'pause' | 'ending' | 'remarks' | 'spend'> {
  title: string;
  /** The step that it is at, in words. */
  label: string;
  /** What its work starts from, in words. */
  base: string | undefined;
  /** It runs in this window, which can therefore pause and stop it. */
  isHere: boolean;
  /** It was for one issue and has finished, so its ending would only repeat that issue's line. */
  isToldByItsIssue: boolean;
  failedChecks: CheckView[];
  attempts: AttemptRow[];
  /** On a planned project's latest run, while the user lacks some of its code. */
  delivery?: Delivery;
}

export interface AttemptView extends AttemptRow {
  url: string;
  branch: string;
  summary: string | undefined;
  reasons: string[];
  checks: CheckView[];
  hasChanges: boolean;
  actions: AttemptAction[];
  takesNotes: boolean;
  /** The address of its pull request, or on another forge, of the page that opens one. */
  pullUrl: string | undefined;
  /** What it was sent back with, if no new attempt could start. */
  keptNote: string | undefined;
}

export interface RunsState {
  /** Newest first. Undefined until the tab is first shown. */
  runs: RunView[] | undefined;
  /** The issue that is open, with the newest items of its transcript and what its agent is doing now. */
  attempt: AttemptView | undefined;
  workTranscript: { items: Item[]; earlier: number };
  workLive: Live | undefined;
  /** The command that a run of this window is running before any work. */
  baseLive: Live | undefined;
}

export type RunEvent = { type: 'noteSent'; text: string };

const id = z.string();

export const runIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('watchRuns'), on: z.boolean() }),
  z.object({ type: z.literal('workOnBacklog') }),
  z.object({ type: z.literal('handToAgent'), id }),
  z.object({ type: z.literal('planFromSpec') }),
  z.object({ type: z.literal('steerRun'), id, action: z.enum(['pause', 'resume', 'stop']) }),
  z.object({ type: z.literal('showWork'), id: id.optional() }),
  z.object({ type: z.literal('showEarlierWork') }),
  z.object({ type: z.literal('showWorkChanges'), id }),
  z.object({ type: z.literal('noteWork'), id, text: z.string() }),
  z.object({ type: z.literal('decideWork'), id, action: actionSchema }),
  z.object({ type: z.literal('deliverProject'), id }),
]);

export type RunIntent = z.infer<typeof runIntentSchema>;
