import type { AgentSession } from '../linear/agent-session';
import { derivedId } from '../linear/writes';

// Linear holds the state of a session. The id of an answer follows from the last input that it covers, so any process can
// see what is still open, and no input is answered twice.

/** What a person asked of the app: first the delegation or the mention, and then each reply. */
export interface Input {
  id: string;
  text: string;
  isStop: boolean;
}

export const answerIdOf = (inputId: string): string => derivedId('answer', inputId);

/** Those that have no answer yet, oldest first. */
export function openInputs({ id, mention = '', thread }: AgentSession): Input[] {
  const ids = new Set(thread.map((said) => said.id));
  const prompts = thread.filter(({ type }) => type === 'prompt');
  const inputs = [{ id, body: mention, isStop: false }, ...prompts].map((it) => ({ ...it, text: it.body }));
  return inputs.slice(inputs.findLastIndex((input) => ids.has(answerIdOf(input.id))) + 1);
}

export const textOfInputs = (inputs: Input[]): string =>
  inputs.flatMap(({ text }) => text.trim().toWellFormed() || []).join('\n\n');
