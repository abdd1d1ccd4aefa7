import pLimit from 'p-limit';
import { describeFailure, failedAs, isTransient } from '../base/failure';
import { escapeMarkdown } from '../base/markdown';
import { createQueues } from '../base/waiting';
import type { AgentSession, Answer } from '../linear/agent-session';
import type { Team } from '../linear/issue';
import type { Tracker } from '../linear/tracker';
import { derivedId } from '../linear/writes';
import { openFeed } from './feed';
import { answerIdOf, type Input, openInputs } from './inputs';
import { ownerIdsOf, takeSession } from './ownership';
import type { Answered, Turn } from './turn';

const MINUTE = 60_000;
// Linear's clock may differ from ours, so each look back overlaps the last.
const LOOK_BACK = { firstMs: 7 * 24 * 60 * MINUTE, overlapMs: 10 * MINUTE };
const CHECKED_AT_ONCE = 10;
/** In a burst of webhooks, more than this would keep the thread from answering the rest. */
const READ_AT_ONCE = 10;
const TAKEN_AWAY = 'This issue is no longer delegated to me, so I have stopped.';
const REFUSED = 'Linear refused my answer. The server’s log has the reason.';
const STOPPED = 'Stopped. Whatever was written is kept on its branch. Reply here to go on.';

export interface ServerOptions {
  tracker: Tracker;
  appUserId: string;
  /** The same each time that this folder is served on this machine. */
  serverId: string;
  repository: string;
  teams: Team[];
  /** What a delegation starts, and what a mention does. */
  work: (turn: Turn) => Promise<Answered>;
  answerQuestion: (turn: Turn) => Promise<Answered>;
  /** Linear calls a session stale after 30 silent minutes. */
  keepAliveMs?: number;
  onAnswer(session: AgentSession, answer: Answer): void;
  onProblem(error: unknown): void;
  signal: AbortSignal;
}

export interface DelegationServer {
  /** Does whatever the session calls for now. An event only says where to look, so a repeated one changes nothing. */
  attend(sessionId: string, guidance?: string[]): void;
  /** Finds what no webhook told of, and tries again what failed. */
  catchUp(): Promise<void>;
  /** After the signal has aborted, resolves once all work is saved. */
  ended(): Promise<void>;
}

interface Active {
  turn: Turn;
  isDelegation: boolean;
  lookedAt: number;
  stop: AbortController;
  over: Promise<unknown>;
}

export function createDelegationServer(options: ServerOptions): DelegationServer {
  const { tracker, appUserId, teams, signal } = options;
  const inTurn = createQueues();
  const reading = pLimit(READ_AT_ONCE);
  const turns = new Map<string, Active>();
  const guidances = new Map<string, string[]>();
  /** Kept until Linear has them, so that no work is paid for again. */
  const unsent = new Map<string, Required<Answered>>();
  const toRetry = new Set<string>();
  let seen = { since: Date.now() - LOOK_BACK.firstMs, keys: new Set<string>() };

  /** A session's looks and answers take turns, so that no look is overtaken by an answer. */
  function inOrder(id: string, task: () => Promise<void>): void {
    inTurn(id, task).catch((error: unknown) => {
      if (signal.aborted) return;
      if (describeFailure(error).kind !== 'not_found') toRetry.add(id);
      options.onProblem(error);
    });
  }

  async function send(session: AgentSession, inputId: string, answer: Answer): Promise<void> {
    const post = (said: Answer): Promise<unknown> =>
      tracker.createActivity(answerIdOf(inputId), session.id, said, signal);
    await post(answer).catch((error: unknown) => {
      if (!failedAs(error, 'refused')) throw error;
      options.onProblem(error);
      return post({ type: 'error', body: REFUSED });
    });
    unsent.delete(session.id);
    options.onAnswer(session, answer);
    // Someone may have replied since the last input that it covers.
    attend(session.id);
  }

  async function look(id: string): Promise<void> {
    toRetry.delete(id);
    const session = await reading(() => tracker.agentSession(id, ownerIdsOf(id), signal));
    const inputs = session.appUserId === appUserId && !session.isDismissed ? openInputs(session) : [];
    const [last, stop, active] = [inputs.at(-1), inputs.findLast(({ isStop }) => isStop), turns.get(id)];
    const held = unsent.get(id);
    if (held && inputs.some((input) => input.id === held.inputId)) return send(session, held.inputId, held.answer);
    unsent.delete(id);

    const isDelegation = session.issue?.delegateId === appUserId && session.mention === undefined;
    const isTakenAway = active
      ? active.isDelegation && !isDelegation
      : !isDelegation && session.mention === undefined && last?.id === id;
    if (active && last && !stop && !isTakenAway) return hear(active.turn, inputs);
    active?.stop.abort();
    await active?.over;
    turns.delete(id);
    if (!last) return;

    const { issue } = session;
    if (!issue || !teams.some((team) => team.id === issue.teamId)) {
      const served = escapeMarkdown(`${options.repository}, for issues of ${teams.map(({ key }) => key).join(', ')}`);
      return send(session, last.id, { type: 'response', body: `I work only in ${served}. This is not one of them.` });
    }
    const ownership = await takeSession(session, options, signal);
    // Its owner may be gone for good.
    if (ownership === 'theirs') return void toRetry.add(id);
    if (stop) return send(session, stop.id, { type: 'response', body: STOPPED });
    if (isTakenAway) return send(session, last.id, { type: 'response', body: TAKEN_AWAY });
    if (ownership === 'ours') await acknowledge(id, last);
    start({ session, issue, inputs, guidance: guidances.get(id) ?? [] }, last, isDelegation);
  }

  async function acknowledge(sessionId: string, { id }: Input): Promise<void> {
    const heard = { type: 'thought', body: 'Got it.', isPassing: true } as const;
    if (id !== sessionId) await tracker.createActivity(derivedId('heard', id), sessionId, heard, signal);
  }

  async function hear(turn: Turn, inputs: Input[]): Promise<void> {
    const last = inputs.at(-1);
    if (!last || last.id === turn.inputs.at(-1)?.id) return;
    turn.inputs = inputs;
    turn.onInput?.();
    await acknowledge(turn.session.id, last);
  }

  function start(given: Omit<Turn, 'feed' | 'signal'>, last: Input, isDelegation: boolean): void {
    const { session } = given;
    const stop = new AbortController();
    const ending = AbortSignal.any([signal, stop.signal]);
    const feed = openFeed(tracker, session.id, options.keepAliveMs ?? 10 * MINUTE, ending);
    const turn: Turn = { ...given, feed, signal: ending };
    const working = (isDelegation ? options.work : options.answerQuestion)(turn).finally(() => feed.close());
    const active: Active = { turn, isDelegation, lookedAt: Date.now(), stop, over: working.catch(() => undefined) };
    turns.set(session.id, active);
    void active.over.then(() =>
      inOrder(session.id, async () => {
        if (turns.get(session.id) !== active || signal.aborted) return;
        turns.delete(session.id);
        const { answer, inputId = last.id } = await working.catch(errorAnswer);
        unsent.set(session.id, { answer, inputId });
        await send(session, inputId, answer);
      }),
    );
  }

  function attend(id: string, guidance: string[] = []): void {
    if (guidance.length > 0) guidances.set(id, guidance);
    if (!signal.aborted) inOrder(id, () => look(id));
  }

  return {
    attend,
    async catchUp() {
      const now = Date.now();
      const events = await tracker.sessionEvents(appUserId, new Date(seen.since).toISOString(), signal);
      const changed = events.flatMap(({ sessionId, key }) => (seen.keys.has(key) ? [] : sessionId));
      seen = { since: now - LOOK_BACK.overlapMs, keys: new Set(events.map(({ key }) => key)) };
      // No event need tell that a delegation was taken away, so those under way take turns at being read.
      const due = [...turns.values()].sort((a, b) => a.lookedAt - b.lookedAt).slice(0, CHECKED_AT_ONCE);
      for (const active of due) active.lookedAt = now;
      for (const id of new Set([...changed, ...toRetry, ...due.map(({ turn }) => turn.session.id)])) attend(id);
    },
    async ended() {
      await Promise.all([...turns.values()].map(({ over }) => over));
    },
  };
}

/** A fault that time can mend is thrown again, and so is tried again. */
function errorAnswer(error: unknown): Answered {
  const failure = describeFailure(error);
  if (isTransient(failure) && failure.service === 'linear') throw error;
  return { answer: { type: 'error', body: `${escapeMarkdown(failure.message)}\n\nReply here to try again.` } };
}
