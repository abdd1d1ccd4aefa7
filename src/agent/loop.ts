import { addSpend, NO_SPEND, type Spend } from '../base/cost';
import { describeFailure } from '../base/failure';
import type { Agent } from './agent';
import { closeOpenCalls, runCalls } from './calls';
import { CapReached, createCap } from './caps';
import type { Ending, Entry } from './journal/entries';
import { callsIn, waitingInputs } from './journal/history';
import { entriesSince, type Journal, note } from './journal/journal';
import { askingResult } from './journal/questions';
import { checkRepeats } from './repeats';
import { takeStep } from './step';

const MAX_PAUSES = 5;
const MAX_CUT_REPLIES = 2;
const CUT_NOTE =
  'Your last reply hit the output limit and was discarded: none of its tool calls ran. ' +
  'Work in smaller pieces, such as several short edits instead of one large file.';

/** Works on the journal's waiting messages, or goes on from where it last ended. Faults are endings, not exceptions. */
export async function runAgent(agent: Agent, signal: AbortSignal): Promise<Ending> {
  agent.journal.append({ type: 'started' });
  const own = createCap(agent.limits);
  const ending = await takeSteps({ ...agent, caps: [own, ...(agent.caps ?? [])] }, signal).catch(
    (error: unknown): Ending => {
      if (signal.aborted) return { reason: 'stopped' };
      if (!(error instanceof CapReached)) return { reason: 'failed', failure: describeFailure(error) };
      error.cap.isReached = true;
      return {
        reason: error.unit === 'usd' ? 'money_limit' : 'token_limit',
        ...(error.cap !== own && { isShared: true }),
      };
    },
  );
  endRun(agent.journal, ending);
  return ending;
}

async function takeSteps(agent: Agent, signal: AbortSignal): Promise<Ending> {
  const { journal } = agent;
  let pauses = 0;
  let cutReplies = 0;

  for (let steps = 0; ; steps++) {
    signal.throwIfAborted();
    if (steps >= agent.limits.steps) return { reason: 'step_limit' };

    await agent.gatherNotes?.();
    const reply = await takeStep(agent, signal);
    const calls = callsIn(reply.content);
    if (reply.stopReason !== 'pause_turn') pauses = 0;
    if (reply.kept) cutReplies = 0;

    switch (reply.stopReason) {
      case 'tool_use':
        if (await runCalls(agent, calls, signal)) return { reason: 'finished' };
        signal.throwIfAborted();
        // A message that came meanwhile may settle the question, so the model reads that first.
        if (askingResult(journal.entries) && !waitingInputs(journal.entries).some(({ type }) => type === 'message'))
          return { reason: 'question' };
        if (checkRepeats(agent)) return { reason: 'repeating' };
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
        if (reply.shortfall) throw reply.shortfall;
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

export function spendIn(entries: readonly Entry[]): Spend {
  return entries.reduce((sum, entry) => ('spend' in entry ? addSpend(sum, entry.spend) : sum), NO_SPEND);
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
