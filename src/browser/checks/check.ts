import type { PageEvent } from '../page-event';

export const CHECKS_FOLDER = '.throughline/checks';

/** One thing to do on a page or expect of it, spelled as in a check file. */
export type Step =
  | { open: string }
  | { click: string }
  | { type: string; into: string }
  | { press: string }
  | { expect: string }
  | { expect_no: string };

/** All that a replay needs, with no model and no person. */
export interface Check {
  /** The command that serves the app, from the project's root, on the port in `PORT`. */
  serve: string;
  /** Only for an app that cannot be told its port. */
  port?: number;
  /** What the pages need beyond this machine. Listing an origin asks for it and does not grant it. */
  origins: string[];
  /** `open` takes a path inside the app, such as `/login`. */
  steps: Step[];
}

/** A file in the checks folder, which holds a check or else a mistake. */
export type SavedCheck = { name: string; file: string; root: string } & ({ check: Check } | { problem: string });

export interface CheckResult {
  /** `failed` is the app's doing. `not_run` says nothing about the app, so it never counts as a proof. */
  outcome: 'passed' | 'failed' | 'not_run';
  /** What happened, in a sentence or two. */
  message: string;
  /** The step that failed, counted from 1. */
  step?: number;
  events: PageEvent[];
  /** The page as the check left it, as a base64 JPEG. */
  screenshot?: string;
  /** The outline of the same page. */
  page?: string;
  serverOutput?: string;
}

/** A port that is free, and that no other replay will use until it is released. */
export interface PortClaim {
  port: number;
  answers(signal: AbortSignal): Promise<boolean>;
  release(): Promise<void>;
}

/** Claims the given port, waiting for its turn, or else any free one. */
export type ClaimPort = (fixed: number | undefined, signal: AbortSignal) => Promise<PortClaim>;

export function describeStep(step: Step): string {
  return Object.entries(step)
    .map(([key, value]) => `${key} ${value}`)
    .join(' ');
}
