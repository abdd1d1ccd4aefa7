import type { Cap } from '../agent/caps';
import { describeFailure } from '../base/failure';
import { dataFolder } from '../base/storage/files';
import type { ProcessLock } from '../base/storage/process-lock';
import type { IssueDetail } from '../linear/issue';
import type { AskLinear } from '../linear/tracker';
import type { Checker, Checking } from '../proof/checker';
import { assertRoom } from '../proof/faults';
import type { Backlog } from './backlog';
import type { Control } from './control';
import type { BacklogHost, RunListener } from './host';
import type { Attempt, Outcome, Run, RunOptions } from './records';
import type { Records } from './run-store';
import type { Clone } from './scheduling/branches';

/** Changes the record at once, and resolves when that is on disk. */
type Save<T> = (changes: Partial<T>) => Promise<void>;

/** What a run has from its start, before it has reached Linear or git. */
export interface RunContext {
  host: BacklogHost;
  options: RunOptions;
  listener: RunListener;
  control: Control;
  record: Readonly<Run>;
  save: Save<Run>;
  /** By attempt id: passes a user's note to the agent, while one is at work. */
  inboxes: Map<string, (text: string) => void>;
}

/** A run that has found its backlog and its repository. */
export interface PreparedRun extends RunContext, Backlog, Clone {
  /** The attempts that it has started or resumed, in order. */
  attempts: Readonly<Attempt>[];
  cap: Cap;
  checking: Checking;
}

/** An attempt that this run is working on. */
export interface ActiveAttempt {
  run: PreparedRun;
  attempt: Readonly<Attempt>;
  save: Save<Attempt>;
  lock: ProcessLock;
  /** An earlier run began it. */
  isResumed: boolean;
  /** The issue as it was when this run claimed it. */
  claimed?: IssueDetail;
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

/** Asks Linear, and pauses the run for as long as Linear is out of reach. */
export function askingUntilAnswered(
  { host, control }: Pick<RunContext, 'host' | 'control'>,
  signal: AbortSignal,
): AskLinear {
  return (ask) => control.retryAfterPause(async () => ask(await host.tracker(), signal), signal);
}

/** Asks Linear with no retry: for a user who is waiting, and for what is tried again anyway. */
export function askingOnce(host: Pick<BacklogHost, 'tracker'>, signal: AbortSignal): AskLinear {
  return async (ask) => ask(await host.tracker(), signal);
}

/** Runs the task, and on a fault of the machine, such as a full disk, pauses the run and then tries it again. */
export function pausingOnFaults<T>(
  { host, control }: Pick<RunContext, 'host' | 'control'>,
  signal: AbortSignal,
  task: () => Promise<T>,
): Promise<T> {
  const disks = [dataFolder(), host.path];
  return control.retryAfterPause(async () => {
    try {
      await assertRoom(disks);
      return await task();
    } catch (error) {
      await assertRoom(disks, describeFailure(error).message);
      throw error;
    }
  }, signal);
}

/** With no attempt's id, it is for the checks that a run makes before any work. */
export function checkerOf(
  { checking, listener }: Pick<PreparedRun, 'checking' | 'listener'>,
  signal: AbortSignal,
  attemptId?: string,
): Checker {
  const show: Checker['show'] = (activity, output = '') =>
    listener.onProgress?.(attemptId, { type: 'working', activity, output });
  return { ...checking, signal, show };
}

/** Adds a line to what the run tells the user. */
export async function remark(run: Pick<RunContext, 'record' | 'save'>, text: string): Promise<void> {
  const { remarks } = run.record;
  if (!remarks.includes(text)) await run.save({ remarks: [...remarks, text] });
}

export function activateAttempt(run: PreparedRun, attempt: Attempt, lock: ProcessLock): ActiveAttempt {
  const taken = new AbortController();
  const signal = AbortSignal.any([run.control.signal, lock.lost, taken.signal]);
  // An attempt is shown once it has its claim, so that a lost race leaves no trace.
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

/** Records the attempt's outcome. Reporting it is the next step. */
export function conclude(
  active: Pick<ActiveAttempt, 'save'>,
  status: Outcome['status'],
  ...reasons: string[]
): Promise<void> {
  return active.save({ step: 'report', outcome: { status, reasons } });
}
