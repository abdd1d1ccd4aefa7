import type { Entry, EntryOf, PlanStep, Question } from './entries';
import { entriesSince } from './journal';

/** The result of the latest reply's call that asked a question, if one did. */
export function askingResult(entries: readonly Entry[]): EntryOf<'result'> | undefined {
  return entriesSince(entries, 'reply')
    .filter((entry) => entry.type === 'result')
    .find(({ question }) => question);
}

/** What the conversation has ended on and waits for. To answer, append a message and run the agent, in any process. */
export function openQuestion(entries: readonly Entry[]): Question | undefined {
  const last = entries.findLast(({ type }) => type === 'end' || type === 'message' || type === 'started');
  return last?.type === 'end' && last.reason === 'question' ? askingResult(entries)?.question : undefined;
}

/** The agent's checklist as it last gave it. */
export function latestPlan(entries: readonly Entry[]): PlanStep[] | undefined {
  return entries.filter((entry) => entry.type === 'result').findLast(({ plan }) => plan)?.plan;
}
