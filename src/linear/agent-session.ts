/** What an app says in a session. A response, an error or an elicitation ends its turn. */
export type Activity =
  | { type: 'thought'; body: string; isPassing?: boolean }
  | { type: 'action'; action: string; parameter: string; result?: string }
  | Answer;

export interface Answer {
  type: 'response' | 'error' | 'elicitation';
  body: string;
  /** To choose from, in an elicitation. */
  options?: string[];
}

export interface Said {
  id: string;
  /** `prompt` is what a person wrote. */
  type: string;
  body: string;
  isStop: boolean;
}

export interface SessionUpdate {
  plan?: { content: string; status: 'pending' | 'inProgress' | 'completed' | 'canceled' }[];
  externalUrls?: { label: string; url: string }[];
}

/** A thread in Linear between people and an app, which a delegation or a mention starts. */
export interface AgentSession {
  id: string;
  appUserId: string;
  /** The app has been silent for so long that Linear has given up on it. */
  isStale: boolean;
  isDismissed: boolean;
  issue: { id: string; identifier: string; teamId: string; delegateId: string | undefined } | undefined;
  /** The comment in which a person mentioned the app, if that is how it began. */
  mention: string | undefined;
  /** The latest prompts and answers, oldest first. */
  thread: Said[];
  /** The activities that were asked for by id. */
  named: Said[];
}
