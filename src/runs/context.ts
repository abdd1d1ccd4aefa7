import type { Cap } from '../agent/caps';
import type { ProcessLock } from '../base/storage/process-lock';
import type { AskLinear, Backlog } from './backlog';
import type { Control } from './control';
import type { BacklogHost, RunListener } from './host';
import type { Attempt, Outcome, Run, RunOptions } from './records';
import type { Records } from './run-store';
import type { Clone } from './scheduling/branches';

/** Changes the record at once, and resolves when that is on disk. */
export type Save<T> = (changes: Partial<T>) => Promise<void>;

/** A run from its first moment. */
export interface RunContext {
  host: BacklogHost;
  options: RunOptions;
  listener: RunListener;
  control: Control;
  record: Readonly<Run>;
  save: Save<Run>;
  /** Takes a user's note, for each work whose agent can still read one. */
  inboxes: Map<string, (text: string) => void>;
}

/** A run that has found its backlog and its repository. */
export interface PreparedRun extends RunContext, Backlog, Clone {
  /** What it has taken up, in order. */
  attempts: Readonly<Attempt>[];
  cap: Cap;
}

/** One issue in the hands of this run. */
export interface ActiveAttempt {
  run: PreparedRun;
  attempt: Readonly<Attempt>;
  save: Save<Attempt>;
  lock: ProcessLock;
  /** An earlier run began it. */
  isResumed: boolean;
  /** Aborts when the run ends or the issue is taken away. */
  signal: AbortSignal;
  abort(cause: Error): void;
  linear: AskLinear;
}

export function saving<T extends object>(record: T, records: Records<T>, onChange: (record: T) => void): Save<T> {
  return (changes) => {
    const snapshot = { ...Object.assign(record, changes) };
    const saved = records.save(snapshot);
    onChange(snapshot);
    return saved;
  };
}

export function askingUntilAnswered({ host, control }: RunContext, signal: AbortSignal): AskLinear {
  return (ask) => control.retryAfterPause(async () => ask(await host.tracker(), signal), signal);
}

/** For a user who is waiting, and for what is tried again anyway. */
export function askingOnce(host: BacklogHost, signal: AbortSignal): AskLinear {
  return async (ask) => ask(await host.tracker(), signal);
}

export async function remark(run: RunContext, text: string): Promise<void> {
  const { remarks } = run.record;
  if (!remarks.includes(text)) await run.save({ remarks: [...remarks, text] });
}

export function activateAttempt(run: PreparedRun, attempt: Attempt, lock: ProcessLock): ActiveAttempt {
  const taken = new AbortController();
  const signal = AbortSignal.any([run.control.signal, lock.lost, taken.signal]);
  // Work is shown once it has its claim, so that a lost race leaves no trace.
  const onChange = (latest: Attempt): void => {
    if (latest.step !== 'claim') run.listener.onAttempt?.(latest);
  };
  return {
    run,
    attempt,
    lock,
    isResumed: attempt.runId !== run.record.id,
    signal,
    save: saving(attempt, run.host.runs.attempts, onChange),
    abort: (cause) => taken.abort(cause),
    linear: askingUntilAnswered(run, signal),
  };
}

/** Settles how the work ends. What is left is to say so. */
export function conclude(active: ActiveAttempt, status: Outcome['status'], ...reasons: string[]): Promise<void> {
  return active.save({ step: 'report', outcome: { status, reasons } });
}
