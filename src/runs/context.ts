import type { Cap } from '../agent/caps';
import type { Hold } from '../base/storage/process-lock';
import type { AskLinear, Backlog } from './backlog';
import type { Control } from './control';
import type { BacklogHost, RunListener } from './host';
import type { Outcome, Run, RunOptions, Work } from './records';
import type { Records } from './run-store-type';
import type { Clone } from './scheduling/branches';

/** Changes the record at once, and resolves when that is on disk. */
export type Save<T> = (changes: Partial<T>) => Promise<void>;

/** A run from its first moment. */
export interface Launched {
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
export interface Running extends Launched, Backlog, Clone {
  /** What it has taken up, in order. */
  works: Readonly<Work>[];
  cap: Cap;
}

/** One issue in the hands of this run. */
export interface Task {
  run: Running;
  work: Readonly<Work>;
  save: Save<Work>;
  hold: Hold;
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

export function askingPatiently({ host, control }: Launched, signal: AbortSignal): AskLinear {
  return (ask) => control.patiently(async () => ask(await host.tracker(), signal), signal);
}

/** For a user who is waiting, and for what is tried again anyway. */
export function askingOnce(host: BacklogHost, signal: AbortSignal): AskLinear {
  return async (ask) => ask(await host.tracker(), signal);
}

export async function remark(run: Launched, text: string): Promise<void> {
  const { remarks } = run.record;
  if (!remarks.includes(text)) await run.save({ remarks: [...remarks, text] });
}

export function openTask(run: Running, work: Work, hold: Hold): Task {
  const taken = new AbortController();
  const signal = AbortSignal.any([run.control.signal, hold.lost, taken.signal]);
  // Work is shown once it has its claim, so that a lost race leaves no trace.
  const onChange = (latest: Work): void => {
    if (latest.step !== 'claim') run.listener.onWork?.(latest);
  };
  return {
    run,
    work,
    hold,
    isResumed: work.runId !== run.record.id,
    signal,
    save: saving(work, run.host.runs.works, onChange),
    abort: (cause) => taken.abort(cause),
    linear: askingPatiently(run, signal),
  };
}

/** Settles how the work ends. What is left is to say so. */
export function conclude(task: Task, status: Outcome['status'], ...reasons: string[]): Promise<void> {
  return task.save({ step: 'report', outcome: { status, reasons } });
}
