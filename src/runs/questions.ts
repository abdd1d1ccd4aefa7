import type { Question } from '../agent/journal/entries';
import { type Journal, note } from '../agent/journal/journal';
import { openQuestion } from '../agent/journal/questions';
import type { ActiveAttempt } from './context';
import type { Attempt } from './records';
import type { Records } from './run-store';

// An attempt that asks ends, and waits for a person. The one that brings the answer goes on with the same conversation.

const RESUMED =
  'Time has passed. Your files are as you left them, with newer commits merged in. Background commands and the browser have ended.';

export function waitForAnswer(active: ActiveAttempt, question: Question): Promise<void> {
  const reasons = [
    `The agent asks: ${question.text}`,
    ...(question.options.length > 0 ? [`It offers: ${question.options.map((it) => `“${it}”`).join(', ')}.`] : []),
    `Answer with Send back, or with: throughline run --issue ${active.attempt.issue.identifier} --note ANSWER`,
  ];
  return active.save({ question, step: 'report', outcome: { status: 'waiting', reasons } });
}

/** The fields with which a new attempt takes a person's `brief` as the answer, if the issue's latest attempt asked. */
export async function asAnswer(attempts: Records<Attempt>, issueId: string, brief?: string): Promise<Partial<Attempt>> {
  const latest = brief ? (await attempts.list()).find(({ issue }) => issue.id === issueId) : undefined;
  if (!latest?.question || (latest.decision && latest.decision !== 'sent_back')) return {};
  const { journalId, kind, spend } = latest;
  return { journalId, kind, spend, answer: brief, brief: undefined };
}

/** Gives the conversation its answer, once. */
export async function passAnswerOn(
  active: ActiveAttempt,
  journal: Journal,
  post: (text: string) => void,
): Promise<void> {
  const { answer, conflicts } = active.attempt;
  if (answer === undefined) return;
  if (openQuestion(journal.entries)) {
    const where = conflicts.length > 0 ? ` Resolve the conflict markers in: ${conflicts.join(', ')}` : '';
    journal.append(note(RESUMED + where));
    post(answer);
  }
  await active.save({ answer: undefined });
}
