import type { FailureInfo } from '../base/failure';
import type { Approver } from './approval';
import type { Allowance, Cap } from './caps';
import type { Journal } from './journal/journal';
import type { Delta, Model, Tuning } from './model';
import type { Tool } from './tool';

/** What one run may use before it pauses. */
export interface Limits extends Allowance {
  steps: number;
}

/** What is happening between journal entries. It is shown, never stored. */
export type Progress =
  | Delta
  | { type: 'requesting' }
  | { type: 'compacting' }
  | { type: 'working'; activity?: string; output?: string }
  | { type: 'retrying'; failure: FailureInfo; at: number };

/** What the loop runs. `buildAgent` makes one from a definition. */
export interface Agent {
  model: Model;
  tuning?: Tuning;
  journal: Journal;
  tools: readonly Tool[];
  approver: Approver;
  limits: Limits;
  /** Those that it shares with other agents, besides its own limits. */
  caps?: readonly Cap[];
  /** Its work is pointless without these, so it fails if the API refuses one. */
  requiredTools?: readonly string[];
  /** Applied once, as a tool's output enters the history. */
  redact: (text: string) => string;
  onProgress?: (progress: Progress) => void;
  /** A chance to append notes, before each request and before the run ends. */
  gatherNotes?: () => Promise<void>;
}
