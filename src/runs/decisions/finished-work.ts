import { Failure } from '../../base/failure';
import type { ChangedFile, ProjectGit } from '../../git/project-git';
import { type Action, actionsFor } from '../history';
import type { BacklogHost, RunListener } from '../host';
import type { Attempt, Run, RunOptions } from '../records';

// What a person does with a finished attempt. Unlike a run, these may change the user's checkout, since they ask for it.

export type Settings = Pick<RunOptions, 'model' | 'effort' | 'caps'>;

export async function gitOf(host: BacklogHost): Promise<ProjectGit> {
  return (
    (await host.git()) ?? Promise.reject(new Failure('not_found', 'This folder is no longer in a git repository.'))
  );
}

export async function changedFiles(host: BacklogHost, { base, commit }: Attempt): Promise<ChangedFile[]> {
  return base && commit ? (await gitOf(host)).changes(base, commit) : [];
}

/** Undefined where there is no file. */
export async function fileAt(host: BacklogHost, commit: string, path: string): Promise<string | undefined> {
  const text = await (await gitOf(host)).read(commit, path);
  return text?.includes('\0') ? `(Not text, at commit ${commit.slice(0, 7)})\n` : text;
}

/** The attempt as it is now, if the action still makes sense, and the run that made it. */
export async function load({ runs }: BacklogHost, id: string, action: Action): Promise<{ attempt: Attempt; run: Run }> {
  const attempts = await runs.attempts.list();
  const attempt = attempts.find((it) => it.id === id);
  const run = attempt && (await runs.runs.read(attempt.runId));
  if (!attempt || !run) throw new Failure('not_found', 'This work no longer exists.');
  if (!actionsFor(attempt).includes(action)) throw new Failure('refused', 'That can no longer be done with this work.');
  if (attempts.find(({ branch }) => branch === attempt.branch) !== attempt) {
    throw new Failure('conflict', `${attempt.issue.identifier} has been worked on since. Use its latest attempt.`);
  }
  return { attempt, run };
}

/** Runs the task while no run, window or second click does anything with the attempt. */
export async function withAttempt<T>(
  host: BacklogHost,
  id: string,
  task: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const lock = await host.runs.lock(id);
  if (!lock) throw new Failure('conflict', 'A run or another action is busy with this work. Wait for it, or stop it.');
  try {
    return await task(lock.lost);
  } finally {
    await lock.release();
  }
}

/** For a run that goes on with the attempt: as the earlier one, but with today's model, caps and commands. */
export async function optionsFor(
  host: BacklogHost,
  { options }: Run,
  { issue }: Attempt,
  now: Settings,
): Promise<RunOptions> {
  const { checks, setUp } = await host.commands.read();
  return {
    ...options,
    model: now.model,
    effort: now.effort,
    caps: now.caps,
    check: checks?.length ? undefined : options.check,
    setup: setUp === undefined ? options.setup : undefined,
    issue: issue.id,
    note: undefined,
    ticked: undefined,
    maxIterations: undefined,
  };
}

/** Wraps the listener, to record the decision on the earlier attempt as soon as the next has its claim. */
export function recordingDecision(
  host: BacklogHost,
  earlier: Attempt,
  decision: Attempt['decision'],
  listener: RunListener,
): RunListener {
  let isMarked = false;
  return {
    ...listener,
    onAttempt(attempt) {
      if (!isMarked && attempt.issue.id === earlier.issue.id) {
        isMarked = true;
        const marked = { ...earlier, decision };
        host.runs.attempts.save(marked).catch(() => undefined);
        listener.onAttempt?.(marked);
      }
      listener.onAttempt?.(attempt);
    },
  };
}

export async function checkOut(host: BacklogHost, id: string): Promise<void> {
  const { attempt } = await load(host, id, 'check_out');
  await (await gitOf(host)).switchTo(attempt.branch);
}
