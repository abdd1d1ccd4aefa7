import type { Agent, Limits } from './agent';
import { closeOpenCalls, runCalls } from './calls';
import { addSpend, NO_SPEND, type Spend, totalTokens } from './cost';
import type { Ending, Entry } from './entries';
import { describeFailure } from './failure';
import { callsIn, waitingInputs } from './history';
import { entriesSince, type Journal, note } from './journal';
import { takeStep } from './step';

const MAX_PAUSES = 5;
const MAX_CUT_REPLIES = 2;
const CUT_NOTE =
  'Your last reply hit the output limit and was discarded: none of its tool calls ran. ' +
  'Work in smaller pieces, such as several short edits instead of one large file.';

/** Works on the journal's waiting messages, or goes on from where it last ended. Faults are endings, not exceptions. */
export async function runAgent(agent: Agent, signal: AbortSignal): Promise<Ending> {
  agent.journal.append({ type: 'started' });
  const ending = await takeSteps(agent, signal).catch((error: unknown): Ending =>
    signal.aborted ? { reason: 'stopped' } : { reason: 'failed', failure: describeFailure(error) },
  );
  endRun(agent.journal, ending);
  return ending;
}

async function takeSteps(agent: Agent, signal: AbortSignal): Promise<Ending> {
  const { journal } = agent;
  const start = journal.entries.length;
  let pauses = 0;
  let cutReplies = 0;

  for (let steps = 0; ; steps++) {
    signal.throwIfAborted();
    const limit = reachedLimit(agent.limits, steps, spendIn(journal.entries.slice(start)));
    if (limit) return { reason: limit };

    await agent.gatherNotes?.();
    const reply = await takeStep(agent, signal);
    const calls = callsIn(reply.content);
    if (reply.stopReason !== 'pause_turn') pauses = 0;
    if (reply.kept) cutReplies = 0;

    switch (reply.stopReason) {
      case 'tool_use':
        if (await runCalls(agent, calls, signal)) return { reason: 'finished' };
        break;
      case 'end_turn':
      case 'stop_sequence':
        await agent.gatherNotes?.();
        if (waitingInputs(journal.entries).some((input) => input.type === 'message' || input.wakes)) break;
        return { reason: reply.kept ? 'answered' : 'empty' };
      case 'pause_turn':
        if (++pauses > MAX_PAUSES) return { reason: 'search_limit' };
        break;
      case 'max_tokens':
        if (reply.kept) return { reason: 'truncated' };
        journal.append(note(CUT_NOTE, { label: 'A reply was too long, so none of it ran' }));
        if (++cutReplies > MAX_CUT_REPLIES) return { reason: 'truncated' };
        break;
      case 'refusal':
        return { reason: 'refused', detail: reply.refusalExplanation };
      default: {
        const message = `The model stopped early (${String(reply.stopReason)}), so nothing in its reply was run.`;
        return { reason: 'failed', failure: { kind: 'unavailable', message, service: 'anthropic' } };
      }
    }
  }
}

function reachedLimit(limits: Limits, steps: number, spend: Spend): Ending['reason'] | undefined {
  if (spend.usd !== null && spend.usd >= limits.usd) return 'money_limit';
  if (spend.usd === null && totalTokens(spend) >= limits.tokens) return 'token_limit';
  return steps >= limits.steps ? 'step_limit' : undefined;
}

export function spendIn(entries: readonly Entry[]): Spend {
  return entries.reduce((sum, entry) => (entry.type === 'reply' ? addSpend(sum, entry.spend) : sum), NO_SPEND);
}

function endRun(journal: Journal, ending: Ending): void {
  closeOpenCalls(journal);
  journal.append({ type: 'end', ...ending });
}

/** Ends the run that a crash or a reload cut short, if there is one. */
export function recover(journal: Journal): void {
  const wasRunning = entriesSince(journal.entries, 'end').some(({ type }) => type === 'message' || type === 'started');
  if (wasRunning) endRun(journal, { reason: 'interrupted' });
}
