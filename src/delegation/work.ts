import * as z from 'zod';
import { Failure } from '../base/failure';
import { paragraphs } from '../base/markdown';
import { quoted } from '../base/quoted';
import { createQueue, sleep } from '../base/waiting';
import { sendBack } from '../runs/decisions/send-back';
import { actionsFor, isUnfinished } from '../runs/history';
import type { ActiveRun, BacklogHost, RunListener } from '../runs/host';
import type { Attempt, Run, RunOptions } from '../runs/records';
import { startRun } from '../runs/run';
import { claimsOn } from '../runs/scheduling/claim';
import { untilEnded } from '../runs/until-ended';
import type { Admit } from './admission';
import { textOfInputs } from './inputs';
import { outcomeAnswer, showRun } from './progress';
import type { Answered, Turn } from './turn';

/** What a turn has handed to a run. It is saved first, so that after a crash the same work is resumed or reported. */
const handedSchema = z.object({
  version: z.literal(1),
  /** The last input that the run has been given. */
  inputId: z.string(),
  startedAt: z.number(),
  note: z.string(),
});
type Handed = z.infer<typeof handedSchema>;

export interface Worker {
  host: BacklogHost;
  options: RunOptions;
  admit: Admit;
  /** Hears of each run too. */
  listener(): RunListener;
  /** How long to wait before looking again at an issue that another run has. */
  retryMs: number;
}

const nameOf = ({ session }: Turn): string => `delegations/${session.id}`;

async function latestAttempt({ runs }: BacklogHost, issueId: string): Promise<Attempt | undefined> {
  return (await runs.attempts.list()).find(({ issue, kind }) => issue.id === issueId && kind !== 'set_up');
}

/** Takes a delegated issue through a run. A reply answers its question, is a note to it, or sends its work back. */
export async function workOnDelegation(worker: Worker, turn: Turn): Promise<Answered> {
  const { host, options, admit } = worker;
  const { feed, signal, issue } = turn;
  const read = async (): Promise<Handed | undefined> => {
    const handed = await host.store.read(nameOf(turn), handedSchema);
    return turn.inputs.some(({ id }) => id === handed?.inputId) ? handed : undefined;
  };

  async function result(): Promise<Answered | undefined> {
    const [handed, attempt] = await Promise.all([read(), latestAttempt(host, issue.id)]);
    if (!handed || !attempt || isUnfinished(attempt) || (attempt.endedAt ?? 0) < handed.startedAt) return undefined;
    const { url } = attempt.pullRequest ?? {};
    if (url) feed.update({ externalUrls: [{ label: 'Pull request', url }] });
    return { answer: outcomeAnswer(attempt), inputId: handed.inputId };
  }

  for (;;) {
    const earlier = await result();
    if (earlier) return earlier;
    const request = { usd: options.caps.issueUsd, signal, onWait: (reason: string) => feed.status(reason) };
    const handed = await read();
    // Work that is past taking a note is finished first, and the note then sends it back.
    const isLate = !handed && textOfInputs(turn.inputs) !== '' && isPastNotes(await latestAttempt(host, issue.id));
    const { ending } = await admit(request, async (budget) => {
      const run = isLate
        ? await untilEnded(signal, worker.listener(), (heard) =>
            startRun(host, optionsFor(worker, turn, budget.usd), heard),
          )
        : await runFor(worker, turn, handed ?? firstHanded(turn), budget.usd);
      budget.spent = run.spend.usd;
      return run;
    });
    signal.throwIfAborted();
    if (isLate && ending?.reason === 'finished') continue;
    const answered = await result();
    if (answered) return answered;
    if (ending?.reason !== 'not_ready' || !(await isTaken(host, turn))) {
      const { kind = 'refused', ...details } = ending?.failure ?? {};
      throw new Failure(kind, ending?.message ?? 'The run ended.', details);
    }
    feed.status('Another run is working on this issue. Waiting for it to end.');
    await host.store.remove(nameOf(turn));
    while (await isTaken(host, turn)) await sleep(worker.retryMs, signal);
  }
}

const isPastNotes = (attempt: Attempt | undefined): boolean =>
  attempt !== undefined && isUnfinished(attempt) && (attempt.outcome !== undefined || attempt.step === 'merge');

function optionsFor({ options }: Worker, { issue }: Turn, runUsd: number): RunOptions {
  return { ...options, issue: issue.id, caps: { ...options.caps, runUsd } };
}

async function isTaken(host: BacklogHost, { issue, signal }: Turn): Promise<boolean> {
  return claimsOn(await (await host.tracker()).issueDetail(issue.id, signal)).at(-1)?.status === 'live';
}

function firstHanded({ session, inputs, guidance }: Turn): Handed {
  const isFirst = inputs[0]?.id === session.id && guidance.length > 0;
  const note = paragraphs(textOfInputs(inputs), isFirst && quoted('team_guidance', guidance.join('\n\n')));
  return { version: 1, inputId: inputs.at(-1)?.id ?? '', startedAt: Date.now(), note };
}

async function runFor(worker: Worker, turn: Turn, first: Handed, runUsd: number): Promise<Run> {
  const { host } = worker;
  const options = optionsFor(worker, turn, runUsd);
  const inOrder = createQueue();
  let handed = first;
  let active: ActiveRun | undefined;
  let current: Attempt | undefined;
  const save = (changes: Partial<Handed>): Promise<void> =>
    host.store.replace(nameOf(turn), handedSchema, (handed = { ...handed, ...changes }));

  /** A reply that no agent can take just now is tried again later, or is left for the next turn. */
  function passOnReplies(): void {
    inOrder(async () => {
      const replies = turn.inputs.slice(turn.inputs.findIndex(({ id }) => id === handed.inputId) + 1);
      const last = replies.at(-1);
      if (!last || !active || current?.issue.id !== turn.issue.id || current.step !== 'implement') return;
      await active.note(current.id, textOfInputs(replies));
      await save({ inputId: last.id });
    }).catch(() => undefined);
  }

  const listeners = [showRun(turn.feed, options.pr ?? false), worker.listener()];
  const listener: RunListener = {
    onRun: (run) => listeners.forEach((it) => it.onRun?.(run)),
    onProgress: (id, progress) => listeners.forEach((it) => it.onProgress?.(id, progress)),
    onAttempt(attempt) {
      if (!attempt.decision) current = attempt;
      if (!attempt.decision) listeners.forEach((it) => it.onAttempt?.(attempt));
    },
    onEntry(id, entry) {
      listeners.forEach((it) => it.onEntry?.(id, entry));
      passOnReplies();
    },
  };

  await save({});
  turn.onInput = passOnReplies;
  const earlier = await latestAttempt(host, turn.issue.id);
  const { note } = handed;
  const ended = await untilEnded(turn.signal, listener, async (heard) => {
    active =
      note && earlier && actionsFor(earlier).includes('send_back')
        ? await sendBack(host, earlier.id, { note, settings: options }, heard)
        : startRun(host, { ...options, note: note || undefined }, heard);
    return active;
  });
  await inOrder(() => Promise.resolve());
  return ended;
}
