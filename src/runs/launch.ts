import { NO_SPEND } from '../base/cost';
import { describeFailure, failedAs, Failure } from '../base/failure';
import { timeLimit, untilAborted } from '../base/waiting';
import type { AskLinear } from '../linear/tracker';
import { startChecking } from '../proof/start';
import { openBacklog } from './backlog';
import { askingOnce, askingUntilAnswered, type PreparedRun, remark, type RunContext, saving } from './context';
import { createControl, Halt } from './control';
import type { ActiveRun, BacklogHost, RunListener } from './host';
import { runCap } from './limits';
import { RECORD_VERSION, type Run, type RunEnding, type RunOptions } from './records';
import { handOff } from './reporting/hand-off';
import { ensureRepository } from './working/set-up';

const HAND_OFF_MS = 10_000;
const MAX_NOTE_LENGTH = 50_000;

/** What a run does once it has found its backlog and its repository. */
export type RunBody = (run: PreparedRun) => Promise<RunEnding>;

/** Starts a run: creates its record, runs `body`, and records how that ended. The result pauses and stops it. */
export function launch(host: BacklogHost, options: RunOptions, listener: RunListener, body: RunBody): ActiveRun {
  const record: Run = {
    version: RECORD_VERSION,
    id: crypto.randomUUID(),
    startedAt: Date.now(),
    options,
    step: 'start',
    checks: [],
    workIds: [],
    remarks: [],
    spend: NO_SPEND,
  };
  const save = saving(record, host.runs.runs, (latest) => listener.onRun?.(latest));
  // A full disk is a cause of pauses, and the listener hears of one even if it cannot be saved.
  const control = createControl((pause) => void save({ pause }).catch(() => undefined));
  const context: RunContext = { host, options, listener, control, record, save, inboxes: new Map() };
  const ended = runToEnd(context, body).then(() => record);

  return {
    id: record.id,
    ended,
    pause: () => control.pause(),
    resume: () => control.resume(),
    stop() {
      const cause = record.pause?.failure?.message ?? 'The run was stopped.';
      control.halt(new Halt('stopped', `${cause} The next run resumes the work.`));
      return ended;
    },
    note(workId, text) {
      const post = context.inboxes.get(workId);
      return new Promise((resolve) => {
        if (!post)
          throw new Failure('refused', 'No agent is at work on this issue. Send it back with your note instead.');
        if (!text.trim()) throw new Failure('refused', 'The note is empty.');
        if (text.length > MAX_NOTE_LENGTH) throw new Failure('too_long', 'A note can have at most 50,000 characters.');
        post(text.trim());
        resolve();
      });
    },
  };
}

async function runToEnd(context: RunContext, body: RunBody): Promise<void> {
  const { host, control, record, save } = context;
  const locking = host.runs.lock(record.id);
  let run: PreparedRun | undefined;
  let ending: RunEnding;
  try {
    await locking;
    await save({});
    run = await prepareRun(context);
    ending = await body(run);
  } catch (error) {
    ending = endingOf(control.signal.aborted ? control.signal.reason : error, host);
  }
  control.halt(new Halt(ending.reason, ending.message));

  if (run?.attempts.length) {
    const signal = timeLimit(HAND_OFF_MS);
    await untilAborted(handOff({ ...run, linear: askingOnce(host, signal) }, record.id, ending), signal)
      .catch((error: unknown) => remark(context, `The hand-off is not up to date. ${describeFailure(error).message}`))
      .catch(() => undefined);
  }
  // The listener has the ending even if the disk cannot take it.
  await save({ step: 'ended', endedAt: Date.now(), ending }).catch(() => undefined);
  await locking.then((lock) => lock?.release()).catch(() => undefined);
}

/** Gives the reason why there is no sandbox, on a machine that is `isolated` and so may do without. */
export async function assertSandboxed(host: BacklogHost, isolated: boolean): Promise<string | undefined> {
  const problem = await host.sandboxProblem();
  if (!problem || isolated) return problem;
  const advice = 'On a disposable machine, throughline run --isolated does without.';
  throw new Failure('refused', `A run needs a sandbox, and there is none here. ${problem}\n${advice}`, {
    code: 'cannot_start',
  });
}

async function prepareRun(context: RunContext): Promise<PreparedRun> {
  const { host, options, control } = context;
  if (await assertSandboxed(host, options.isolated))
    await remark(context, 'There is no sandbox, so the agent’s commands run with all your rights.');

  const linear = askingUntilAnswered(context, control.signal);
  // Whoever starts a run is still there to be told of a wrong key or address, so only a rate limit is waited for.
  const atFirst: AskLinear = (ask) =>
    askingOnce(
      host,
      control.signal,
    )(ask).catch((error: unknown) => {
      if (failedAs(error, 'rate_limited')) return linear(ask);
      throw error;
    });
  const backlog = await openBacklog(host, options, atFirst);
  const clone = await ensureRepository(context, backlog);
  const givenSetUp = options.setup ?? (await host.commands.read()).setUp;
  const ownerId = context.record.id;
  const checking = await startChecking({ host, git: clone.git, givenSetUp, ownerId, isolated: options.isolated });
  return { ...context, ...backlog, ...clone, linear, checking, attempts: [], cap: runCap(options) };
}

function endingOf(cause: unknown, { secrets }: BacklogHost): RunEnding {
  if (cause instanceof Halt) return { reason: cause.reason, message: cause.message };
  const failure = describeFailure(cause);
  const message = secrets.redact(failure.message);
  return { reason: 'failed', message, failure: { ...failure, message } };
}
