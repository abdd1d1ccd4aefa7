import type { Approver } from './approval';
import type { FailureInfo } from './failure';
import type { Journal } from './journal';
import type { Delta, Model } from './model';
import type { Tool } from './tool';

/** What one run may use before it pauses. `tokens` stands in for `usd` when the model's price is unknown. */
export interface Limits {
  steps: number;
  usd: number;
  tokens: number;
}

/** What is happening between journal entries. It is shown, never stored. */
export type Progress =
  | Delta
  | { type: 'requesting' }
  | { type: 'compacting' }
  | { type: 'working'; activity?: string; output?: string }
  | { type: 'retrying'; failure: FailureInfo; at: number };

/** Chat, research, planning and backlog runs differ only in these. */
export interface Agent {
  model: Model;
  journal: Journal;
  tools: readonly Tool[];
  approver: Approver;
  limits: Limits;
  /** Applied once, as a tool's output enters the history. */
  redact: (text: string) => string;
  onProgress?: (progress: Progress) => void;
  /** A chance to append notes, before each request and before the run ends. */
  gatherNotes?: () => Promise<void>;
}
