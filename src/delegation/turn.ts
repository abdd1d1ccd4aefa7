import type { AgentSession, Answer } from '../linear/agent-session';
import type { Feed } from './feed';
import type { Input } from './inputs';

/** The work that a session's open inputs call for, up to its one answer. */
export interface Turn {
  session: AgentSession;
  issue: NonNullable<AgentSession['issue']>;
  /** It grows if someone replies meanwhile, and `onInput` is then called. */
  inputs: Input[];
  onInput?: () => void;
  guidance: string[];
  feed: Feed;
  /** Aborts on Stop, on dismissal, and when the server ends. */
  signal: AbortSignal;
}

export interface Answered {
  answer: Answer;
  /** The last input that the answer covers. By default, the last that the turn began with. */
  inputId?: string;
}
